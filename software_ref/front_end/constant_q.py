"""Brown's constant-Q transform: bins a fixed interval apart, each with a window of Q cycles."""

import math
from functools import lru_cache
from typing import ClassVar, Literal, Self

import numpy as np

from software_ref.arrays import Floats
from software_ref.errors import InputError
from software_ref.front_end.framed import DEFAULT_RATE, Framed, check_rate, log_power
from software_ref.integer_front_end import StepBuilder

_MAX_PER_OCTAVE = 96


class ConstantQ(Framed, frozen=True, tag="constant-q"):
    """Windows share a centre. Where Q cycles would outlast the frame, the window is the frame."""

    bins: int = 168
    window: Literal["hamming"] = "hamming"
    lowest_hertz: float = 62.5
    bins_per_octave: int = 24

    column_prefix: ClassVar[str] = "cq"

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (1 <= self.bins_per_octave <= _MAX_PER_OCTAVE and 0 < self.lowest_hertz < math.inf):
            raise InputError(
                f"constant-Q needs 1 to {_MAX_PER_OCTAVE} bins an octave and a positive lowest "
                f"frequency, got {self.bins_per_octave} and {self.lowest_hertz}"
            )
        if (self.bins - 1) / self.bins_per_octave > math.log2(self.rate / 2 / self.lowest_hertz):
            raise InputError(f"{self.bins} constant-Q bins reach past half of {self.rate} Hz")

    @classmethod
    def at_rate(cls, rate: int) -> Self:
        """With a window and hop that last as long at `rate` hertz as the defaults do."""
        check_rate(rate)
        usual = cls()
        bins = math.floor(usual.bins_per_octave * math.log2(rate / 2 / usual.lowest_hertz))
        length = round(usual.window_length * rate / DEFAULT_RATE)
        return cls(bins, rate, window_length=length, hop=round(usual.hop * rate / DEFAULT_RATE))

    def hertz(self, bin_number: int) -> float:
        """The centre frequency of a 1-based bin."""
        return self.lowest_hertz * math.pow(2, (bin_number - 1) / self.bins_per_octave)

    def transform(self, frames: Floats) -> Floats:
        """The log power in each bin of each frame."""
        parts = np.square(frames @ _kernels(self))
        return log_power(parts[:, : self.bins] + parts[:, self.bins :])

    def add_integer_steps(self, builder: StepBuilder) -> None:
        """Products with the kernels, power, logarithm and codes."""
        builder.add_kernels(_kernels(self))
        builder.add_log_codes()

    def __str__(self) -> str:
        return (
            f"{self.bins}-bin constant-Q log spectrum, {self.bins_per_octave} bins an octave from "
            f"{self.lowest_hertz:g} Hz, {self._framing()}"
        )


@lru_cache(maxsize=4)
def _kernels(front_end: ConstantQ) -> Floats:
    """(window × 2 · bins): cosines, then sines. A tone has the level that a periodogram gives."""
    frame = front_end.window_length
    cycles = 1 / (math.pow(2, 1 / front_end.bins_per_octave) - 1)
    kernels = np.zeros((frame, front_end.bins), complex)
    for column in range(front_end.bins):
        period = front_end.rate / front_end.hertz(column + 1)
        length = round(min(cycles * period, frame))
        window = np.hamming(length) * np.hamming(frame).sum() / np.hamming(length).sum()
        wave = np.exp(-2j * np.pi * np.arange(length) / period)
        kernels[(frame - length) // 2 :, column][:length] = window * wave
    return np.hstack([kernels.real, kernels.imag])
