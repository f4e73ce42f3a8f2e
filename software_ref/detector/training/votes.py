"""Make a detector of a network or of conceptors, by counting their votes in hardware."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile
from msgspec import structs

from software_ref.audio.features import pcm_blocks
from software_ref.audio.recording import Recording
from software_ref.audio.segments import Segment
from software_ref.data.background import NOISE_CLASS, background_recordings
from software_ref.data.clips import audible_in
from software_ref.data.dataset import Dataset
from software_ref.data.recordings import Recordings
from software_ref.data.utterance import Utterance
from software_ref.detector.layers import LARGEST_VALUE
from software_ref.detector.model import Detector, DetectorTraining, FrameVotes, Voter
from software_ref.detector.tally import Tally
from software_ref.detector.training.threshold import (
    DEFAULT_FALSE_ALARMS,
    check_false_alarms,
    for_false_alarms,
)
from software_ref.detector.trigger import MAX_WAIT, NONE_SCORE, Trigger
from software_ref.front_end import AudioFrontEnd
from software_ref.outputs.temporary import scratch_folder

NONE_CLASS = "(none)"
_QUIET_DECIBELS = (-np.inf, -80, -70, -60, -50)  # of the hiss that is taught as none
_WINNING_SHARE = 0.4  # of a sound's frames, whose votes bring a count to even odds
_HELD_OUT = 4  # one background recording in so many


def train_by_votes(
    data: Dataset,
    classes: Sequence[str],
    train_voter: Callable[[Dataset, list[str]], Voter],
    front_end: AudioFrontEnd,
    background: Iterable[str | Path] | str | Path = (),
    false_alarms: float = DEFAULT_FALSE_ALARMS,
    seed: int = 0,
) -> Detector:
    """`train_voter(data, classes)` is given one more class, for silence and all other sound.

    `train_detector` explains the rest.
    """
    check_false_alarms(false_alarms)
    names = [name for name in classes if name != NOISE_CLASS]
    others = background_recordings(background)
    held_out = others[_HELD_OUT - 1 :: _HELD_OUT]
    items = [_timed(each, names, front_end) for each in data.recordings("train")]
    with scratch_folder() as folder:
        quiet = [_hiss(folder, front_end.rate, decibels) for decibels in _QUIET_DECIBELS]
        items += [_of_no_class(each) for each in (*others, *quiet) if each not in held_out]
        voter = train_voter(Recordings(items, front_end), [*names, NONE_CLASS])
        lengths = [b - a for each in items for a, b, label in each.segments if label in names]
        frames = float(np.median(lengths)) * front_end.rate / front_end.hop
        rise = int(np.clip(round(NONE_SCORE / (_WINNING_SHARE * frames)), 1, LARGEST_VALUE))
        scorer = FrameVotes(
            structs.replace(voter, heard=None), Tally(len(names), rise, -(-rise // 2))
        )
        wait = int(np.clip(frames / 3, 1, MAX_WAIT))
        lowest = Trigger(len(names), NONE_SCORE, wait, wait)
        knows_none = bool(others) or len(names) < len(data.classes)
        model = Detector(tuple(names), front_end, voter.coding, scorer, lowest, knows_none)
        trials = held_out or quiet
        scores = [batch for each in trials for batch in model.scores(pcm_blocks(each, front_end))]
    hours = sum(each.seconds for each in trials) / 3600
    trigger, rate = for_false_alarms(lowest, np.concatenate(scores), hours, hours, false_alarms)
    seconds = round(sum(each.seconds for each in others), 1)
    found = DetectorTraining(len(lengths), seconds, rate, seed, data.split_seed or 0)
    model = structs.replace(model, trigger=trigger, training=found)
    return data.recorded_in(model, [each.digest() for each in others])


def _timed(item: Utterance, classes: Sequence[str], front_end: AudioFrontEnd) -> Utterance:
    """With other classes as none, and likewise the silence around a clip's sound."""
    segments = [s if s.label in classes else s._replace(label=NONE_CLASS) for s in item.segments]
    if not item.is_clip or segments[0].label == NONE_CLASS:
        return replace(item, segments=segments)
    audible = np.flatnonzero(audible_in(item.recording.padded_for(front_end), front_end))
    if not len(audible):
        return replace(item, segments=[segments[0]._replace(label=NONE_CLASS)])
    start, end = audible[[0, -1]] * front_end.hop + [0, front_end.window_length]
    start, end, length = start / front_end.rate, end / front_end.rate, item.recording.seconds
    parts = (
        (0, start, NONE_CLASS),
        (start, min(end, length), segments[0].label),
        (end, length, NONE_CLASS),
    )
    timed = [Segment(*part) for part in parts if part[1] > part[0]]
    return replace(item, segments=timed, is_clip=False) if len(timed) > 1 else item


def _of_no_class(recording: Recording) -> Utterance:
    return Utterance(
        recording, [Segment(0, recording.seconds, NONE_CLASS)], recording.path.name, False, None
    )


def _hiss(folder: Path, rate: int, decibels: float) -> Recording:
    noise = np.random.default_rng(0).normal(0, 10 ** (decibels / 20), 2 * rate)
    soundfile.write(path := folder / f"hiss{decibels}.wav", noise, rate)
    return Recording.open(path)
