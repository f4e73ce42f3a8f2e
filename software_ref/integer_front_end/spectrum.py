"""The FFT of real frames in block floating point, and the power in each bin."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from software_ref.arrays import Integers
from software_ref.integer_front_end.streams import bits_needed, constants, rounded
from software_ref.step import Format, Frames

TWIDDLE_BITS = 14  # of fraction, so that 1 is exact
GUARD_BITS = 2  # of fraction, kept between a butterfly's product and its sum
SAFE_BITS = 13  # a pass is scaled as if its input had no more bits than this beside the sign
MAX_SCALING = 2


@dataclass(frozen=True)
class Fft:
    """Radix 2, decimated in time. A frame's beats are each bin's real part, then its imaginary.

    The spectrum of real samples is symmetric, so each partial transform keeps only its lower half.
    """

    source: Format
    length: int  # a power of two; shorter frames are padded with zeros
    bins: range

    gain = 1.0

    @property
    def passes(self) -> int:
        """How many times the transforms are joined in pairs."""
        return self.length.bit_length() - 1

    @cached_property
    def cosines(self) -> Integers:
        """One whole turn. The sines are read from it too."""
        angles = 2 * np.pi * np.arange(self.length) / self.length
        return constants(np.cos(angles) * (1 << TWIDDLE_BITS))

    @property
    def output(self) -> Format:
        """A part of E ± W · O is at most 1 + |cos| + |sin| times the largest part before it."""
        turning = np.abs(self.cosines) + np.abs(np.roll(self.cosines, self.length // 4))
        largest = (1 << SAFE_BITS) + (int(turning.max()) << SAFE_BITS >> TWIDDLE_BITS) + 1
        exponent = self.source.highest_exponent + MAX_SCALING * self.passes
        return Format(-largest, largest, 2 * len(self.bins), exponent)

    def __call__(self, frames: Frames) -> Frames:
        assert frames.exponents is not None
        padded = np.pad(frames.values, ((0, 0), (0, self.length - self.source.beats)))
        # By part, bin, transform and frame. Transform j of n takes every n-th sample from j.
        parts = np.stack([padded.T, np.zeros_like(padded.T)])[:, None]
        exponents = frames.exponents
        for _ in range(self.passes):
            peak = bits_needed(parts.reshape(np.prod(parts.shape[:3]), -1).T)
            scaling = np.maximum(peak - SAFE_BITS, 0)
            parts, exponents = self._pass(parts, scaling), exponents + scaling
        wanted = parts[:, self.bins.start : self.bins.stop, 0]
        return Frames(wanted.T.reshape(len(padded), self.output.beats), exponents)

    def _pass(self, parts: Integers, scaling: Integers) -> Integers:
        """Join the transforms in pairs: X[k] = E + W·O, and X[size/2 − k] = conj(E − W·O)."""
        _, bins, count, frames = parts.shape
        size, k = 2 * self.length // count, np.arange(bins)
        angle = (k * self.length // size)[:, None, None]
        cos, sin = self.cosines[angle], self.cosines[angle - self.length // 4]
        even, (real, imaginary) = parts[:, :, : count // 2] << GUARD_BITS, parts[:, :, count // 2 :]
        turned = np.stack([cos * real + sin * imaginary, cos * imaginary - sin * real])
        turned = rounded(turned, TWIDDLE_BITS - GUARD_BITS)
        joined = np.empty((2, size // 2 + 1, count // 2, frames), np.int64)
        joined[:, k] = even + turned
        joined[:, size // 2 - k] = even[0] - turned[0], turned[1] - even[1]
        return rounded(joined, GUARD_BITS + scaling)


@dataclass(frozen=True)
class Power:
    """real² + imaginary², exactly."""

    source: Format

    @property
    def output(self) -> Format:
        """One beat for each bin."""
        largest = max(-self.source.low, self.source.high)
        return Format(0, 2 * largest**2, self.source.beats // 2, self.source.highest_exponent)

    def __call__(self, frames: Frames) -> Frames:
        squares = frames.values**2
        return Frames(squares[:, ::2] + squares[:, 1::2], frames.exponents)
