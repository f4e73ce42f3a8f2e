"""Which frames of a clip its label is about: the sound, and not the silence around it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np
from msgspec.structs import replace

from software_ref.arrays import Flags, Floats
from software_ref.audio.features import stream_features
from software_ref.audio.recording import Recording
from software_ref.coding import DECIBEL
from software_ref.front_end import AudioFrontEnd

_STEADY = 10 * DECIBEL  # a clip with less between its background and its peak is all sound
_DEPTH = 30 * DECIBEL  # below the peak
_RISE = 0.2  # of the way from the background to the peak
_DITHER = 2**-14  # the RMS of the faintest noise that is sound: two steps of 16 bits, or −84 dBFS
_OFFSET = 2**-8  # of full scale; a front end that keeps DC is trusted with less
_STRETCH = 2048  # frames that are judged together, so that memory does not grow with the clip


def audible(spectra: Floats, front_end: AudioFrontEnd) -> Flags:
    """The frames that stand out from the clip's background; all of them if its level is steady.

    A clip of nothing but digital silence or dither has none.
    """
    keep, has_sound = _judge(spectra, front_end)
    return keep & has_sound


def audible_flags(batches: Iterable[Floats], front_end: AudioFrontEnd) -> Flags:
    """Whether each frame in one clip's batches of spectra is audible."""
    return np.concatenate([audible(each, front_end) for each in _stretches(batches, front_end)])


def audible_in(
    recording: Recording,
    front_end: AudioFrontEnd,
    starts: Sequence[int] | None = None,
    highest_bin: int | None = None,
) -> Flags:
    """Whether each frame that `stream_features` gives is audible. A DC offset never is."""
    judge = _judging_front_end(recording, front_end)
    return audible_flags(stream_features(recording, judge, starts, highest_bin=highest_bin), judge)


def audible_frames(
    recording: Recording,
    front_end: AudioFrontEnd,
    starts: Sequence[int] | None = None,
    highest_bin: int | None = None,
) -> Iterator[Floats]:
    """The batches of `stream_features`, with only the audible frames. A batch may be empty."""
    batches = stream_features(recording, front_end, starts, highest_bin=highest_bin)
    if _judging_front_end(recording, front_end) == front_end:
        yield from without_silence(batches, front_end)
        return
    keep = audible_in(recording, front_end, starts, highest_bin)
    for batch in batches:
        yield batch[keep[: len(batch)]]
        keep = keep[len(batch) :]


def without_silence(batches: Iterable[Floats], front_end: AudioFrontEnd) -> Iterator[Floats]:
    """The audible frames in one clip's batches of spectra. A batch may be empty."""
    return (stretch[audible(stretch, front_end)] for stretch in _stretches(batches, front_end))


def frames_of_version_1(
    recording: Recording,
    front_end: AudioFrontEnd,
    starts: Sequence[int] | None = None,
    highest_bin: int | None = None,
) -> Iterator[Floats]:
    """The frames that a model file of version 1 counted: silence and offsets passed for sound."""
    batches = stream_features(recording, front_end, starts, highest_bin=highest_bin)
    return (each[_judge(each, front_end)[0]] for each in _stretches(batches, front_end))


def _judge(spectra: Floats, front_end: AudioFrontEnd) -> tuple[Flags, bool]:
    """The frames that stand out, and whether any is louder than dither."""
    heard = spectra[:, front_end.gain_response > 0]
    tops = heard.max(axis=1)
    powers = np.exp(heard - tops[:, None])  # over each frame's strongest
    levels = tops + np.log(powers.sum(axis=1))
    background, peak = np.sort(levels)[[len(levels) // 10, -1]]
    least = max(peak - _DEPTH, background + _RISE * (peak - background))
    keep: Flags = levels >= (least if peak - background > _STEADY else peak - _DEPTH)
    weights, dither = _dither_level(front_end)
    return keep, bool((tops + np.log(powers @ weights)).max() > dither)


def _judging_front_end(recording: Recording, front_end: AudioFrontEnd) -> AudioFrontEnd:
    """The front end, unless it would take the recording's DC offset for sound."""
    if front_end.remove_dc:
        return front_end
    start = next(recording.blocks(recording.rate, keep_offset=True))
    return replace(front_end, remove_dc=bool(abs(start.mean()) > min(_OFFSET, start.std())))


@lru_cache(maxsize=4)
def _dither_level(front_end: AudioFrontEnd) -> tuple[Floats, float]:
    """Weights by which white noise counts alike in every bin, and the faintest sound's log sum."""
    apart = front_end.with_hop(front_end.window_length)
    noise = np.random.default_rng(0).normal(0, _DITHER, 128 * apart.hop)
    faint, silent = (
        np.exp(apart.features(sound)[:, front_end.gain_response > 0]).mean(axis=0)
        for sound in (noise, 0 * noise)
    )
    # A mel band may be too narrow to hold a bin, and then never leaves the floor.
    weights = 1 / np.where(faint > silent, faint - silent, np.inf)
    return weights, float(np.log(faint @ weights))


def _stretches(batches: Iterable[Floats], front_end: AudioFrontEnd) -> Iterator[Floats]:
    held = np.empty((0, front_end.bins))
    for batch in batches:
        held = np.concatenate([held, batch])
        while len(held) >= 2 * _STRETCH:  # so that the last stretch is never a short one
            yield held[:_STRETCH]
            held = held[_STRETCH:]
    yield held
