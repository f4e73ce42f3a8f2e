"""What a model expects of the spectra that it is given."""

import math

import numpy as np
from numpy.typing import ArrayLike

from software_ref.arrays import Floats
from software_ref.errors import InputError
from software_ref.record import Record

MAX_BINS = 4097
MAX_MAGNITUDE = 1e6


class Spectrum(Record, frozen=True, tag_field="kind"):
    bins: int

    def __post_init__(self) -> None:
        if not 2 <= self.bins <= MAX_BINS:
            raise InputError(f"a spectrum needs 2 to {MAX_BINS} bins, got {self.bins}")

    def hertz(self, bin_number: int) -> float | None:
        """The frequency of a 1-based bin, where it is known."""
        return None

    @property
    def gain_response(self) -> Floats:
        """How much each bin rises when the logarithm of the sound's power rises by one."""
        return np.ones(self.bins)

    def louder(self, spectra: Floats, gain: float | Floats) -> Floats:
        """The spectra of the same sound, with the logarithm of its power raised by `gain`."""
        return spectra + gain * self.gain_response

    def check_source(self, source: "Spectrum") -> None:
        """Refuse data with other bins, or bins known to lie at other frequencies."""
        self.check(np.empty((0, source.bins)))
        for number in (1, self.bins):
            expected, got = self.hertz(number), source.hertz(number)
            if expected and got and not math.isclose(expected, got):
                raise InputError(
                    f"the model expects bin {number} at {expected:g} Hz, and the data has it at "
                    f"{got:g} Hz; train a model on this data"
                )

    def check(self, spectra: ArrayLike) -> Floats:
        """Return `spectra` as a (frames × bins) array, or say why it does not fit."""
        values = np.asarray(spectra, dtype=np.float64)
        if values.ndim != 2:
            raise InputError(f"expected a (frames × {self.bins}) array, got shape {values.shape}")
        if values.shape[1] != self.bins:
            raise InputError(
                f"the model expects {self.bins} bins a frame, got {values.shape[1]}; "
                "give it spectra like those it was trained on, or train a model on these"
            )
        usable = np.abs(values) <= MAX_MAGNITUDE
        if not usable.all():
            frame, column = np.argwhere(~usable)[0]
            raise InputError(
                f"frame {frame + 1}, bin {column + 1} is {values[frame, column]:g}; values must "
                f"be logarithms of power, finite and within ±{MAX_MAGNITUDE:g}"
            )
        return values


class Table(Spectrum, frozen=True, tag="table"):
    """Log spectra made elsewhere, by a recipe that hwsim does not know."""

    hertz_per_bin: float | None = None
    names: tuple[str, ...] | None = None  # of the bins, where a table names them without numbers

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.hertz_per_bin is not None and not 0 < self.hertz_per_bin < math.inf:
            raise InputError(f"hertz per bin must be positive, got {self.hertz_per_bin}")

    def hertz(self, bin_number: int) -> float | None:
        return None if self.hertz_per_bin is None else bin_number * self.hertz_per_bin

    def refusal_of(self, sound: object) -> InputError:
        """The error for audio, which cannot be turned into these spectra."""
        return InputError(
            f"{sound} is audio, and the model was trained on a table whose recipe hwsim does not "
            "know; give it such a table, or train it on audio"
        )

    def __str__(self) -> str:
        spacing = f", {self.hertz_per_bin:g} Hz apart" if self.hertz_per_bin else ""
        return f"log spectra of {self.bins} bins{spacing}"
