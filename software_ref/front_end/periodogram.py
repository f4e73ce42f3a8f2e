"""The log-periodogram of the paper, plain or weighted for equal loudness."""

from typing import ClassVar, Literal, Self

import numpy as np

from software_ref.arrays import Floats
from software_ref.errors import InputError
from software_ref.front_end.framed import Framed, check_rate, log_power, squared_magnitude, taper
from software_ref.integer_front_end import StepBuilder

_WINDOW_SECONDS = 0.032
_A_WEIGHTING_POLES = (20.6, 20.6, 107.7, 737.9, 12_194.0, 12_194.0)  # in hertz


class _Periodogram(Framed, frozen=True):
    bins: int = 256
    window: Literal["hamming"] = "hamming"

    offset_bins: ClassVar[int] = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.bins > self.window_length // 2:
            raise InputError(f"a window of {self.window_length} cannot give {self.bins} bins")

    @classmethod
    def at_rate(cls, rate: int) -> Self:
        """With a window and hop that last as long at `rate` hertz as the defaults do."""
        check_rate(rate)
        bins = round(rate * _WINDOW_SECONDS / 2)
        return cls(bins, rate, window_length=2 * bins, hop=2 * bins)

    def hertz(self, bin_number: int) -> float:
        """The centre frequency of a 1-based bin."""
        return bin_number * self.rate / self.window_length

    def transform(self, frames: Floats) -> Floats:
        """The log power in each bin of each frame."""
        spectrum = np.fft.rfft(frames * taper(self.window, self.window_length))
        return log_power(squared_magnitude(spectrum[:, 1 : self.bins + 1]))

    def _add_power(self, builder: StepBuilder) -> None:
        builder.add_window(self.window, taper(self.window, self.window_length))
        builder.add_periodogram(self.window_length, range(1, self.bins + 1))

    def __str__(self) -> str:
        return f"{self.bins}-bin log-periodogram, {self._framing()}, DC dropped"


class LogPeriodogram(_Periodogram, frozen=True, tag="log-periodogram"):
    """ln |rfft(window · samples)|² with DC dropped. The defaults are the recipe of `esl`."""

    column_prefix: ClassVar[str] = "x"

    def add_integer_steps(self, builder: StepBuilder) -> None:
        """Window, spectrum, power, logarithm and codes."""
        self._add_power(builder)
        builder.add_log_codes()


class EqualLoudness(_Periodogram, frozen=True, tag="equal-loudness"):
    """The log-periodogram plus the A curve, which follows the ear's contour at 40 phon."""

    column_prefix: ClassVar[str] = "loudness"

    @property
    def weights(self) -> Floats:
        """What is added to each bin: 0 at 1 kHz."""
        hertz = np.linspace(self.hertz(1), self.hertz(self.bins), self.bins, dtype=np.float64)
        return _a_curve(hertz) - _a_curve(np.array([1000.0]))

    def transform(self, frames: Floats) -> Floats:
        """The weighted log power in each bin of each frame."""
        return super().transform(frames) + self.weights

    def add_integer_steps(self, builder: StepBuilder) -> None:
        """The log-periodogram's, with the curve in the offsets of the codes."""
        self._add_power(builder)
        builder.add_log_codes(self.weights)

    def __str__(self) -> str:
        return f"{super().__str__()}, A-weighted"


def _a_curve(hertz: Floats) -> Floats:
    poles = np.log(hertz[:, None] ** 2 + np.square(_A_WEIGHTING_POLES)).sum(axis=1)
    curve: Floats = 8 * np.log(hertz) - poles
    return curve
