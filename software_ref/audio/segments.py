"""A label with its place in time, and which label holds where two overlap."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

ROUNDING_SECONDS = 0.005  # of times written with two decimals
FRAME_SECONDS = 0.04  # no front end's frame is longer


class Segment(NamedTuple):
    """A label from `start` to `end`, in seconds. The two are equal for a point."""

    start: float
    end: float
    label: str


def without_overlaps(segments: Iterable[Segment]) -> list[Segment]:
    """The same labels by time, with no sound under two of them.

    Overlapping labels of one class join. One that lies inside a longer one of another class wins;
    any other sound that two classes share goes to neither. A remnant too short for a frame is
    dropped, since its frame would reach into the other class.

    >>> without_overlaps([Segment(0, 3, "hum"), Segment(2, 3, "knock")])
    [Segment(start=0, end=2.0, label='hum'), Segment(start=2, end=3, label='knock')]
    """
    joined = _joined(sorted(segments))
    lost: list[list[tuple[float, float]]] = [[] for _ in joined]
    open_places: list[int] = []
    for place, segment in enumerate(joined):
        open_places = [at for at in open_places if joined[at].end >= segment.start]
        for at in open_places:
            if _overlap(joined[at], segment):
                for own, other in ((at, place), (place, at)):
                    if not _inside(joined[own], joined[other]):
                        lost[own].append(_heard_span(joined[other]))
        open_places.append(place)
    return sorted(part for pair in zip(joined, lost, strict=True) for part in _remnants(*pair))


def agree(first: Sequence[Segment], second: Sequence[Segment]) -> bool:
    """Whether two sorted sets of labels differ only by the rounding of their times."""
    return len(first) == len(second) and all(
        a.label == b.label
        and max(abs(a.start - b.start), abs(a.end - b.end)) <= 2 * ROUNDING_SECONDS
        for a, b in zip(first, second, strict=True)
    )


def _overlap(first: Segment, second: Segment) -> bool:
    """By more than rounding explains. A point overlaps what surrounds it, and its own instant."""
    reach = min(first.end - second.start, second.end - first.start)
    return reach > ROUNDING_SECONDS or first[:2] == second[:2]


def _inside(short: Segment, long: Segment) -> bool:
    before, after = short.start - long.start, long.end - short.end
    return min(before, after) >= -ROUNDING_SECONDS and before + after > 2 * ROUNDING_SECONDS


def _joined(segments: list[Segment]) -> list[Segment]:
    joined: list[Segment] = []
    latest: dict[str, int] = {}
    for segment in segments:
        at = latest.get(segment.label)
        if at is not None and _overlap(joined[at], segment):
            joined[at] = joined[at]._replace(end=max(joined[at].end, segment.end))
        else:
            latest[segment.label] = len(joined)
            joined.append(segment)
    return joined


def _heard_span(segment: Segment) -> tuple[float, float]:
    """A segment shorter than a frame is heard through the frame that is centred on it."""
    margin = max(FRAME_SECONDS - (segment.end - segment.start), 0) / 2
    return segment.start - margin, segment.end + margin


def _remnants(segment: Segment, lost: list[tuple[float, float]]) -> list[Segment]:
    if not lost:
        return [segment]
    parts, start = [], segment.start
    for first, last in [*sorted(lost), (segment.end, segment.end)]:
        if first - start >= FRAME_SECONDS:
            parts.append(Segment(start, first, segment.label))
        start = max(start, last)
    return parts
