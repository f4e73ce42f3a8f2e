"""A netlist as a MyHDL design that takes one whole frame a clock."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from myhdl import delay

from gen.netlist import Netlist, Op, trace
from gen.netlist.passes import logic_levels
from gen.verilog.wiring import Wiring
from rtl import arithmetic, registers
from rtl.signals import BIT, Shape, Signal
from software_ref.arrays import Integers

_CONTROL = "\n  clk, rst   rising edge; rst is synchronous, active high, and empties the stages"


class ParallelDesign(Wiring):
    """A netlist with a port for each bin that it reads, and for each of its outputs."""

    def __init__(self, netlist: Netlist) -> None:
        super().__init__()
        self.netlist, self.latency = netlist, netlist.latency
        control = [self._declare(name, port=True) for name in ("clk", "rst") if netlist.latency]
        valid = self._declare("in_valid", port=True)
        for node in netlist.inputs.values():
            self._declare(node.name, Shape.holding(*node.interval), port=True)
        self._add_logic(netlist)
        outputs = {output: self._net(name) for output, name in netlist.outputs.items()}
        for stage in range(1, netlist.latency + 1):
            valid = self._add(f"valid_r{stage}", BIT, registers.valid_register, valid, *control)
        for output, source in {"valid": valid, **outputs}.items():
            self._declare(f"out_{output}", Shape.of(source), port=True)
            self._drive(f"out_{output}", arithmetic.wire, source)

    @property
    def summary(self) -> str:
        """What it is made of, in one line."""
        netlist = self.netlist
        comparators = {frozenset(n.operands) for n in netlist.nodes if n.op in (Op.MIN, Op.MAX)}
        adders = sum(node.op in (Op.ADD, Op.SUBTRACT) for node in netlist.nodes)
        return (
            f"{len(netlist.inputs)} inputs, {len(comparators)} min/max comparators, {adders} "
            f"adder{'s' * (adders != 1)}, latency {netlist.latency}, "
            f"at most {max(logic_levels(netlist).values())} operations a stage"
        )

    @property
    def comment(self) -> str:
        """What its header says of its timing, size and ports."""
        latency, lone = self.latency, "score" in self.netlist.outputs
        when = (
            f"{latency} clock{'s' * (latency > 1)} after its frame" if latency else "combinational"
        )
        score = "out_score  the score" if lone else "out_score_K  decision K's score"
        return f"""\
Latency: {latency} (the result is {when}). It takes a new frame on every clock.
Size: {self.summary}.

Ports:{_CONTROL if latency else ""}
  in_valid   high while the bins hold a frame
  bin_N      the code of bin N; only the bins that the model reads are ports
  out_valid  high while the outputs hold a result; they mean nothing at other times
  {score} in codes, before the threshold
  out_class  the class index

A net that ends in _rK is the register after stage K.
"""

    def trace(self, codes: Integers) -> dict[str, Integers]:
        """Each node and output port for (frames × bins) codes, in the order of computation."""
        values = trace(self.netlist, codes)
        return values | {f"out_{port}": values[node] for port, node in self.netlist.outputs.items()}

    def simulate(self, codes: Integers) -> dict[str, Integers]:
        """Run frames of codes back to back in MyHDL's simulator, and return each output."""
        ports, latency = self.ports, self.netlist.latency
        inputs = {number - 1: ports[node.name] for number, node in self.netlist.inputs.items()}
        seen: dict[str, list[int]] = {output: [] for output in self.netlist.outputs}
        clk: Signal = ports["clk"] if latency else BIT.signal()

        def drive() -> Iterator[Any]:
            for clock in range(len(codes) + latency):
                clk.next = False
                ports["in_valid"].next = clock < len(codes)
                if clock < len(codes):
                    for column, port in inputs.items():
                        port.next = int(codes[clock, column])
                yield delay(1)
                if ports["out_valid"]:
                    for output, values in seen.items():
                        values.append(int(ports[f"out_{output}"]))
                clk.next = True
                yield delay(1)

        self._run(drive)
        return {output: np.array(values, np.int64) for output, values in seen.items()}
