"""Score events against the boundaries of labelled segments."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np

from software_ref.arrays import Floats
from software_ref.audio.segments import Segment
from software_ref.chain.matching import match
from software_ref.chain.trace import Event

TOLERANCE = 0.020  # seconds, either way
LATENCY = 0.005  # seconds by which an event trails its boundary, on the training speakers
_SAME_EDGE = 0.001  # seconds: an end and the next start may be rounded apart
_TURNS = 50  # of the events, for the score of chance


@dataclass(frozen=True)
class BoundaryScore:
    """Counts, which add up over recordings."""

    boundaries: int = 0
    events: int = 0
    hits: int = 0
    chance_hits: float = 0.0

    def __add__(self, other: "BoundaryScore") -> "BoundaryScore":
        return BoundaryScore(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    @property
    def precision(self) -> float | None:
        """The share of events that mark a boundary."""
        return self.hits / self.events if self.events else None

    @property
    def recall(self) -> float | None:
        """The share of boundaries that an event marks."""
        return self.hits / self.boundaries if self.boundaries else None

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and recall."""
        return 2 * self.hits / max(self.events + self.boundaries, 1)

    @property
    def by_chance(self) -> tuple[float | None, float | None]:
        """Precision and recall."""
        precision, recall = (
            self.chance_hits / count if count else None for count in (self.events, self.boundaries)
        )
        return precision, recall


def boundaries_of(segments: Sequence[Segment]) -> list[float]:
    """Each start and end of a segment, once, but for the first start and the last end."""
    edges = np.unique([time for segment in segments for time in segment[:2]])
    distinct = edges[np.diff(edges, prepend=-np.inf) > _SAME_EDGE]
    return [float(time) for time in distinct[1:-1]]


def score_boundaries(
    events: Sequence[Event], boundaries: Sequence[float], latency: float = LATENCY
) -> BoundaryScore:
    """An event hits one boundary, and a boundary is hit once.

    Chance keeps the events' number and spacing, and turns them round the span of the boundaries.
    Turning them round the whole recording would waste some on the silence at its ends.
    """
    times = _detections(events) - latency
    if not boundaries:
        return BoundaryScore(events=len(times))

    def hits(moved: Floats) -> int:
        return len(match(np.sort(moved).tolist(), boundaries, TOLERANCE))

    start, span = boundaries[0] - TOLERANCE, boundaries[-1] - boundaries[0] + 2 * TOLERANCE
    inside = times[(times >= start) & (times <= start + span)] - start
    turns = (np.arange(_TURNS) + 0.5) * span / _TURNS
    chance = np.mean([hits(start + (inside + turn) % span) for turn in turns])
    return BoundaryScore(len(boundaries), len(times), hits(times), float(chance))


def _detections(events: Sequence[Event]) -> Floats:
    """Several decisions that fire within the tolerance tell of one boundary."""
    kept: list[Event] = []
    for event in events:
        first = kept[-1] if kept else event
        if event.decision == first.decision or event.seconds - first.seconds > TOLERANCE:
            kept.append(event)
    return np.array([event.seconds for event in kept])
