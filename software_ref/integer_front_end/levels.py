"""The logarithm of a power, and the last rounding to a model's codes."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from software_ref.arrays import Integers
from software_ref.integer_front_end.streams import constants
from software_ref.step import Format, Frames

# Keeps digital silence finite. It lies 72 dB under the rounding noise of 16-bit samples.
POWER_FLOOR = 1e-6
LOG_FLOOR = math.log(POWER_FLOOR)
_MAX_MANTISSA_BITS = 10


@dataclass(frozen=True)
class Logarithm:
    """max(ln power − ln floor, 0) / unit, from a table of octaves and one for the rest."""

    source: Format
    log_gain: float  # ln(value · 4^exponent / power)
    unit: float

    @property
    def _octave_count(self) -> int:
        return self.source.high.bit_length() + 2 * self.source.highest_exponent + 1

    @property
    def mantissa_bits(self) -> int:
        """The bits after the leading one that count: enough for an error of about a unit."""
        wanted = min(math.ceil(-math.log2(2 * self.unit)), _MAX_MANTISSA_BITS)
        return max(wanted, (self._octave_count - 1).bit_length())

    @cached_property
    def octaves(self) -> Integers:
        """By the bit length of value · 4^exponent. An octave under the floor is as good as any."""
        logs = (np.arange(self._octave_count) - 1) * math.log(2) - self.log_gain - LOG_FLOOR
        logs[0] = -math.inf
        return constants(np.maximum(logs, -math.log(2)) / self.unit)

    @cached_property
    def mantissas(self) -> Integers:
        """By the bits after the leading one."""
        count = 1 << self.mantissa_bits
        return constants(np.log1p((np.arange(count) + 0.5) / count) / self.unit)

    @property
    def output(self) -> Format:
        """Levels, in units above the floor."""
        highest = max(self.octaves[-1], 0) + self.mantissas[-1]
        return Format(0, max(int(highest), 2), self.source.beats)

    def __call__(self, frames: Frames) -> Frames:
        assert frames.exponents is not None
        values, bits = frames.values, self.mantissa_bits
        length = np.searchsorted(1 << np.arange(63), values, side="right")
        leading = values << np.maximum(bits + 1 - length, 0) >> np.maximum(length - bits - 1, 0)
        octave = np.where(values > 0, length + 2 * frames.exponents[:, None], 0)
        return Frames(np.maximum(self.octaves[octave] + self.mantissas[leading % (1 << bits)], 0))


@dataclass(frozen=True, eq=False)
class Quantiser:
    """clip((level + the bin's offset) >> shift, 0, largest). The offsets hold the rounding half."""

    source: Format
    offsets: Integers
    shift: int
    largest: int

    @property
    def output(self) -> Format:
        """The codes."""
        return Format(0, self.largest, self.source.beats)

    def __call__(self, frames: Frames) -> Frames:
        return Frames(np.clip((frames.values + self.offsets) >> self.shift, 0, self.largest))


@dataclass(frozen=True)
class Recoding:
    """Each code's entry in a table."""

    table: tuple[int, ...]
    output: Format

    def __call__(self, codes: Frames) -> Frames:
        return Frames(np.array(self.table)[codes.values])
