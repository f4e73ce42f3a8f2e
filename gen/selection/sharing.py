"""Answer several requests with one circuit, choosing the layouts that share the most."""

from collections.abc import Iterator, Sequence
from functools import cache

from gen.selection.circuit import MinMaxBuilder, MinMaxCircuit, cost
from gen.selection.constructions import cheapest
from gen.selection.layouts import layouts
from gen.selection.request import Request, validated

# Bounds the number of groups tried, which would otherwise grow with the square of the requests.
PARTNERS_PER_REQUEST = 6

Answers = dict[Request, int]  # the wire that answers each request


def select(input_count: int, requests: Sequence[Request]) -> MinMaxCircuit:
    """Build a circuit whose output j answers `requests[j]`, never dearer than building them apart.

    Raises `ValueError` if a request has no inputs, more than `MAX_INPUTS`, a repeated or unknown
    wire, or a rank outside 1 to its number of inputs.
    """
    input_count, requests = validated(input_count, requests)
    distinct = sorted(set(requests))
    builder = MinMaxBuilder(input_count)
    apart = {r: builder.place(cheapest(r.window), r.inputs)[0] for r in distinct}
    proposals = [
        dict(zip(group, wires, strict=True))
        for group in dict.fromkeys(_groups(distinct))
        if len(group) > 1
        for wires in layouts(builder, group)
    ]
    answers = _descend(builder, apart, proposals)
    return builder.circuit([answers[request] for request in requests])


def _groups(requests: list[Request]) -> Iterator[tuple[Request, ...]]:
    """Sets of requests that are worth laying out together."""
    yield tuple(requests)
    yield tuple(r for r in requests if r.rank == 1)
    yield tuple(r for r in requests if r.rank == len(r.inputs))
    for request in requests:
        common = {r: set(r.inputs) & set(request.inputs) for r in requests if r != request}
        for partner in sorted(common, key=lambda r: -len(common[r]))[:PARTNERS_PER_REQUEST]:
            if len(common[partner]) > 1:
                yield tuple(sorted((request, partner)))
                yield tuple(r for r in requests if common[partner].issubset(r.inputs))


def _descend(builder: MinMaxBuilder, answers: Answers, proposals: list[Answers]) -> Answers:
    """Adopt proposals, whole or for one request, for as long as that lowers the cost."""

    @cache
    def comparators_behind(wire: int) -> frozenset[int]:
        return frozenset(map(builder.comparator_of, builder.cone([wire])))

    def comparators(choice: Answers) -> int:
        return len(frozenset().union(*map(comparators_behind, choice.values())))

    def full_cost(choice: Answers) -> tuple[int, int, int]:
        return cost(builder.circuit(list(choice.values())))

    singles = dict.fromkeys(item for proposal in proposals for item in proposal.items())
    moves = proposals + [{request: wire} for request, wire in singles]
    lowest = full_cost(answers)
    improved = True
    while improved:
        improved = False
        for move in sorted(moves, key=lambda move: comparators(answers | move)):
            trial = answers | move
            if trial != answers and comparators(trial) <= lowest[0] and full_cost(trial) < lowest:
                answers, lowest, improved = trial, full_cost(trial), True
    return answers
