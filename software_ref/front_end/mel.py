"""Log mel bands, and their cepstral coefficients as python_speech_features defines them."""

import math
from functools import lru_cache
from typing import ClassVar, Literal, Self

import numpy as np

from software_ref.arrays import Floats
from software_ref.errors import InputError
from software_ref.front_end.framed import (
    DEFAULT_RATE,
    MAX_WINDOW,
    Framed,
    check_rate,
    log_power,
    squared_magnitude,
    taper,
)
from software_ref.integer_front_end import StepBuilder

_MAX_FILTERS = 256


class _Mel(Framed, frozen=True):
    """Pre-emphasis, a padded FFT and triangular filters, on the frames of Chatterji's thesis."""

    bins: int = 26
    window_length: int = 240
    hop: int = 120
    fft_length: int = 512
    pre_emphasis: float = 0.97

    lead: ClassVar[int] = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.window_length <= self.fft_length <= MAX_WINDOW:
            raise InputError(
                f"the FFT must take {self.window_length} to {MAX_WINDOW} samples, "
                f"got {self.fft_length}"
            )
        if not 0 <= self.pre_emphasis <= 1:
            raise InputError(f"pre-emphasis must be 0 to 1, got {self.pre_emphasis}")

    @classmethod
    def at_rate(cls, rate: int) -> Self:
        """With a window and hop that last as long at `rate` hertz as the defaults do."""
        check_rate(rate)
        usual = cls()
        length, hop = (round(n * rate / DEFAULT_RATE) for n in (usual.window_length, usual.hop))
        fft_length = max(usual.fft_length, 2 ** math.ceil(math.log2(length)))
        return cls(rate=rate, window_length=length, hop=hop, fft_length=fft_length)

    def _power(self, frames: Floats) -> Floats:
        emphasised = frames[:, 1:] - self.pre_emphasis * frames[:, :-1]
        emphasised *= taper(self.window, self.window_length)
        return squared_magnitude(np.fft.rfft(emphasised, self.fft_length)) / self.fft_length


class MelBands(_Mel, frozen=True, tag="mel-bands"):
    """The log power in each band."""

    window: Literal["hamming"] = "hamming"
    fft_length: int = 256

    column_prefix: ClassVar[str] = "mel"
    offset_bins: ClassVar[int] = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.bins > _MAX_FILTERS:
            raise InputError(f"there may be at most {_MAX_FILTERS} mel bands, got {self.bins}")

    @property
    def triangles(self) -> Floats:
        """The (FFT bins × bands) weights."""
        return _triangles(self.rate, self.fft_length, self.bins)

    def hertz(self, bin_number: int) -> float:
        """The centre frequency of a 1-based bin."""
        return float(_corner_hertz(self.rate, self.bins)[bin_number])

    def highest_hertz(self, bin_number: int) -> float:
        """The upper corner of a band's triangle."""
        return min(self.hertz(bin_number + 1), self.rate / 2)

    def transform(self, frames: Floats) -> Floats:
        """The log power in each band of each frame."""
        return log_power(self._power(frames) @ self.triangles)

    def add_integer_steps(self, builder: StepBuilder) -> None:
        """Window, FFT, power, bands, logarithm and codes."""
        builder.add_window(self.window, taper(self.window, self.window_length), self.pre_emphasis)
        builder.add_bands(self.fft_length, self.triangles)
        builder.add_log_codes()

    def __str__(self) -> str:
        return f"{self.bins} log mel bands, {self._framing()}"


class Mfcc(_Mel, frozen=True, tag="mfcc"):
    """Bin 1 is the frame's log energy. The defaults are those of Chatterji's thesis."""

    bins: int = 15
    window: Literal["rectangular"] = "rectangular"
    filters: int = 26
    lifter: int = 22

    column_prefix: ClassVar[str] = "mfcc"

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.bins <= self.filters <= _MAX_FILTERS:
            raise InputError(
                f"{self.bins} coefficients need {self.bins} to {_MAX_FILTERS} filters, "
                f"got {self.filters}"
            )
        if self.lifter < 1:
            raise InputError(f"the lifter must be at least 1, got {self.lifter}")

    @property
    def gain_response(self) -> Floats:
        """Only the log energy moves with gain."""
        return np.eye(1, self.bins).ravel()

    @property
    def triangles(self) -> Floats:
        """The (FFT bins × filters) weights."""
        return _triangles(self.rate, self.fft_length, self.filters)

    @property
    def cosines(self) -> Floats:
        """The (filters × bins − 1) weights of the coefficients after the first."""
        return _liftered_cosines(self.filters, self.bins, self.lifter)

    def transform(self, frames: Floats) -> Floats:
        """The log energy and the coefficients of each frame."""
        power = self._power(frames)
        cepstra = log_power(power @ self.triangles) @ self.cosines
        return np.column_stack([log_power(power.sum(axis=1)), cepstra])

    def add_integer_steps(self, builder: StepBuilder) -> None:
        """Those of mel bands, with the whole power as a last band, and the cosine transform."""
        builder.add_window(self.window, taper(self.window, self.window_length), self.pre_emphasis)
        builder.add_bands(self.fft_length, self.triangles, with_total=True)
        weights = np.zeros((self.bins, self.filters + 1))
        weights[0, -1], weights[1:, :-1] = 1, self.cosines.T
        builder.add_cepstral_codes(weights)

    def __str__(self) -> str:
        return f"{self.bins} MFCCs from {self.filters} filters, {self._framing()}"


def _corner_hertz(rate: int, filters: int) -> Floats:
    mels = np.linspace(0, 2595 * np.log10(1 + rate / 2 / 700), filters + 2)
    corners: Floats = 700 * (10 ** (mels / 2595) - 1)
    return corners


@lru_cache(maxsize=4)
def _triangles(rate: int, fft_length: int, filters: int) -> Floats:
    """(FFT bins × filters) weights, whose corners are evenly spaced in mels and fall on bins."""
    corners = np.floor((fft_length + 1) * _corner_hertz(rate, filters) / rate)
    low, peak, high = corners[:-2], corners[1:-1], corners[2:]
    at = np.arange(fft_length // 2 + 1)[:, None]
    rising, falling = (
        (at - low) / np.maximum(peak - low, 1),
        (high - at) / np.maximum(high - peak, 1),
    )
    triangles: Floats = np.maximum(np.where(at < peak, rising, falling), 0)
    return triangles


@lru_cache(maxsize=4)
def _liftered_cosines(filters: int, bins: int, lifter: int) -> Floats:
    """(filters × bins − 1): the orthonormal DCT-II without its constant term."""
    order = np.arange(1, bins)
    angles = np.pi / filters * np.outer(np.arange(filters) + 0.5, order)
    lift = 1 + lifter / 2 * np.sin(np.pi * order / lifter)
    cosines: Floats = np.sqrt(2 / filters) * np.cos(angles) * lift
    return cosines
