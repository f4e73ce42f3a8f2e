"""Data as runs of a bench: samples for a core that takes PCM, and codes for any other."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from gen.stimulus import Stimulus
from gen.verilog import Core
from gen.verilog.playback import Playback, frame_playbacks
from software_ref.audio.features import stream_features
from software_ref.audio.recording import Recording
from software_ref.data import Dataset
from software_ref.data.dataset import Split, in_split
from software_ref.errors import InputError, option
from software_ref.integer_front_end import to_pcm

BenchData: TypeAlias = Dataset | Sequence[Recording]

RUN_FRAMES = 1500  # a longer recording is cut into several runs, to bound the memory


class Playlist(NamedTuple):
    """What is to be played. It is made anew for each pass, as a corpus may not fit in memory."""

    playbacks: Callable[[], Iterator[Playback]]
    frames: int
    available: int  # the frames that there were to choose from
    recordings: int = 0

    @classmethod
    def of(cls, playbacks: Sequence[Playback], frames: int) -> "Playlist":
        """Runs that are already made, and hold `frames` frames."""
        return cls(lambda: iter(playbacks), frames, frames)


def playlist_for(core: Core, data: BenchData, split: Split, most: int | None) -> Playlist:
    """The frames of a split of `data`; or at `most` so many, drawn from all over it."""
    if not isinstance(data, Dataset):
        return _of_recordings(core, data, most)
    if core.takes == "pcm" and not data.has_sound:
        raise InputError(
            "the data is not audio, and this core is checked on sound; give it labelled audio or "
            f"one recording, or check the core that has {option('takes', 'codes')}"
        )
    data = data if split == "all" else data.split_for(core.model)
    if data.has_sound and (core.takes == "pcm" or core.model.has_context):
        # A recording that is split in time is two utterances.
        recordings = dict.fromkeys(own.recording for own in data.recordings(split))
        return _of_recordings(core, list(recordings), most)
    spectra = data.spectra_for(core.model)
    rows = np.flatnonzero(in_split(spectra.is_test, split))
    available = len(rows)
    if most is not None and most < available:
        rows = rows[:most] if core.model.has_context else _of_each_class(rows, spectra.labels, most)

    def playbacks() -> Iterator[Playback]:
        for part in np.split(rows, range(RUN_FRAMES, len(rows), RUN_FRAMES)):
            names = [f"frame {row + 1}" for row in part.tolist()]
            codes = core.model.encode(spectra.values[part]) if names else part
            yield from frame_playbacks("frames of the data", Stimulus(names, codes))

    return Playlist(playbacks, len(rows), available)


def _of_each_class(rows: np.ndarray, labels: np.ndarray, count: int) -> np.ndarray:
    """`count` of the rows, in order, for which the labels take turns."""
    rows = np.random.default_rng(0).permutation(rows)
    own, turns = labels[rows], np.empty(len(rows), np.int64)
    for label in np.unique(own):
        turns[own == label] = np.arange(np.sum(own == label))
    return np.sort(rows[np.argsort(turns, kind="stable")[:count]])


def _of_recordings(core: Core, recordings: Sequence[Recording], most: int | None) -> Playlist:
    counts = []
    for recording in recordings:
        front_end = core.model.audio_front_end(recording.path)
        counts.append(len(front_end.frame_starts(recording.samples_at(front_end.rate))))
    available = sum(counts)
    left = available if most is None else most
    for number in np.random.default_rng(0).permutation(len(counts)):  # they come sorted by class
        counts[number] = min(counts[number], left)
        left -= counts[number]
    chosen = [(own, count) for own, count in zip(recordings, counts, strict=True) if count]

    def playbacks() -> Iterator[Playback]:
        for recording, count in chosen:
            yield from _recorded(core, recording, count)

    return Playlist(playbacks, sum(counts), available, len(chosen))


def _recorded(core: Core, recording: Recording, count: int) -> Iterator[Playback]:
    """Runs that hold each of the recording's first `count` frames once."""
    front_end, name = core.model.audio_front_end(recording.path), str(recording.path)
    blocks: Iterator[np.ndarray]
    if core.front_end:
        hop, window = front_end.hop, front_end.window_length
        blocks = map(to_pcm, recording.blocks_for(front_end))
    else:
        hop, window = 1, 1
        spectra = stream_features(recording, front_end, highest_bin=max(core.model.bins_read))
        blocks = map(core.model.encode, spectra)
    held = next(blocks)
    for first in range(0, count, RUN_FRAMES):
        frames = min(count - first, RUN_FRAMES)
        length, parts = (frames - 1) * hop + window, [held]
        needed = max(length, frames * hop) - len(held)
        while needed > 0 and (block := next(blocks, None)) is not None:
            parts.append(block)
            needed -= len(block)
        held = np.concatenate(parts)
        yield Playback(f"{name}, from frame {first + 1}" if first else name, held[:length])
        held = held[frames * hop :]
