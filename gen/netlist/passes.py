"""Passes: each takes a netlist and returns one that computes the same outputs."""

from collections.abc import Callable
from dataclasses import replace

from gen.netlist.graph import Builder, Netlist, Node
from gen.netlist.operations import MEANINGS, Op, result_interval
from software_ref.errors import InputError

MAX_LATENCY = 32


def simplify(netlist: Netlist) -> Netlist:
    """The same function, with constants folded, repeats shared and unused nodes dropped."""
    return prune(share(fold(netlist)))


def fold(netlist: Netlist) -> Netlist:
    """Drop what intervals decide: an operation with one possible value, or a foregone choice."""

    def folded(node: Node, builder: Builder) -> Node | str:
        if node.operands and node.interval.low == node.interval.high:
            return replace(node, op=Op.CONSTANT, operands=())
        if node.op in (Op.MIN, Op.MAX):
            small, large = sorted(node.operands, key=lambda name: builder[name].interval)
            if builder[small].interval.high <= builder[large].interval.low:
                return small if node.op is Op.MIN else large
        if node.op is Op.SELECT:
            flag, yes, no = (builder[name].interval for name in node.operands)
            if flag.low == flag.high:
                return node.operands[2 - flag.low]
            if (yes, no) == ((1, 1), (0, 0)):
                return node.operands[0]
        return node

    return _rewrite(netlist, folded)


def share(netlist: Netlist) -> Netlist:
    """Compute each operation on the same operands once."""
    known: dict[tuple[Op, tuple[str, ...]], str] = {}

    def shared(node: Node, _: Builder) -> Node | str:
        if not node.operands:
            return node
        operands = tuple(sorted(node.operands)) if MEANINGS[node.op].commutes else node.operands
        first = known.setdefault((node.op, operands), node.name)
        return node if first == node.name else first

    return _rewrite(netlist, shared)


def _rewrite(netlist: Netlist, rule: Callable[[Node, Builder], Node | str]) -> Netlist:
    """Replace each node by what `rule` gives: a node, or the name of an earlier, equal one."""
    builder = Builder()
    renamed: dict[str, str] = {}
    for node in netlist.nodes:
        operands = tuple(renamed[name] for name in node.operands)
        if operands:  # an earlier rewrite may have narrowed them
            interval = result_interval(node.op, [builder[name].interval for name in operands])
            node = replace(node, operands=operands, interval=interval)
        new = rule(node, builder)
        renamed[node.name] = new if isinstance(new, str) else builder.add(new)
    outputs = {output: renamed[name] for output, name in netlist.outputs.items()}
    return builder.build(outputs, netlist.latency)


def prune(netlist: Netlist) -> Netlist:
    """Drop the nodes that no output depends on."""
    live = set(netlist.outputs.values())
    for node in reversed(netlist.nodes):
        if node.name in live:
            live.update(node.operands)
    return replace(netlist, nodes=tuple(node for node in netlist.nodes if node.name in live))


def logic_levels(netlist: Netlist) -> dict[str, int]:
    """How many operations lie between each node and the last input or register before it."""
    levels: dict[str, int] = {}
    for node in netlist.nodes:
        computes = node.operands and node.op is not Op.REGISTER
        delay = node.op is not Op.DOUBLE  # that is only wiring
        levels[node.name] = delay + max(levels[name] for name in node.operands) if computes else 0
    return levels


def pipeline(netlist: Netlist, latency: int) -> Netlist:
    """Cut the logic into `latency` stages of even depth, each ending in registers.

    Operations go as early as they can: selection narrows the data, so that needs fewest registers.
    """
    if not 0 <= latency <= MAX_LATENCY:
        raise InputError(f"the pipeline depth must be 0 to {MAX_LATENCY}, got {latency}")
    if netlist.latency:
        raise ValueError("the netlist is pipelined already")
    levels = logic_levels(netlist)
    depth = max(1, *levels.values())
    builder = Builder()
    copies: dict[str, list[str]] = {}  # a node's name in its own stage and in each later one
    stages = {
        name: max(level - 1, 0) * min(latency, depth) // depth for name, level in levels.items()
    }

    def in_stage(name: str, stage: int) -> str:
        if netlist[name].op is Op.CONSTANT:
            return name
        chain = copies[name]
        while len(chain) <= stage - stages[name]:
            label = f"{name}_r{stages[name] + len(chain)}"
            chain.append(builder.apply(label, Op.REGISTER, chain[-1]))
        return chain[stage - stages[name]]

    for node in sorted(netlist.nodes, key=lambda node: stages[node.name]):
        operands = tuple(in_stage(name, stages[node.name]) for name in node.operands)
        copies[node.name] = [builder.add(replace(node, operands=operands))]
    outputs = {output: in_stage(name, latency) for output, name in netlist.outputs.items()}
    return builder.build(outputs, latency)
