"""Compare a circuit's events with the reference's, and tell those that graze a threshold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from software_ref.arrays import Floats, Integers
from software_ref.chain.detector import Detector
from software_ref.chain.matching import match
from software_ref.chain.reference import pulses_of
from software_ref.chain.trace import Event, events_of

ON_TIME = 0.005  # seconds
GRAZE = 0.02  # log units, by which a trigger's levels are moved to find the events that graze them
# How far a circuit may stray: in log units, in volts outside `pulse_bounds`, and in the share on.
TOLERANCES = {"discriminant": 0.15, "change": 0.1, "pulse": 0.5, "switch": 0.1}
# The discriminant's error is judged through this lag: gates trail a sudden sound for an instant.
ERROR_LAG = 0.002  # seconds
_SAME_EVENT = 0.025  # seconds


@dataclass(frozen=True)
class Difference:
    """An event that the circuit misses, adds, or gives more than ON_TIME from the reference's."""

    kind: str  # missed, extra or shifted
    decision: int
    rising: bool
    reference_seconds: float | None
    circuit_seconds: float | None
    grazing: bool  # the reference does the same if a trigger's level moves by up to GRAZE

    def __str__(self) -> str:
        times = (self.reference_seconds, self.circuit_seconds)
        at = " to ".join(f"{time:.4f} s" for time in times if time is not None)
        way = "rising" if self.rising else "falling"
        note = ", where the reference grazes a threshold" * self.grazing
        return f"{self.kind} {way} event of decision {self.decision}: {at}{note}"


def pulse_bounds(change: Floats, detector: Detector, rate: int) -> tuple[Integers, Integers]:
    """The least and the most pulse of a circuit whose change and timing are within tolerance."""
    from scipy.ndimage import maximum_filter1d, minimum_filter1d

    margin, span = TOLERANCES["change"], 2 * round(ON_TIME * rate) + 1
    either = [pulses_of(change, detector, move, move) for move in (-margin, margin)]
    return (
        minimum_filter1d(np.minimum(*either), span, axis=0),
        maximum_filter1d(np.maximum(*either), span, axis=0),
    )


def nearby_events(times: Floats, change: Floats, detector: Detector) -> list[list[Event]]:
    """The events with each of a grid of levels within GRAZE of the detector's."""
    moves = product(np.linspace(-GRAZE, GRAZE, 9), (-GRAZE, 0, GRAZE))
    return [events_of(times, pulses_of(change, detector, *move)) for move in moves]


def grazing_events(events: Sequence[Event], nearby: Sequence[Sequence[Event]]) -> set[Event]:
    """Those that one of the nearby detectors loses, or moves by more than ON_TIME."""
    return {event for other in nearby for event in _pair(events, other, ON_TIME)[1]}


def compare_events(
    reference: Sequence[Event], circuit: Sequence[Event], nearby: Sequence[Sequence[Event]]
) -> tuple[list[float], list[Difference]]:
    """By how many seconds each paired event lags in the circuit, and all that is not on time."""
    on_time, missed, extra = _pair(reference, circuit, ON_TIME)
    fragile = grazing_events(reference, nearby)
    possible = {pair[0] for other in nearby for pair in _pair(extra, other, ON_TIME)[0]}
    shifted, missed, extra = _pair(missed, extra, _SAME_EVENT)
    differences = [
        *(Difference("missed", *e[1:], e.seconds, None, e in fragile) for e in missed),
        *(Difference("extra", *e[1:], None, e.seconds, e in possible) for e in extra),
        *(
            Difference("shifted", *a[1:], a.seconds, b.seconds, a in fragile and b in possible)
            for a, b in shifted
        ),
    ]
    differences.sort(key=lambda each: each.reference_seconds or each.circuit_seconds or 0)
    return [b.seconds - a.seconds for a, b in on_time + shifted], differences


def _pair(
    ours: Sequence[Event], theirs: Sequence[Event], within: float
) -> tuple[list[tuple[Event, Event]], list[Event], list[Event]]:
    """Pairs of one decision and one direction, and what is left of each list."""
    pairs = list(_pairs(ours, theirs, within))
    paired = {event for event, _ in pairs}, {event for _, event in pairs}
    return pairs, sorted({*ours} - paired[0]), sorted({*theirs} - paired[1])


def _pairs(
    ours: Sequence[Event], theirs: Sequence[Event], within: float
) -> Iterator[tuple[Event, Event]]:
    for kind in sorted({event[1:] for event in ours}):
        left, right = ([event for event in side if event[1:] == kind] for side in (ours, theirs))
        for a, b in match([e.seconds for e in left], [e.seconds for e in right], within):
            yield left[a], right[b]
