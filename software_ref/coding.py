"""How a spectral value becomes an unsigned integer: the one place where inputs are rounded."""

import math

import numpy as np
from numpy.typing import ArrayLike

from software_ref.arrays import Integers
from software_ref.errors import InputError
from software_ref.record import Record

MIN_BITS = 4
MAX_BITS = 16
DEFAULT_BITS = 8
DECIBEL = math.log(10) / 10  # in natural-log units of power
GAIN_HEADROOM = 2.76  # 12 dB in natural-log units of power


def check_bits(bits: int) -> None:
    """Refuse a width of input codes that no model takes."""
    if not MIN_BITS <= bits <= MAX_BITS:
        raise InputError(f"inputs must have {MIN_BITS} to {MAX_BITS} bits, got {bits}")


class Coding(Record, frozen=True):
    """code = clip(round((value − offset) / step), 0, 2^bits − 1), with halves to even."""

    bits: int
    step: float
    offset: float

    def __post_init__(self) -> None:
        check_bits(self.bits)
        if not (0 < self.step < math.inf and math.isfinite(self.offset)):
            raise InputError(
                f"a coding needs a positive step and a finite offset, "
                f"got {self.step} and {self.offset}"
            )

    @classmethod
    def spanning(cls, low: float, high: float, bits: int = DEFAULT_BITS) -> "Coding":
        check_bits(bits)
        return cls(bits, (high - low) / (2**bits - 1), low)

    @classmethod
    def covering(cls, values: ArrayLike, bits: int = DEFAULT_BITS) -> "Coding":
        """A coding that clips none of `values`, even when they are 12 dB louder or softer."""
        low, high = np.min(values) - GAIN_HEADROOM, np.max(values) + GAIN_HEADROOM
        return cls.spanning(float(math.floor(low)), float(math.ceil(high)), bits)

    @property
    def largest(self) -> int:
        return (1 << self.bits) - 1

    def with_bits(self, bits: int) -> "Coding":
        """The same span of values at another width."""
        if bits == self.bits:
            return self
        return self.spanning(self.offset, self.offset + self.largest * self.step, bits)

    def encode(self, values: ArrayLike) -> Integers:
        codes = np.rint((np.asarray(values, dtype=np.float64) - self.offset) / self.step)
        return np.clip(codes, 0, self.largest).astype(np.int64)

    def check(self, codes: ArrayLike, bins: int) -> Integers:
        """Return `codes` as a (frames × bins) array, or say why it does not fit."""
        frames = np.asarray(codes)
        if frames.dtype.kind not in "iu" or frames.ndim != 2 or frames.shape[1] != bins:
            raise InputError(
                f"expected a (frames × {bins}) array of integer codes, got {frames.dtype} "
                f"of shape {frames.shape}; `encode` makes one from spectra"
            )
        if frames.size and not 0 <= frames.min() <= frames.max() <= self.largest:
            raise InputError(f"{self.bits}-bit codes must lie between 0 and {self.largest}")
        return frames.astype(np.int64, copy=False)

    def __str__(self) -> str:
        shift = f"{'+' if self.offset < 0 else '-'} {abs(self.offset)}"
        return f"code = clip(round((value {shift}) / {self.step}), 0, {self.largest})"


# From the noise floor of 16-bit audio to a full-scale tone.
LOG_PERIODOGRAM_CODING = Coding.spanning(-8.0, 32.0)
