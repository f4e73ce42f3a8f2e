"""Estimate a stream core's iCE40 cells in a millisecond, where synthesis takes seconds."""

from functools import lru_cache

from gen.netlist import Op
from gen.stream.machine import build_machine
from gen.stream.schedule import counter_bits, truth_table
from rtl.signals import Shape
from software_ref.network import Network

# Cells for each unit of a part, fitted to synthesis by benchmarks/cost_model.py.
CELLS = {
    "core": 4.8,
    "counter bit": 1.32,
    "decoder node": 0.27,
    "total bit": 1.26,
    "register bit": 1.85,
    "choice bit": 1.01,
    "arithmetic bit": 0.84,
}


def estimate_cells(network: Network) -> float:
    """About how many logic cells the network's stream core takes."""
    return sum(CELLS[part] * count for part, count in count_parts(network).items())


def count_parts(network: Network) -> dict[str, int]:
    """The units of each part of `CELLS` in the network's stream core."""
    machine = build_machine(network)
    state = machine.state
    bits = counter_bits(state.controls, machine.bins)
    tables = {truth_table(control, bits, machine.bins) for control in state.controls}
    widths = {node.name: Shape.holding(*node.interval).bits for node in machine.logic.nodes}
    choices = arithmetic = 0
    for node in machine.logic.nodes:
        if node.op is Op.SELECT and not node.name.startswith("chain"):
            choices += widths[node.name]
        elif node.op in (Op.ADD, Op.SUBTRACT, Op.GREATER, Op.MIN, Op.MAX):
            width = max(widths[name] for name in node.operands)
            arithmetic += width if width > 1 else 0
    return {
        "core": 1,
        "counter bit": bits + sum(tally.needed.bit_length() for tally in state.tallies),
        "decoder node": len(frozenset().union(*map(_decoder_nodes, tables))),
        "total bit": sum(Shape.holding(*total.interval).bits for total in state.accumulators),
        "register bit": len(state.registers) * network.coding.bits,
        "choice bit": choices,
        "arithmetic bit": arithmetic,
    }


@lru_cache(maxsize=4096)
def _decoder_nodes(table: tuple[bool, ...]) -> frozenset[tuple[bool, ...]]:
    """The nodes of a flag's decision diagram, with the counter's fastest bit tested first."""
    even, odd = table[::2], table[1::2]
    if len(table) <= 2:
        return frozenset()
    if even == odd:
        return _decoder_nodes(even)
    return _decoder_nodes(even) | _decoder_nodes(odd) | {table}
