"""Cut samples into frames, and give each its pre-emphasis and window."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from software_ref.arrays import Floats, Integers
from software_ref.integer_front_end.streams import (
    WORD_HIGH,
    WORD_LOW,
    bits_needed,
    constants,
    rounded,
)
from software_ref.step import Format, Frames

MAX_BOOST = 7  # bits by which a quiet frame is raised
OFFSET_FRACTION_BITS = 4  # so that what is left of an offset lies under the noise of rounding
_BATCH_SAMPLES = 2**15  # frames that stay in cache
_Sample = TypeVar("_Sample", np.int64, np.float64)


def frame_offsets(frames: NDArray[_Sample]) -> tuple[NDArray[_Sample], int]:
    """Each row's DC offset, as a sum and the count to divide it by, which is a power of two.

    It is the mean of a frame's first 2^n samples and its last 2^n, where these just cover it. So
    hardware needs no divider, and a frame of 512 samples gets its plain mean.
    """
    half = 1 << (frames.shape[1] - 1).bit_length() - 1
    return frames[:, :half].sum(axis=1) + frames[:, -half:].sum(axis=1), 2 * half


@dataclass(frozen=True)
class Framing:
    """Whole frames a hop apart, each shifted up as far as its loudest sample allows.

    With `remove_dc` a frame first loses its offset, and is halved so that it cannot overflow.
    """

    length: int
    hop: int
    lead: int  # samples before its start that a frame also holds
    remove_dc: bool = False

    @property
    def gain(self) -> float:
        """A sample stands for value · 2^exponent over this."""
        return 2.0 ** (MAX_BOOST - self.remove_dc)

    @property
    def output(self) -> Format:
        """16-bit words, whose exponent is 7 less the shift."""
        return Format(WORD_LOW, WORD_HIGH, self.lead + self.length, MAX_BOOST)

    def cut(self, samples: Integers) -> Integers:
        """The samples of each frame, as a view.

        Before the first sample comes 0, or with `remove_dc` its copy, which has the same offset.
        """
        if len(samples) < self.length:
            return np.empty((0, self.output.beats), samples.dtype)
        padded = np.pad(samples, (self.lead, 0), constant_values=samples[0] * self.remove_dc)
        return sliding_window_view(padded, self.output.beats)[:: self.hop]

    def boost(self, cut: Integers) -> Frames:
        """The step's output for frames from `cut`."""
        values, extra = cut.astype(np.int64), 0  # the bits that values have beyond 16
        if self.remove_dc:
            sums, count = frame_offsets(values[:, self.lead :])
            offsets = (sums << OFFSET_FRACTION_BITS) // count
            values = (values << OFFSET_FRACTION_BITS) - offsets[:, None]
            extra = OFFSET_FRACTION_BITS + 1
        boost = np.minimum(WORD_HIGH.bit_length() + extra - bits_needed(values), MAX_BOOST)
        return Frames(values << boost[:, None] >> extra, MAX_BOOST - boost)

    def stream(self, blocks: Iterable[Integers]) -> Iterator[Frames]:
        """The step's output in batches, for one recording's blocks of 16-bit samples."""
        # The last frame that was given stays held, since the next needs the samples before its own.
        held, given = np.empty(0, np.int16), 0
        size = max(_BATCH_SAMPLES // self.output.beats, 16)
        for block in blocks:
            cut = self.cut(held := np.concatenate([held, block]))
            for first in range(given, len(cut), size):
                yield self.boost(cut[first : first + size])
            if len(cut):
                held, given = held[(len(cut) - 1) * self.hop :], 1

    def __call__(self, samples: Frames) -> Frames:
        return self.boost(self.cut(samples.values.ravel()))


@dataclass(frozen=True, eq=False)
class Window:
    """w[n] · x[n] − a · w[n] · x[n − 1], rounded once."""

    name: str
    taper: Floats  # w, which is symmetric
    pre_emphasis: float | None

    @cached_property
    def weights(self) -> Integers:
        """(length × 1), or with pre-emphasis (length × 2): of the sample before, and its own."""
        half = self.taper[: (len(self.taper) + 1) // 2]
        window = np.concatenate([half, half[: len(self.taper) // 2][::-1]])
        factors = [1.0] if self.pre_emphasis is None else [-self.pre_emphasis, 1.0]
        return constants(WORD_HIGH * np.outer(window, factors))

    @property
    def shift(self) -> int:
        """A difference of two samples needs one more bit of room."""
        return 15 if self.pre_emphasis is None else 16

    @property
    def gain(self) -> float:
        """What the step multiplies amplitudes by, beyond the window."""
        return WORD_HIGH / (1 << self.shift)

    @property
    def output(self) -> Format:
        """The windowed samples, with the exponents of the input."""
        largest = int(rounded(np.abs(self.weights).sum(axis=1) * -WORD_LOW, self.shift).max())
        return Format(-largest, largest, len(self.taper), MAX_BOOST)

    def __call__(self, frames: Frames) -> Frames:
        total = frames.values[:, -len(self.taper) :] * self.weights[:, -1]
        if self.pre_emphasis is not None:
            total += frames.values[:, :-1] * self.weights[:, 0]
        return Frames(rounded(total, self.shift), frames.exponents)
