"""Run a netlist on frames of codes. Registers pass their value on: time is the back end's job."""

import numpy as np

from gen.netlist.graph import Netlist
from gen.netlist.operations import MEANINGS, Op
from software_ref.arrays import Integers


def trace(netlist: Netlist, codes: Integers) -> dict[str, Integers]:
    """Every node's value on every frame, operands first. Bin b is column b − 1 of `codes`."""
    values: dict[str, Integers] = {}
    for node in netlist.nodes:
        if node.bin is not None:
            values[node.name] = codes[:, node.bin - 1]
        elif node.op is Op.CONSTANT:
            values[node.name] = np.full(len(codes), node.interval.low)
        else:
            values[node.name] = MEANINGS[node.op].apply(*(values[name] for name in node.operands))
    return values


def interpret(netlist: Netlist, codes: Integers) -> dict[str, Integers]:
    """Each output's values, for (frames × bins) codes."""
    values = trace(netlist, codes)
    return {output: values[name] for output, name in netlist.outputs.items()}
