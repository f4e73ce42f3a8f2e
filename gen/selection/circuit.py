"""Circuits of two-input min and max gates, and the builder that keeps them free of waste."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

Kind = Literal["min", "max"]


class MinMaxGate(NamedTuple):
    """The smaller or the larger of two wires."""

    kind: Kind
    left: int
    right: int


@dataclass(frozen=True)
class MinMaxCircuit:
    """Gates in topological order: the inputs come first, and gate i drives `input_count + i`."""

    input_count: int
    gates: tuple[MinMaxGate, ...]
    outputs: tuple[int, ...]

    @property
    def comparators(self) -> int:
        """Distinct operand pairs: a min and a max of the same two wires share one."""
        return len({(a, b) if a < b else (b, a) for _, a, b in self.gates})

    @property
    def depth(self) -> int:
        """Gates on the longest path from an input to an output."""
        depths = wire_depths(self)
        return max((depths[wire] for wire in self.outputs), default=0)


def wire_depths(circuit: MinMaxCircuit) -> list[int]:
    """For each wire, the gates on the longest path to it."""
    depths = [0] * circuit.input_count
    for _, left, right in circuit.gates:
        depths.append(1 + max(depths[left], depths[right]))
    return depths


def cost(circuit: MinMaxCircuit) -> tuple[int, int, int]:
    """The key by which one circuit is cheaper than another."""
    return circuit.comparators, len(circuit.gates), circuit.depth


def dual(circuit: MinMaxCircuit) -> MinMaxCircuit:
    """Exchange min and max, which turns rank k into rank n + 1 − k; outputs stay ascending."""
    gates = (MinMaxGate("max" if kind == "min" else "min", a, b) for kind, a, b in circuit.gates)
    return MinMaxCircuit(circuit.input_count, tuple(gates), circuit.outputs[::-1])


class MinMaxBuilder:
    """A pool of comparators in which asking twice for the same one returns the same wires.

    Comparator i drives two wires: its min on `input_count + 2 * i` and its max on the next.
    """

    def __init__(self, input_count: int) -> None:
        self.input_count = input_count
        self._operands: list[tuple[int, int]] = []
        self._min_wires: dict[tuple[int, int], int] = {}

    def compare(self, a: int, b: int) -> tuple[int, int]:
        """Return the wires of min(a, b) and max(a, b)."""
        operands = (a, b) if a < b else (b, a)
        low = self._min_wires.get(operands)
        if low is None:
            low = self._min_wires[operands] = self.input_count + 2 * len(self._operands)
            self._operands.append(operands)
        return low, low + 1

    def place(self, circuit: MinMaxCircuit, inputs: Iterable[int]) -> list[int]:
        """Copy `circuit` onto the wires `inputs` and return the wires of its outputs."""
        wires = list(inputs)
        for kind, left, right in circuit.gates:
            wires.append(self.compare(wires[left], wires[right])[kind == "max"])
        return [wires[output] for output in circuit.outputs]

    def comparator_of(self, wire: int) -> int:
        """The number of the comparator that drives `wire`."""
        return (wire - self.input_count) // 2

    def cone(self, outputs: Iterable[int]) -> set[int]:
        """The gate wires on which `outputs` depend."""
        live: set[int] = set()
        pending = list(outputs)
        while pending:
            wire = pending.pop()
            if wire >= self.input_count and wire not in live:
                live.add(wire)
                pending += self._operands[self.comparator_of(wire)]
        return live

    def circuit(self, outputs: Sequence[int]) -> MinMaxCircuit:
        """Cut out the gates that `outputs` need."""
        renamed: dict[int, int] = {}
        gates: list[MinMaxGate] = []
        for wire in sorted(self.cone(outputs)):
            comparator, is_max = divmod(wire - self.input_count, 2)
            a, b = self._operands[comparator]
            renamed[wire] = self.input_count + len(gates)
            gates.append(
                MinMaxGate("max" if is_max else "min", renamed.get(a, a), renamed.get(b, b))
            )
        return MinMaxCircuit(
            self.input_count, tuple(gates), tuple(renamed.get(w, w) for w in outputs)
        )
