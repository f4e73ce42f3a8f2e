"""Sums of power under overlapping triangles."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from software_ref.arrays import Floats, Integers
from software_ref.integer_front_end.streams import constants
from software_ref.step import Format, Frames

WEIGHT_BITS = 8
WHOLE = 2**WEIGHT_BITS - 1


@dataclass(frozen=True, eq=False)
class Bands:
    """Each bin is shared, in 255ths, between the band that falls there and the one that rises."""

    source: Format
    triangles: Floats  # bins × bands
    with_total: bool  # whether one more beat holds all the frame's power

    gain = float(WHOLE)

    @cached_property
    def _edges(self) -> Floats:
        """The triangles, between two more that take what the first and the last leave."""
        left = 1 - self.triangles.sum(axis=1)
        late = np.maximum.accumulate(self.triangles[:, 1:].any(axis=1))
        return np.column_stack([left * ~late, self.triangles, left * late]).round(9)

    @property
    def rising(self) -> Integers:
        """For each bin, the index of the band that rises; the band before it falls."""
        falling = np.argmax(self._edges > 0, axis=1)
        return np.asarray(np.minimum(falling, self.triangles.shape[1]), np.int64)

    @property
    def shares(self) -> Integers:
        """For each bin, the weight of the band that rises."""
        return constants(WHOLE * self._edges[np.arange(self.source.beats), self.rising + 1])

    @cached_property
    def _all_weights(self) -> Integers:
        weights, bins = np.zeros(self._edges.shape, np.int64), np.arange(self.source.beats)
        weights[bins, self.rising], weights[bins, self.rising + 1] = (
            WHOLE - self.shares,
            self.shares,
        )
        return weights

    @cached_property
    def weights(self) -> Integers:
        """(bins × beats)."""
        total = np.full((self.source.beats, int(self.with_total)), WHOLE)
        return np.hstack([self._all_weights[:, 1:-1], total])

    @property
    def output(self) -> Format:
        """The sums, wide enough for the heaviest band."""
        heaviest = int(np.hstack([self._all_weights, self.weights]).sum(axis=0).max())
        beats = self.weights.shape[1]
        return Format(0, heaviest * self.source.high, beats, self.source.highest_exponent)

    def __call__(self, frames: Frames) -> Frames:
        return Frames(frames.values @ self.weights, frames.exponents)
