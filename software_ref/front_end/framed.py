"""What every front end of audio shares: a rate, a scale, and whole frames a hop apart."""

import math
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import ClassVar, Self

import numpy as np
from msgspec.structs import replace
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from software_ref.arrays import Floats
from software_ref.errors import InputError, option
from software_ref.front_end.spectrum import Spectrum
from software_ref.integer_front_end.framing import Framing, frame_offsets
from software_ref.integer_front_end.levels import POWER_FLOOR

DEFAULT_RATE = 16_000
MIN_RATE, MAX_RATE = 1_000, 192_000
MAX_WINDOW = 16_384
MAX_HOP = 2**31
INT16_SCALE = 32_768.0
_BATCH_SAMPLES = 2**16  # a batch of frames that stays in cache


def check_rate(rate: int) -> None:
    """Refuse a rate, in hertz, at which no front end works."""
    if not MIN_RATE <= rate <= MAX_RATE:
        raise InputError(f"a front end's rate must be {MIN_RATE} to {MAX_RATE} Hz, got {rate}")


def check_sound(samples: ArrayLike) -> Floats:
    """Return `samples` as an array, or refuse all but one channel of floats."""
    sound = np.asarray(samples)
    if sound.ndim != 1 or sound.dtype.kind != "f":
        raise InputError(
            f"expected one channel of floats within ±1, got {sound.dtype} of shape "
            f"{sound.shape}; average the channels, and divide int16 samples by 32768"
        )
    return sound


@cache
def taper(window: str, length: int) -> Floats:
    """The weights of a "hamming" or "rectangular" window of `length` samples."""
    return np.hamming(length) if window == "hamming" else np.ones(length)


def log_power(power: Floats) -> Floats:
    """The natural logarithm of power, held above the floor."""
    return np.log(np.maximum(power, POWER_FLOOR))


def squared_magnitude(spectrum: NDArray[np.complex128]) -> Floats:
    """The power in each bin."""
    return spectrum.real**2 + spectrum.imag**2


class _Conditioned(Spectrum, frozen=True, kw_only=True):
    """Keeps this field out of the positional arguments."""

    remove_dc: bool = False


class Framed(_Conditioned, frozen=True):
    """Frame k starts at sample k · hop. Samples of ±1 are scaled to ±`full_scale`.

    `rate` is in hertz, and `window_length` and `hop` are in samples. With `remove_dc`, a constant
    added to the sound changes no feature. A front end that hardware can compute also has
    `add_integer_steps`.
    """

    rate: int = DEFAULT_RATE
    window: str = "hamming"
    window_length: int = 512
    hop: int = 512
    full_scale: float = INT16_SCALE

    column_prefix: ClassVar[str]
    offset_bins: ClassVar[int] = 0  # the lowest bins, which `remove_dc` alters in any sound
    lead: ClassVar[int] = 0  # samples before its start that a frame also needs

    def __post_init__(self) -> None:
        super().__post_init__()
        check_rate(self.rate)
        if not 1 <= self.hop <= MAX_HOP:
            raise InputError(f"the hop must be 1 to {MAX_HOP} samples, got {self.hop}")
        if not 2 <= self.window_length <= MAX_WINDOW:
            raise InputError(f"a window takes 2 to {MAX_WINDOW} samples, got {self.window_length}")
        if not 0 < self.full_scale < math.inf:
            raise InputError(f"a front end's full scale must be positive, got {self.full_scale}")

    @property
    def framing(self) -> Framing:
        """The integer step that cuts the same frames."""
        return Framing(self.window_length, self.hop, self.lead, self.remove_dc)

    def transform(self, frames: Floats) -> Floats:
        """(frames × bins) features of (frames × lead + window) scaled samples."""
        raise NotImplementedError

    def highest_hertz(self, bin_number: int) -> float:
        """The highest frequency that bins up to this one listen to."""
        return self.hertz(bin_number) or self.rate / 2

    def with_hop(self, hop: int | None) -> Self:
        """The same with frames `hop` samples apart, if that is given."""
        return self if hop is None else replace(self, hop=hop)

    @property
    def column_names(self) -> list[str]:
        """The header of a table of these features."""
        prefix = self.column_prefix + "_ac" * self.remove_dc
        return [f"{prefix}.{number}" for number in range(1, self.bins + 1)]

    def check_source(self, source: Spectrum) -> None:
        """Refuse spectra of another recipe. `check_offset_bins` judges one that differs in DC."""
        super().check_source(source)
        free = {"hop": self.hop, "remove_dc": self.remove_dc}
        if isinstance(source, Framed) and replace(source, **free) != self:
            raise InputError(
                f"the model expects {self}, and the data is {source}; train a model on this data"
            )

    def frame_starts(self, samples: int) -> range:
        """The first sample of each whole frame in a sound of so many samples."""
        return range(0, samples - self.window_length + 1, self.hop)

    def features(self, samples: ArrayLike) -> Floats:
        """The whole frames of one channel at this front end's rate, with full scale at ±1.

        >>> from software_ref.front_end import MelBands
        >>> MelBands().features(np.zeros(480)).shape
        (3, 26)
        """
        sound = check_sound(samples)
        batches = self.stream([sound], self.frame_starts(len(sound)))
        return np.concatenate([np.empty((0, self.bins)), *batches])

    def stream(self, blocks: Iterable[Floats], starts: Sequence[int]) -> Iterator[Floats]:
        """Batches of the frames at ascending `starts`, holding one block of sound at a time."""
        span = self.lead + self.window_length
        batch = max(16, _BATCH_SAMPLES // span)
        held, origin, done = np.empty(0), 0, 0  # the frame at `origin` begins at held[0]
        for block in blocks:
            scaled = block * self.full_scale
            if len(block) and not len(held):  # what comes before the sound, as in `Framing.cut`
                held = np.full(self.lead, scaled[0] if self.remove_dc else 0.0)
            held = np.concatenate([held, scaled])
            ready = bisect_right(starts, origin + len(held) - span, lo=done)
            for first in range(done, ready, batch):
                offsets = np.asarray(starts[first : min(first + batch, ready)]) - origin
                frames = sliding_window_view(held, span)[offsets]
                if self.remove_dc:
                    sums, count = frame_offsets(frames[:, self.lead :])
                    frames -= sums[:, None] / count
                yield self.transform(frames)
            spent = max(len(held) - span, 0)
            held, origin, done = held[spent:], origin + spent, ready

    def _framing(self) -> str:
        window = f"{self.window}({self.window_length})"
        removed = ", offset removed" * self.remove_dc
        return f"{self.rate} Hz, {window}, full scale {self.full_scale:g}{removed}"


def check_offset_bins(expected: Spectrum, source: Spectrum, bins_read: Collection[int]) -> None:
    """Refuse spectra that treat DC otherwise than a model's front end, if the model could tell.

    In sound with no offset, `remove_dc` alters only the bins that the window blurs with 0 Hz.
    `bins_read` counts from 1.
    """
    if not (isinstance(expected, Framed) and isinstance(source, Framed)):
        return
    if expected.remove_dc != source.remove_dc and min(bins_read) <= expected.offset_bins:
        model, data = ("without", "with") if expected.remove_dc else ("with", "without")
        raise InputError(
            f"the model reads bin {min(bins_read)} of frames {model} their DC offset, and these "
            f"spectra were made {data} it; give the model the recordings, or a table from "
            f"`hwsim features` {data} {option('remove_dc', True)}, or train on these"
        )
