"""Cut samples into frames, and give each its pre-emphasis and window."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from software_ref.arrays import Integers
from software_ref.front_end.framed import taper
from software_ref.integer_front_end.streams import (
    WORD_HIGH,
    WORD_LOW,
    bits_needed,
    constants,
    rounded,
)
from software_ref.step import Format, Frames

MAX_BOOST = 7  # bits by which a quiet frame is raised


@dataclass(frozen=True)
class Framing:
    """Whole frames a hop apart, each shifted up as far as its loudest sample allows."""

    length: int
    hop: int
    lead: int  # samples before its start that a frame also holds; zeros before the first

    gain = 2.0**MAX_BOOST

    @property
    def output(self) -> Format:
        return Format(WORD_LOW, WORD_HIGH, self.lead + self.length, MAX_BOOST)

    def cut(self, samples: Integers) -> Integers:
        """The samples of each frame, as a view."""
        if len(samples) < self.length:
            return np.empty((0, self.output.beats), samples.dtype)
        return sliding_window_view(np.pad(samples, (self.lead, 0)), self.output.beats)[:: self.hop]

    def boost(self, cut: Integers) -> Frames:
        values = cut.astype(np.int64)
        boost = np.minimum(WORD_HIGH.bit_length() - bits_needed(values), MAX_BOOST)
        return Frames(values << boost[:, None], MAX_BOOST - boost)

    def __call__(self, samples: Frames) -> Frames:
        return self.boost(self.cut(samples.values.ravel()))


@dataclass(frozen=True)
class Window:
    """w[n] · x[n] − a · w[n] · x[n − 1], rounded once."""

    name: str
    length: int
    pre_emphasis: float | None

    @cached_property
    def weights(self) -> Integers:
        """(length × 1), or with pre-emphasis (length × 2): of the sample before, and its own."""
        half = taper(self.name, self.length)[: (self.length + 1) // 2]
        window = np.concatenate([half, half[: self.length // 2][::-1]])
        factors = [1.0] if self.pre_emphasis is None else [-self.pre_emphasis, 1.0]
        return constants(WORD_HIGH * np.outer(window, factors))

    @property
    def shift(self) -> int:
        """A difference of two samples needs one more bit of room."""
        return 15 if self.pre_emphasis is None else 16

    @property
    def gain(self) -> float:
        return WORD_HIGH / (1 << self.shift)

    @property
    def output(self) -> Format:
        largest = int(rounded(np.abs(self.weights).sum(axis=1) * -WORD_LOW, self.shift).max())
        return Format(-largest, largest, self.length, MAX_BOOST)

    def __call__(self, frames: Frames) -> Frames:
        total = frames.values[:, -self.length :] * self.weights[:, -1]
        if self.pre_emphasis is not None:
            total += frames.values[:, :-1] * self.weights[:, 0]
        return Frames(rounded(total, self.shift), frames.exponents)
