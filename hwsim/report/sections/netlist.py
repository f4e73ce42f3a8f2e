"""The netlist that both back ends are made from: in outline, and operation by operation."""

from collections import Counter

from gen.lowering import lower
from gen.netlist import Netlist, Node, Op
from hwsim.report.content import (
    Block,
    Folded,
    Paragraph,
    Repeat,
    Result,
    Table,
    counted,
    not_run,
)
from hwsim.report.diagram import Box, Wire, draw
from hwsim.report.subject import Subject
from software_ref.network import ArgMax, Network, Term, Tree, network_of
from software_ref.text.names import shell_line, short_labels

MOST_SHOWN_AT_ONCE = 130  # nodes
MOST_DRAWN = 1500
MOST_TERMS_IN_OUTLINE = 40  # with more, those of one sign share a box
MOST_DECISIONS_IN_OUTLINE = 64

_SYMBOLS = {Op.ADD: "+", Op.SUBTRACT: "−", Op.DOUBLE: "×2", Op.GREATER: ">", Op.SELECT: "?"}
_STYLES = {Op.INPUT: "port", Op.MIN: "min", Op.MAX: "max", Op.GREATER: "logic", Op.SELECT: "logic"}


def run(subject: Subject) -> Result:
    """Draw the netlist, as far as its size allows, and count its operations."""
    model = subject.model
    if not (network := network_of(model)):
        return not_run("This kind of model is built from fixed blocks, and has no netlist.")
    graph = lower(network)
    counts = Counter(str(node.op) for node in graph.nodes if node.operands)
    small = len(graph.nodes) <= MOST_SHOWN_AT_ONCE
    blocks: list[Block] = []
    if not small and len(network.decisions) <= MOST_DECISIONS_IN_OUTLINE:
        caption = "In outline: neurons, their weighted sums, and how those become a class."
        blocks.append(draw(outline(network), f"{caption} A dashed wire is subtracted.", gap=44))
    if len(graph.nodes) <= MOST_DRAWN:
        whole = draw(
            operations(graph),
            "Every operation, from bins on the left to the class on the right. A dashed wire is "
            "subtracted, is the right side of a comparison, or is chosen when a condition is 0. "
            "Point at a box for its name in the Verilog and its range.",
        )
        blocks.append(whole if small else Folded("Every operation", [whole]))
    else:
        blocks.append(Paragraph(f"Over {MOST_DRAWN:,} nodes are too many to draw one by one."))
    blocks.append(Table(["operation", "count"], [(op, f"{n:,}") for op, n in counts.most_common()]))
    emit = shell_line("python", "-m", "gen.verilog", "--classifier", subject.model_word)
    return Result(
        "done",
        f"{counted(counts.total(), 'operation')} on {len(graph.inputs)} of the "
        f"{model.front_end.bins} bins, with {model.coding.bits}-bit inputs.",
        blocks,
        [Repeat(subject.section_alone("netlist")), Repeat(emit)],
        {"inputs": len(graph.inputs), "operations": dict(counts)},
    )


def operations(graph: Netlist) -> list[Box]:
    """A box for each node and output. A constant is written in the box that uses it."""
    boxes = [_operation(node, graph) for node in graph.nodes if node.op is not Op.CONSTANT]
    for output, name in graph.outputs.items():
        if graph[name].op is Op.CONSTANT:
            boxes.append(Box(f"out {output}", [f"{output} = {graph[name].interval.low}"], "port"))
        else:
            boxes.append(Box(f"out {output}", [output], "port", [Wire(name)]))
    return boxes


def _operation(node: Node, graph: Netlist) -> Box:
    sides = [
        str(graph[name].interval.low) if graph[name].op is Op.CONSTANT else "·"
        for name in node.operands
    ]
    label = f"s{node.bin}" if node.op is Op.INPUT else _SYMBOLS.get(node.op, str(node.op))
    if node.op is Op.SELECT:
        label = "{} ? {} : {}".format(*sides)
    elif len(sides) == 2 and sides != ["·", "·"]:
        label = f"{sides[0]} {label} {sides[1]}".removeprefix("· ")
    dashed = len(sides) - 1 if node.op in (Op.SUBTRACT, Op.GREATER, Op.SELECT) else None
    wires = [
        Wire(name, "minus" * (place == dashed))
        for place, name in enumerate(node.operands)
        if sides[place] == "·"
    ]
    call = f" = {node.op}({', '.join(node.operands)})" if node.operands else ""
    note = f"{node.name}{call}: {node.interval.low} to {node.interval.high}"
    return Box(node.name, [label], _STYLES.get(node.op, "sum"), wires, note)


def outline(network: Network) -> list[Box]:
    """A neuron is drawn once for each decision that uses it, so that no wires cross."""
    join = network.join
    labels = dict(zip(network.classes, short_labels(network.classes), strict=True))
    terse = sum(len(decision.terms) for decision in network.decisions) > MOST_TERMS_IN_OUTLINE
    boxes: list[Box] = []
    for index, decision in enumerate(network.decisions):
        wires = []
        for sign, style in ((1, ""), (-1, "minus")):
            terms = [term for term in decision.terms if term.weight * sign > 0]
            texts = [_weighted(term) for term in terms]
            for lines in [_listed(texts)] if terse and terms else [[text] for text in texts]:
                wires.append(Wire(f"term {len(boxes)}", style))
                boxes.append(Box(wires[-1].source, lines, "min" if style else "max"))
        test = f"Σ {'−' if isinstance(join, ArgMax) else '>'} {decision.threshold}"
        boxes.append(Box(f"score {index}", [f"decision {index}", test], "sum", wires))
    verdicts = [Wire(f"score {index}") for index in range(len(network.decisions))]
    if isinstance(join, Tree):
        lines = ["decision: yes / no"] + [
            f"{index}: "
            + " / ".join(
                labels[to] if isinstance(to, str) else f"→{to}" for to in (way.yes, way.no)
            )
            for index, way in enumerate(join.branches)
        ]
    else:
        lines = ["largest" if isinstance(join, ArgMax) else "most votes"]
    boxes.append(Box("join", lines, "logic", verdicts))
    return [*boxes, Box("class", ["class"], "port", [Wire("join")])]


def _listed(texts: list[str]) -> list[str]:
    lines = [", ".join(texts[start : start + 3]) for start in range(0, len(texts), 3)]
    return lines if len(lines) <= 5 else [*lines[:4], f"and {len(texts) - 12} more"]


def _weighted(term: Term) -> str:
    return str(term.neuron) if abs(term.weight) == 1 else f"{abs(term.weight)} × {term.neuron}"
