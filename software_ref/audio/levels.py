"""Tell from a file's samples how to mix its channels into one, with full scale at ±1."""

import numpy as np

from software_ref.arrays import Floats
from software_ref.audio.decoding.decoder import AudioDecoder, Channels
from software_ref.errors import InputError

_INVERTED = -0.5  # a correlation below which two channels hold one sound with opposite signs
# Each full scale that floats are stored at, after the range of peaks that can mean no other.
# A float recorder may go 18 dB over, and a peak 48 dB under one scale is full on the next.
_SCALES = ((0, 8, 1), (2**7, 2**15, 2**15), (2**17, 2**23, 2**23), (2**25, 2**31, 2**31))


class Levels:
    """The peak of a file and the covariance of its channels, gathered a block at a time."""

    def __init__(self, decoder: AudioDecoder) -> None:
        self._decoder, count = decoder, decoder.channels
        self._peak, self._whole_numbers = 0.0, True
        self._count, self._sums, self._products = 0, np.zeros(count), np.zeros((count, count))

    def add(self, block: Channels) -> None:
        """Take in the next (samples × channels)."""
        if self._decoder.stores_floats and block.dtype.kind == "f":
            self._peak = max(self._peak, float(block.max()), float(-block.min()))
            self._whole_numbers = self._whole_numbers and np.array_equal(block, np.rint(block))
        if block.shape[1] == len(self._sums) > 1:
            values = np.ascontiguousarray(block.T, np.float64)
            self._count += len(block)
            self._sums += values.sum(axis=1)
            self._products += values @ values.T

    @property
    def inverted(self) -> tuple[int, ...]:
        """The channels, from 0, that would cancel the others. Of two, the first is kept."""
        covariance = self._products - np.outer(self._sums, self._sums) / max(self._count, 1)
        # A channel that is constant has only the rounding error of its offset left.
        spread = np.sqrt(np.maximum(covariance.diagonal(), 1e-12 * self._products.diagonal()))
        correlation = covariance / np.maximum(np.outer(spread, spread), 1e-300)
        signs = np.ones(len(spread))
        for channel in range(1, len(signs)):
            earlier = correlation[channel, :channel] * signs[:channel]
            signs[channel] = -1 if earlier[np.abs(earlier).argmax()] < _INVERTED else 1
        return tuple(np.flatnonzero(signs == (-1 if signs.sum() >= 0 else 1)).tolist())

    @property
    def full_scale(self) -> float:
        """What a float is at full scale: 1, or that of the integers that it was cast from."""
        if self._whole_numbers and 1 < self._peak <= 2**15:
            return 2**15
        for least, most, scale in _SCALES:
            if least <= self._peak <= most:
                return scale
        raise InputError(
            f"{self._decoder.path} holds floats that peak at {self._peak:g}, which is neither full "
            "scale at ±1 nor clearly that of 16-, 24- or 32-bit integers; divide its samples by "
            "their full scale and save it again"
        )


def mix(block: Channels, inverted: tuple[int, ...] = (), full_scale: float = 1.0) -> Floats:
    """The mean of (samples × channels), with the signs of `inverted` put right, within ±1."""
    mixed: Floats = block[:, 0].astype(np.float64)
    if 0 in inverted:
        mixed *= -1
    for channel in range(1, block.shape[1]):
        (np.subtract if channel in inverted else np.add)(mixed, block[:, channel], out=mixed)
    if block.dtype.kind == "i":
        full_scale = 2.0 ** (8 * block.itemsize - 1)
    mixed *= 1 / full_scale / block.shape[1]
    return mixed
