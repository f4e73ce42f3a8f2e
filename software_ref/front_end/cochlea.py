"""An analog filter bank: two resonators a channel, a square law, two lags and a logarithm."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray

from software_ref.arrays import Floats
from software_ref.errors import InputError
from software_ref.front_end.framed import DEFAULT_RATE, Framed, check_rate

MAX_CHANNELS = 256
_TOP = 0.375  # of the rate: the highest centre
FITTED = 0.46  # of the rate: up to here the sampled filters follow the analog ones
_TAPS, _EQUALISER_DELAY = 24, 10
_PIECE = 2**13  # samples filtered at once


class Cochlea(Framed, frozen=True, tag="cochlea"):
    """ln(floor + each channel's power). It never stops: a frame is its value at the last sample.

    There is no window. A frame is twice as long as the envelope's lag, so it tells of its middle.
    The filters pass no DC, but an offset rings in them as it starts. With `remove_dc` the bank
    starts settled on the first sample, as a circuit does at its operating point.
    """

    bins: int = 23
    window: Literal["none"] = "none"
    window_length: int = 192
    hop: int = 160
    lowest_hertz: float = 125.0
    bins_per_octave: int = 4
    quality: float = 4.0  # of each resonator
    envelope_seconds: float = 0.003  # each lag's time constant
    floor: float = 100.0  # a power, in squared steps of `full_scale`: 67 dB under a full-scale tone

    column_prefix: ClassVar[str] = "cochlea"
    # Samples by which this trails the analog bank. Each lag takes its input half a sample early.
    delay: ClassVar[int] = _EQUALISER_DELAY - 1

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, low, high in (
            ("bins", 2, MAX_CHANNELS),
            ("lowest_hertz", 20, 20_000),
            ("bins_per_octave", 1, 48),
            ("quality", 1, 50),
            ("envelope_seconds", 1e-3, 1),
            ("floor", 0.01, 1e9),
        ):
            if not low <= (value := getattr(self, name)) <= high:
                raise InputError(f"a cochlea's {name} must be {low:g} to {high:g}, got {value:g}")
        if self.hertz(self.bins) > _TOP * self.rate:
            raise InputError(
                f"{self.bins} channels reach {self.hertz(self.bins):.0f} Hz, and a rate of "
                f"{self.rate} Hz allows {_TOP * self.rate:.0f}; use fewer, or a higher rate"
            )

    @classmethod
    def at_rate(cls, rate: int) -> Self:
        """With a window and hop that last as long at `rate` hertz as the defaults do."""
        check_rate(rate)
        usual = cls()
        bins = 1 + math.floor(usual.bins_per_octave * math.log2(_TOP * rate / usual.lowest_hertz))
        length, hop = (round(n * rate / DEFAULT_RATE) for n in (usual.window_length, usual.hop))
        return cls(bins, rate, window_length=length, hop=hop)

    def hertz(self, bin_number: int) -> float:
        """The centre frequency of a 1-based bin."""
        return self.lowest_hertz * math.pow(2, (bin_number - 1) / self.bins_per_octave)

    def highest_hertz(self, bin_number: int) -> float:
        """The upper skirt of a channel."""
        return min(self.hertz(bin_number) * (1 + 1 / self.quality), self.rate / 2)

    def louder(self, spectra: Floats, gain: float | Floats) -> Floats:
        """The floor stays where it is."""
        power = np.maximum(np.exp(spectra) - self.floor, 0)
        levels: Floats = np.log(power * np.exp(gain) + self.floor)
        return levels

    def response(self, bin_number: int, hertz: Floats) -> NDArray[np.complex128]:
        """The analog filter of one channel: 1 at its centre."""
        s = 1j * hertz / self.hertz(bin_number)
        return np.asarray((s / self.quality / (s * s + s / self.quality + 1)) ** 2, np.complex128)

    def stream(self, blocks: Iterable[Floats], starts: Sequence[int]) -> Iterator[Floats]:
        """Batches of the frames at ascending `starts`, holding one block of sound at a time."""
        from software_ref.front_end.cochlea_kernel import STATES, run_bank  # loads Numba

        taps, feedback = _sampled_filters(self)
        leak = -math.expm1(-1 / (self.rate * self.envelope_seconds))
        state, held = np.zeros((STATES, self.bins)), np.zeros(_TAPS - 1)
        origin, done = 1 - self.window_length, 0  # the frame at `origin` ends on the next sample
        level = None if self.remove_dc else 0.0
        for block in blocks:
            for first in range(0, len(block), _PIECE):
                if done == len(starts):
                    break
                level = block[0] if level is None else level
                piece = (block[first : first + _PIECE] - level) * self.full_scale
                ready = bisect_left(starts, origin + len(piece), lo=done)
                wanted = np.asarray(starts[done:ready], np.int64) - origin
                sound = np.concatenate([held, piece])
                power = run_bank(sound, taps, feedback, leak, state, wanted)
                if len(power):
                    yield np.log(power + self.floor)
                held, origin, done = sound[len(piece) :], origin + len(piece), ready

    def __str__(self) -> str:
        return (
            f"{self.bins}-channel cochlea, {self.bins_per_octave} an octave from "
            f"{self.lowest_hertz:g} Hz, Q {self.quality:g}, envelopes of "
            f"{1000 * self.envelope_seconds:g} ms, floor {self.floor:g}, {self.rate} Hz, "
            f"full scale {self.full_scale:g}{', offset removed' * self.remove_dc}"
        )


@lru_cache(maxsize=4)
def _sampled_filters(bank: Cochlea) -> tuple[Floats, Floats]:
    """(taps × channels) of an equaliser, oldest first, and (2 × channels) of each resonator.

    A resonator keeps the analog poles and the zero at DC. The usual mappings then still bend the
    skirts near half the rate, so the equaliser is fitted to what they miss.
    """
    share = np.linspace(0, 0.5, 257)[1:]  # of the rate
    back = np.exp(-2j * np.pi * share)
    weights = np.where(share <= FITTED, 1, 0.01)
    basis = weights[:, None] * back[:, None] ** np.arange(_TAPS)[::-1]
    taps, feedback = np.empty((_TAPS, bank.bins)), np.empty((2, bank.bins))
    for column in range(bank.bins):
        turn = 2 * np.pi * bank.hertz(column + 1) / bank.rate
        feedback[:, column] = np.poly(np.exp(turn * np.roots([1, 1 / bank.quality, 1]))).real[1:]
        resonator = (1 - back) / (1 + feedback[0, column] * back + feedback[1, column] * back**2)
        missed = weights * bank.response(column + 1, share * bank.rate) / resonator**2
        missed *= back**_EQUALISER_DELAY
        taps[:, column] = np.linalg.lstsq(
            np.vstack([basis.real, basis.imag]), np.concatenate([missed.real, missed.imag])
        )[0]
    return taps, feedback
