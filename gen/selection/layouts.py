"""Ways to lay out a group of requests so that their comparators coincide."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations

from gen.selection.circuit import MinMaxBuilder, MinMaxCircuit, wire_depths
from gen.selection.constructions import aligned_split, cheapest, merge_tree, merge_window
from gen.selection.request import Request
from gen.selection.window import RankWindow

Part = tuple[int, ...]  # input wires, in order


def layouts(builder: MinMaxBuilder, group: Sequence[Request]) -> Iterator[list[int]]:
    """Add each layout to `builder` and yield the wires that answer `group`."""
    yield _merged(builder, group)
    yield from _aligned(builder, group)


def _segments(group: Sequence[Request]) -> list[Part]:
    """Split the inputs by which requests read them, most widely read first."""
    by_readers: dict[tuple[bool, ...], list[int]] = {}
    for wire in sorted({wire for request in group for wire in request.inputs}):
        by_readers.setdefault(tuple(wire in r.inputs for r in group), []).append(wire)
    return [tuple(by_readers[key]) for key in sorted(by_readers, key=sum, reverse=True)]


def _merged(builder: MinMaxBuilder, group: Sequence[Request]) -> list[int]:
    """Partly sort each segment once, then merge parts, the most widely needed pair first."""
    built: dict[Part, tuple[RankWindow, list[int]]] = {}

    def needed(part: Part, readers: list[Request]) -> RankWindow:
        windows = [request.window.within(len(part)) for request in readers]
        return RankWindow(len(part), min(w.first for w in windows), max(w.last for w in windows))

    def wires(part: Part, whole: RankWindow) -> list[int]:
        window, outputs = built[part]
        return window.cut(outputs, whole.within(len(part)))

    parts: dict[Request, set[Part]] = {request: set() for request in group}
    for segment in _segments(group):
        readers = [request for request in group if segment[0] in request.inputs]
        window = needed(segment, readers)
        built[segment] = window, builder.place(cheapest(window), segment)
        for request in readers:
            parts[request].add(segment)
    while pairs := Counter(p for own in parts.values() for p in combinations(sorted(own), 2)):
        left, right = min(pairs, key=lambda pair: (-pairs[pair], len(pair[0] + pair[1])))
        readers = [request for request in group if {left, right} <= parts[request]]
        union = tuple(sorted(left + right))
        window = needed(union, readers)
        merged = merge_window(builder, window, len(left), wires(left, window), wires(right, window))
        built[union] = window, merged
        for request in readers:
            parts[request] ^= {left, right, union}
    return [wires(request.inputs, request.window)[0] for request in group]


def _aligned(builder: MinMaxBuilder, group: Sequence[Request]) -> Iterator[list[int]]:
    """Give each request a whole network, with common inputs where the networks open alike."""
    order = [wire for segment in _segments(group) for wire in segment]
    inputs = [[wire for wire in order if wire in request.inputs] for request in group]
    for networks in zip(*(alignable(request.window) for request in group), strict=True):
        yield [builder.place(n, wires)[0] for n, wires in zip(networks, inputs, strict=True)]


@cache
def alignable(window: RankWindow) -> tuple[MinMaxCircuit, MinMaxCircuit]:
    """The cheapest network, and a regular one that opens alike at every size and rank."""
    best = _clustered(cheapest(window))
    return best, merge_tree(window, aligned_split(window.size)) if window.size > 1 else best


def _clustered(circuit: MinMaxCircuit) -> MinMaxCircuit:
    """Reorder the inputs so that those which meet early are adjacent, large clusters first."""
    size = circuit.input_count
    clusters = [[wire] for wire in range(size)]
    an_input_of = list(range(size))
    for gate in circuit.gates:
        an_input_of.append(an_input_of[gate.left])
    for _, gate in sorted(zip(wire_depths(circuit)[size:], circuit.gates, strict=True)):
        a, b = clusters[an_input_of[gate.left]], clusters[an_input_of[gate.right]]
        if a is not b:
            joined = a + b if len(a) >= len(b) else b + a
            for wire in joined:
                clusters[wire] = joined
    builder = MinMaxBuilder(size)
    return builder.circuit(builder.place(circuit, map(clusters[0].index, range(size))))
