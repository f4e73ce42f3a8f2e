"""The stream of samples, and how real constants become integers."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from software_ref.arrays import Integers
from software_ref.step import Format

WORD_LOW, WORD_HIGH = -(2**15), 2**15 - 1


PCM = Format(WORD_LOW, WORD_HIGH)


def to_pcm(sound: ArrayLike) -> NDArray[np.int16]:
    """Sound with full scale at ±1 as 16-bit samples: rounded, halves to even, and clipped.

    >>> to_pcm([-1.0, 0.25, 1.0]).tolist()
    [-32768, 8192, 32767]
    """
    scaled = np.rint(np.asarray(sound, np.float64) * -WORD_LOW)
    return np.asarray(np.clip(scaled, WORD_LOW, WORD_HIGH), np.int16)


def constants(values: ArrayLike) -> Integers:
    """Rounded in two steps, so that the last digit of a machine's cosine cannot break a tie."""
    return np.rint(np.round(np.asarray(values, np.float64), 4)).astype(np.int64)


def rounded(values: Integers, bits: int | Integers) -> Integers:
    """Drop `bits` low bits, with halves going up."""
    return (values + (1 << bits >> 1)) >> bits


def bits_needed(values: Integers) -> Integers:
    """For each row, the bits beside the sign that hold all its values."""
    magnitudes = np.bitwise_or.reduce(values ^ (values >> 63), axis=1)
    return np.asarray(np.frexp(magnitudes)[1], np.int64)
