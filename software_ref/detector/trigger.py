"""From scores to events."""

from collections.abc import Iterable, Iterator

import numpy as np

from software_ref.arrays import Integers
from software_ref.detector.layers import LARGEST_VALUE
from software_ref.errors import InputError
from software_ref.record import Record
from software_ref.step import Format, Frames

NONE_SCORE = 32  # a class that scores more is likelier than none
NO_EVENT = -1
MAX_CLASSES, MAX_WAIT = 256, 255


class Trigger(Record, frozen=True):
    """One event for each rise of the best score over `threshold`, with the class of its peak.

    The event comes `patience` ticks after the highest score so far. There is then no other until
    every score has been at most the threshold for `hold_off` ticks in a row. The lowest class wins
    a tie, and an earlier peak wins over an equal later one.
    """

    classes: int
    threshold: int
    patience: int
    hold_off: int

    def __post_init__(self) -> None:
        for name, low, high in (
            ("classes", 1, MAX_CLASSES),
            ("threshold", 0, LARGEST_VALUE - 1),
            ("patience", 1, MAX_WAIT),
            ("hold_off", 1, MAX_WAIT),
        ):
            if not low <= (value := getattr(self, name)) <= high:
                raise InputError(f"a trigger's {name} must be {low} to {high}, got {value}")

    @property
    def output(self) -> Format:
        return Format(0, max(self.classes - 1, 1))

    def respond(self, batches: Iterable[Integers]) -> Iterator[Integers]:
        """For each tick of one recording's (ticks × classes) scores: a class, or NO_EVENT."""
        armed, peak, winner, waited = True, self.threshold, 0, 0
        for scores in batches:
            fired = np.full(len(scores), NO_EVENT)
            best = zip(scores.max(axis=1).tolist(), scores.argmax(axis=1).tolist(), strict=True)
            for tick, (score, index) in enumerate(best):
                waited = 0 if score > peak else waited + 1
                if not armed:
                    armed = waited == self.hold_off
                elif score > peak:
                    peak, winner = score, index
                elif peak > self.threshold and waited == self.patience:
                    fired[tick], armed, peak, waited = winner, False, self.threshold, 0
            yield fired

    def __call__(self, scores: Frames) -> Frames:
        fired = next(self.respond([scores.values]))
        return Frames(fired[fired != NO_EVENT, None])
