"""Scores and joins as nodes, from shifts and adds alone."""

from collections.abc import Sequence

from gen.netlist import Builder, Op
from software_ref.network import Network, Tree, Votes


def numbered(name: str, index: int, network: Network) -> str:
    """A decision's node name: `name`, with its index if the network has several decisions."""
    return name if len(network.decisions) == 1 else f"{name}_{index}"


def set_bits(weight: int) -> list[int]:
    """The shifts whose powers of two add up to the weight's magnitude."""
    return [shift for shift in range(abs(weight).bit_length()) if abs(weight) >> shift & 1]


def add_score(builder: Builder, name: str, terms: Sequence[tuple[int, str]]) -> str:
    """Σ weight · node, as the positive terms' total less the negative terms'."""
    plus: list[str] = []
    minus: list[str] = []
    for weight, node in terms:
        side = plus if weight > 0 else minus
        side += [shifted(builder, node, shift) for shift in set_bits(weight)]
    if not minus:
        return builder.total(name, plus)
    totals = builder.total(f"{name}_plus", plus), builder.total(f"{name}_minus", minus)
    return builder.apply(name, Op.SUBTRACT, *totals)


def shifted(builder: Builder, node: str, shift: int) -> str:
    """The node that is `node` times 2^shift."""
    name = f"{node}_x{1 << shift}" if shift else node
    if name not in builder:
        builder.apply(name, Op.DOUBLE, shifted(builder, node, shift - 1))
    return name


def add_join(builder: Builder, network: Network, verdicts: Sequence[str]) -> str:
    """The class index, from each decision's 0 or 1, or from each margin of an arg-max."""
    indices = [builder.constant(f"class_{index}", index) for index in range(len(network.classes))]
    join = network.join
    if isinstance(join, Tree):
        answers: dict[str | int, str] = dict(zip(network.classes, indices, strict=True))
        for index, branch in reversed(list(enumerate(join.branches))):
            choices = answers[branch.yes], answers[branch.no]
            answers[index] = builder.apply(f"answer_{index}", Op.SELECT, verdicts[index], *choices)
        return answers[0]
    if isinstance(join, Votes):
        ballots: dict[str | int, list[str]] = {name: [] for name in network.classes}
        for fired, branch in zip(verdicts, join.branches, strict=True):
            ballots[branch.yes].append(fired)
            ballots[branch.no].append(builder.negation(f"not_{fired}", fired))
        verdicts = [builder.total(f"votes_{k}", votes) for k, votes in enumerate(ballots.values())]
    return _arg_max(builder, verdicts, indices, 0, len(indices))[1]


def _arg_max(
    builder: Builder, values: Sequence[str], indices: Sequence[str], start: int, stop: int
) -> tuple[str, str]:
    """The nodes of the largest value among these classes, and of its lowest index."""
    if stop - start == 1:
        return values[start], indices[start]
    middle = (start + stop) // 2
    left, left_index = _arg_max(builder, values, indices, start, middle)
    right, right_index = _arg_max(builder, values, indices, middle, stop)
    span = f"{start}_{stop - 1}"
    later = builder.apply(f"later_wins_{span}", Op.GREATER, right, left)
    return (
        builder.apply(f"best_{span}", Op.MAX, right, left),
        builder.apply(f"winner_{span}", Op.SELECT, later, right_index, left_index),
    )
