"""Scores from the votes of a model that labels every frame."""

from collections.abc import Iterable, Iterator

import numpy as np

from software_ref.arrays import Integers
from software_ref.detector.layers import LARGEST_VALUE
from software_ref.errors import InputError
from software_ref.record import Record
from software_ref.step import Format, Frames


class Tally(Record, frozen=True):
    """A count for each class: up by `rise` on its own frames, and else down by `fall`.

    Counts start at 0 and stay within 0 to 63. An index of `classes` or more is a vote for none.
    """

    classes: int
    rise: int
    fall: int

    def __post_init__(self) -> None:
        if not (
            self.classes > 0
            and 0 < min(self.rise, self.fall) <= max(self.rise, self.fall) <= LARGEST_VALUE
        ):
            raise InputError(
                f"a tally needs a class, and a rise and a fall of 1 to {LARGEST_VALUE}"
            )

    @property
    def output(self) -> Format:
        return Format(0, LARGEST_VALUE, self.classes)

    def respond(self, batches: Iterable[Integers]) -> Iterator[Integers]:
        """Batches of (frames × classes) counts, for one recording's batches of class indices."""
        steps = np.where(np.eye(self.classes + 1, self.classes), self.rise, -self.fall)
        count = np.zeros(self.classes, np.int64)
        for votes in batches:
            counts = steps[np.minimum(votes, self.classes)]
            for row in counts:
                row += count
                count = np.maximum(np.minimum(row, LARGEST_VALUE, out=row), 0, out=row)
            yield counts

    def __call__(self, votes: Frames) -> Frames:
        return Frames(next(self.respond([votes.values[:, 0]])))
