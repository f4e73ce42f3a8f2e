"""Data as runs of a bench: samples for a core that takes PCM, and codes for any other."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from gen.stimulus import Stimulus
from gen.verilog import Core
from gen.verilog.playback import Playback, frame_playbacks
from hwsim import programs
from software_ref.audio.features import stream_features
from software_ref.audio.recording import Recording
from software_ref.data import Dataset
from software_ref.data.dataset import Split, in_split
from software_ref.detector import Detector
from software_ref.detector.listening import sound_for
from software_ref.errors import InputError, option
from software_ref.integer_front_end import IntegerFrontEnd, to_pcm

BenchData: TypeAlias = Dataset | Sequence[Recording]

RUN_FRAMES = 1500  # a longer recording is cut into several runs, to bound the memory
_DETECTOR_CLOCKS = 80_000_000  # of a Dataset by default, if that covers the classes; about 15 s
_DETECTOR_FRAMES = 5000
_SEARCHED_FRAMES = 60_000  # in which each class's event is sought; it takes a few seconds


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
        return _of_recordings(core, list(recordings), most, _usual_frames(core))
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


def _usual_frames(core: Core) -> int:
    """Of a Dataset by default; 0 for all. Icarus has time only for one event of each class."""
    if not core.model.gives_events:
        return 0
    frames = min(_DETECTOR_CLOCKS // core.clocks, _DETECTOR_FRAMES)
    return max(frames * programs.VERILATOR.can_simulate, 1)


def _of_each_class(rows: np.ndarray, labels: np.ndarray, count: int) -> np.ndarray:
    """`count` of the rows, in order, for which the labels take turns."""
    rows = np.random.default_rng(0).permutation(rows)
    own, turns = labels[rows], np.empty(len(rows), np.int64)
    for label in np.unique(own):
        turns[own == label] = np.arange(np.sum(own == label))
    return np.sort(rows[np.argsort(turns, kind="stable")[:count]])


def _of_recordings(
    core: Core, recordings: Sequence[Recording], most: int | None, enough: int = 0
) -> Playlist:
    """With no `most`, it is all; or `enough` frames, and more if some class's event needs them."""
    counts = {}
    for number in np.random.default_rng(0).permutation(len(recordings)):  # they come by class
        recording = recordings[number]
        front_end = core.model.audio_front_end(recording.path)
        samples = recording.samples_at(front_end.rate) + core.settling_frames * front_end.hop
        counts[number] = len(front_end.frame_starts(samples))
    available = sum(counts.values())
    left, wanted = most or enough or available, dict.fromkeys(counts, 0)
    needed = _with_each_event(core, recordings, counts) if left < available else {}
    left = most or max(left, sum(needed.values()))
    for number, count in (*needed.items(), *counts.items()):
        more = min(count - wanted[number], left)
        wanted[number], left = wanted[number] + more, left - more
    chosen = [(recordings[number], count) for number, count in sorted(wanted.items()) if count]

    def playbacks() -> Iterator[Playback]:
        for recording, count in chosen:
            yield from _recorded(core, recording, count)

    return Playlist(playbacks, sum(wanted.values()), available, len(chosen))


def _with_each_event(
    core: Core, recordings: Sequence[Recording], counts: dict[int, int]
) -> dict[int, int]:
    """The frames to play of some of the recordings, by number, to have an event of each class."""
    needed: dict[int, int] = {}
    unseen, searched = set(range(len(core.model.classes) * core.model.gives_events)), 0
    for number, count in counts.items():
        if not unseen or searched > _SEARCHED_FRAMES:
            break
        run = next(_recorded(core, recordings[number], count))
        streams, frames = core.expected(run.given), core.count_frames(run)
        fired, searched = streams["ticks"].values.ravel(), searched + frames
        for tick, index in zip(np.flatnonzero(fired), streams["events"].values[:, 0], strict=True):
            if index in unseen:
                unseen.remove(index)
                needed[number] = min(-(-frames // len(fired)) * (int(tick) + 1), frames)
    return needed


def _recorded(core: Core, recording: Recording, count: int) -> Iterator[Playback]:
    """Runs that hold each of the recording's first `count` frames once."""
    front_end, name = core.model.audio_front_end(recording.path), str(recording.path)
    model, hop, window = core.model, front_end.hop, front_end.window_length
    blocks: Iterator[np.ndarray]
    if isinstance(model, Detector):
        blocks = model.then_silence(to_pcm(own).astype(int) for own in sound_for(model, recording))
        if not core.front_end:
            hop, window, blocks = 1, 1, IntegerFrontEnd(front_end, model.coding).stream(blocks)
    elif core.front_end:
        blocks = map(to_pcm, recording.blocks_for(front_end))
    else:
        spectra = stream_features(recording, front_end, highest_bin=max(model.bins_read))
        hop, window, blocks = 1, 1, map(model.encode, spectra)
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
