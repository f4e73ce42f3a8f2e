"""The immutable netlist, and the builder that keeps it well formed."""

import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType

from gen.netlist.operations import MEANINGS, Interval, Op, result_interval

_NAME = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+)*")
_LIMIT = 2**60  # one more operation still fits the interpreter's 64 bits


@dataclass(frozen=True)
class Node:
    """One operation on earlier nodes."""

    name: str
    op: Op
    operands: tuple[str, ...]
    interval: Interval
    bin: int | None = None  # for an input, the 1-based bin that it reads


@dataclass(frozen=True)
class Netlist:
    """A graph of integer operations from a frame's codes to named outputs."""

    nodes: tuple[Node, ...]  # operands come before their users
    outputs: Mapping[str, str]  # output name → node name
    latency: int = 0  # registers on every path from an input to an output

    @cached_property
    def _by_name(self) -> dict[str, Node]:
        return {node.name: node for node in self.nodes}

    def __getitem__(self, name: str) -> Node:
        return self._by_name[name]

    @property
    def inputs(self) -> dict[int, Node]:
        """The input nodes, by bin."""
        return {node.bin: node for node in self.nodes if node.bin is not None}

    def __str__(self) -> str:
        lines = [
            f"{node.name} = {node.op}({', '.join(node.operands)})  {list(node.interval)}"
            for node in self.nodes
        ]
        return "\n".join([*lines, *(f"output {k} = {v}" for k, v in self.outputs.items())])


class Builder:
    """Each method adds a node and returns its name."""

    def __init__(self) -> None:
        self._nodes: dict[str, Node] = {}

    def __getitem__(self, name: str) -> Node:
        if name not in self._nodes:
            raise ValueError(f"there is no node {name!r}; add operands before their users")
        return self._nodes[name]

    def __contains__(self, name: str) -> bool:
        return name in self._nodes

    def input(self, bin_number: int, interval: Interval, name: str | None = None) -> str:
        return self.add(Node(name or f"bin_{bin_number}", Op.INPUT, (), interval, bin_number))

    def constant(self, name: str, value: int) -> str:
        return self.add(Node(name, Op.CONSTANT, (), Interval(int(value), int(value))))

    def apply(self, name: str, op: Op, *operands: str) -> str:
        if op not in MEANINGS or len(operands) != MEANINGS[op].arity:
            raise ValueError(f"{op} does not take {len(operands)} operands")
        intervals = [self[operand].interval for operand in operands]
        if op is Op.SELECT and not 0 <= intervals[0].low <= intervals[0].high <= 1:
            raise ValueError(f"{name} selects by {operands[0]}, which is not 0 or 1")
        return self.add(Node(name, op, operands, result_interval(op, intervals)))

    def total(self, name: str, addends: Sequence[str]) -> str:
        """A balanced tree of additions. One addend is its own total, and keeps its name."""
        partial_names = (f"{name}_n{number}" for number in itertools.count(1))

        def tree(part: Sequence[str], root: bool = False) -> str:
            if len(part) == 1:
                return part[0]
            halves = tree(part[: len(part) // 2]), tree(part[len(part) // 2 :])
            return self.apply(name if root else next(partial_names), Op.ADD, *halves)

        return tree(addends, root=True) if addends else self.constant(name, 0)

    def negation(self, name: str, flag: str) -> str:
        if "one" not in self:
            self.constant("one", 1)
        return self.apply(name, Op.GREATER, "one", flag)

    def add(self, node: Node) -> str:
        if not _NAME.fullmatch(node.name) or node.name in self._nodes:
            raise ValueError(f"{node.name!r} is taken, or is not a lower-case identifier")
        if not -_LIMIT <= node.interval.low <= node.interval.high <= _LIMIT:
            raise ValueError(f"{node.name} has an empty or over-wide interval, {node.interval}")
        self._nodes[node.name] = node
        return node.name

    def build(self, outputs: Mapping[str, str], latency: int = 0) -> Netlist:
        named = {output: self[name].name for output, name in outputs.items()}
        return Netlist(tuple(self._nodes.values()), MappingProxyType(named), latency)
