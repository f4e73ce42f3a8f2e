"""Frames times a matrix: cepstra, and the spectra that no FFT of radix 2 gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from software_ref.arrays import Integers
from software_ref.integer_front_end.streams import rounded
from software_ref.step import Format, Frames

Rows: TypeAlias = Sequence[tuple[int, int] | None]


@dataclass(frozen=True, eq=False)
class Matrix:
    """Beat j is Σ x[n] · table[(start + n · stride) mod its length], rounded once.

    So the table may hold a matrix row by row, or one turn of a cosine for every row of a DFT.
    """

    source: Format
    table: Integers
    rows: Rows  # each beat's start and stride; None gives 0
    shift: int = 0

    @cached_property
    def _computed(self) -> list[int]:
        return [beat for beat, row in enumerate(self.rows) if row is not None]

    def _weights(self, beat: int) -> Integers:
        start, stride = self.rows[beat] or (0, 0)
        return self.table[(start + stride * np.arange(self.source.beats)) % len(self.table)]

    @cached_property
    def largest_total(self) -> int:
        """No partial sum, with its rounding half, is larger in magnitude."""
        heaviest = max(int(np.abs(self._weights(beat)).sum()) for beat in self._computed)
        return heaviest * max(-self.source.low, self.source.high) + (1 << self.shift >> 1)

    @property
    def output(self) -> Format:
        """The rounded sums, with the exponents of the input."""
        largest = self.largest_total >> self.shift
        return Format(-largest, largest, len(self.rows), self.source.highest_exponent)

    def __call__(self, frames: Frames) -> Frames:
        totals = np.zeros((len(frames.values), len(self.rows)), np.int64)
        for beat in self._computed:
            totals[:, beat] = frames.values @ self._weights(beat)
        return Frames(rounded(totals, self.shift), frames.exponents)
