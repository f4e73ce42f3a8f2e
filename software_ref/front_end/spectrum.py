"""What a model expects of the spectra that it is given."""

import math
import re
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike

from software_ref.arrays import Floats
from software_ref.errors import InputError
from software_ref.record import Record
from software_ref.text.delimited import plain_name

MAX_BINS = 4097
MAX_MAGNITUDE = 1e6
_NUMBERED = re.compile(r"(\D*)(\d+(?:[.,]\d+)?)(\D*)")
_EMPTY_WORDS = ("", "x", "v", "b", "f", "bin", "band", "col", "feat", "feature", "freq", "hz")

Source = TypeVar("Source", bound="Spectrum")


class Spectrum(Record, frozen=True, tag_field="kind"):
    """A frame of `bins` logarithms of power."""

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

    @property
    def column_names(self) -> list[str]:
        """What a table calls the bins; nothing if that is not known."""
        return []

    def places_among(self, names: Sequence[str]) -> list[int] | None:
        """Where each bin stands among columns of these `names`; None if either side has none.

        Named bins may have other columns among them. Numbered ones may not, since bin 5 of 128
        is not bin 5 of 256.
        """
        if not (names and (own := self.column_names)):
            return None
        wanted, places = _bin_keys(own), {key: at for at, key in enumerate(_bin_keys(names))}
        if isinstance(wanted[0], tuple) and len(own) != len(names):
            self.check(np.empty((0, len(names))))
        if missing := [name for name, key in zip(own, wanted, strict=True) if key not in places]:
            others = [names[places[key]] for key in places.keys() - wanted]
            instead = f", and has {min(others, key=names.index)!r}" if others else ""
            raise InputError(
                f"the data lacks {len(missing)} of the model's bins, such as {missing[0]!r}"
                f"{instead}; if the bins are the same, name them as the model does ({own[0]} to "
                f"{own[-1]}), and if not, train a model on this data"
            )
        return [places[key] for key in wanted]

    def arranged(self, values: Floats, source: Source) -> tuple[Floats, Source]:
        """The (frames × bins) `values` of `source` with this spectrum's bins, in its order.

        Also `source` as it then is. Bins are matched by name if both sides have names.
        """
        places = self.places_among(source.column_names) if isinstance(source, Table) else None
        if places and places != list(range(source.bins)):
            names = tuple(source.column_names[place] for place in places)
            values, source = values[:, places], replace(source, bins=len(names), names=names)
        self.check_source(source)
        return values, source

    def check_source(self, source: "Spectrum") -> None:
        """Refuse data with other bins, in another order, or known to lie at other frequencies."""
        self.check(np.empty((0, source.bins)))
        if isinstance(self, Table) or isinstance(source, Table):
            places = self.places_among(source.column_names)
            if places and places != sorted(places):
                raise InputError(
                    "the data has the model's bins in another order; read it with `load_data_for`"
                )
        for number in (1, self.bins):
            expected, got = self.hertz(number), source.hertz(number)
            if expected and got and not math.isclose(expected, got):
                raise InputError(
                    f"the model expects bin {number} at {expected:g} Hz, and the data has it at "
                    f"{got:g} Hz; train a model on this data"
                )

    def check(self, spectra: ArrayLike) -> Floats:
        """Return `spectra` as a (frames × bins) array, or say why it does not fit.

        The columns of a pandas DataFrame are matched by name, if they have names.
        """
        names = [name for name in getattr(spectra, "columns", ()) if isinstance(name, str)]
        if places := self.places_among(names):
            spectra = np.asarray(spectra)[:, places]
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
    names: tuple[str, ...] | None = None  # of the bins' columns; None for arrays

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.hertz_per_bin is not None and not 0 < self.hertz_per_bin < math.inf:
            raise InputError(f"hertz per bin must be positive, got {self.hertz_per_bin}")
        if self.names is not None and {len(self.names), len(set(_bin_keys(self.names)))} != {
            self.bins
        }:
            raise InputError(
                f"{self.bins} bins need as many names, which differ by more than their spelling"
            )

    @property
    def column_names(self) -> list[str]:
        return list(self.names or ())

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


def _bin_keys(names: Sequence[str]) -> list[str | tuple[str, float]]:
    """`Low band` is `low_band`. Among numbered bins x.1 is bin01, but mel.1 is not mfcc.1."""
    matches = [match for name in names if (match := _NUMBERED.fullmatch(name.lower()))]
    words = {match[1] + match[3] for match in matches}
    if len(matches) < len(names) or len(words) != 1:
        return [plain_name(name.lower()) for name in names]
    word = plain_name(words.pop().removesuffix("_ac."))  # the same bins, with DC removed
    word = "" if word in _EMPTY_WORDS else word
    return [(word, float(match[2].replace(",", "."))) for match in matches]
