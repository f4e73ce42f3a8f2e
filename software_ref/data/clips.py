"""Which frames of a clip its label is about: the sound, and not the silence around it."""

from collections.abc import Iterable, Iterator

import numpy as np

from software_ref.arrays import Flags, Floats
from software_ref.coding import DECIBEL
from software_ref.front_end import AudioFrontEnd

_STEADY = 10 * DECIBEL  # a clip with less between its background and its peak is all sound
_DEPTH = 30 * DECIBEL  # below the peak
_RISE = 0.2  # of the way from the background to the peak
_STRETCH = 2048  # frames that are judged together, so that memory does not grow with the clip


def audible(spectra: Floats, front_end: AudioFrontEnd) -> Flags:
    """The frames that stand out from the clip's background; all of them if its level is steady."""
    heard = spectra[:, front_end.gain_response > 0]
    tops = heard.max(axis=1)
    levels = tops + np.log(np.exp(heard - tops[:, None]).sum(axis=1))
    background, peak = np.sort(levels)[[len(levels) // 10, -1]]
    least = max(peak - _DEPTH, background + _RISE * (peak - background))
    keep: Flags = levels >= (least if peak - background > _STEADY else peak - _DEPTH)
    return keep


def without_silence(batches: Iterable[Floats], front_end: AudioFrontEnd) -> Iterator[Floats]:
    return (stretch[audible(stretch, front_end)] for stretch in _stretches(batches, front_end))


def audible_flags(batches: Iterable[Floats], front_end: AudioFrontEnd) -> Flags:
    """For each frame, whether `without_silence` keeps it."""
    return np.concatenate([audible(each, front_end) for each in _stretches(batches, front_end)])


def _stretches(batches: Iterable[Floats], front_end: AudioFrontEnd) -> Iterator[Floats]:
    held = np.empty((0, front_end.bins))
    for batch in batches:
        held = np.concatenate([held, batch])
        while len(held) >= 2 * _STRETCH:  # so that the last stretch is never a short one
            yield held[:_STRETCH]
            held = held[_STRETCH:]
    yield held
