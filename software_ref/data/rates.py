"""Choose the rate at which to work on a set of recordings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from software_ref.data.utterance import Utterance
from software_ref.front_end.framed import DEFAULT_RATE, MAX_RATE

_RATES = [1000 << power for power in range(8)]  # whose 32 ms window is a power of two
_SAMPLED = 5  # segments of each class
_SECONDS = 3.0  # of each
_WINDOW = 256
_RUMBLE = 500.0  # hertz; wind and traffic below it may outweigh any call
_PROMINENCE = 10.0  # in power


def suitable_rate(utterances: Sequence[Utterance]) -> int:
    """16 kHz, or less if a recording has less, or more if a class is mostly heard above 8 kHz.

    Never above the lowest recording's rate: a model could tell recordings apart by the empty band.
    """
    lowest = min(MAX_RATE, *(item.recording.rate for item in utterances))
    usual = max(rate for rate in _RATES if rate <= min(lowest, DEFAULT_RATE))
    if usual == lowest:
        return usual
    peaks = defaultdict(list)
    for item, start, end, label in _examples(utterances):
        peaks[label].append(_high_peak(item, start, end, usual / 2))
    needed = 2.2 * max((float(np.median(each)) for each in peaks.values()), default=0)
    return min(lowest, next((rate for rate in _RATES if rate >= max(needed, usual)), lowest))


def _examples(utterances: Sequence[Utterance]) -> Iterator[tuple[Utterance, float, float, str]]:
    """A few training segments of each class, spread over the data."""
    by_class = defaultdict(list)
    for item in utterances:
        for segment in () if item.is_test else item.segments:
            by_class[segment.label].append((item, *segment))
    for examples in by_class.values():
        yield from examples[:: -(-len(examples) // _SAMPLED)]


def _high_peak(item: Utterance, start: float, end: float, edge: float) -> float:
    """The frequency of a peak above `edge` that stands well over all below it, or else 0."""
    recording = item.recording
    sound = recording.excerpt(
        round(start * recording.rate), int(min(end - start, _SECONDS) * recording.rate)
    )
    if len(sound) < _WINDOW:
        return 0.0
    frames = sliding_window_view(sound, _WINDOW)[:: _WINDOW // 2]
    frames = (frames - frames.mean(axis=1, keepdims=True)) * np.hanning(_WINDOW)
    power = np.mean(np.abs(np.fft.rfft(frames)) ** 2, axis=0)
    hertz = np.fft.rfftfreq(_WINDOW, 1 / recording.rate)
    below = power[(hertz > _RUMBLE) & (hertz <= edge)].max(initial=0)
    above = np.where(hertz > edge, power, 0)
    return float(hertz[above.argmax()]) if above.max() > _PROMINENCE * below else 0.0
