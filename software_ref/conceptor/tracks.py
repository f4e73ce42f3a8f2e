"""Whole recordings as sequences of frames, with a label for each snippet of five frames."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from software_ref.arrays import Floats, Integers
from software_ref.audio.features import stream_features
from software_ref.audio.recording import Recording
from software_ref.compute.progress import Progress, no_progress
from software_ref.conceptor.model import SNIPPET_FRAMES, SNIPPET_MIDDLE
from software_ref.data.clips import audible_in
from software_ref.data.utterance import Utterance
from software_ref.front_end import AudioFrontEnd
from software_ref.scores import NO_CLIP

UNLABELLED = -1


@dataclass(frozen=True, eq=False)
class Track:
    """Snippet k is frames k to k + 4."""

    utterance: Utterance
    frames: Floats  # frames × bins
    labels: Integers  # each snippet's class; UNLABELLED unless it lies wholly inside a segment


def read_tracks(
    utterances: Sequence[Utterance],
    front_end: AudioFrontEnd,
    classes: Sequence[str],
    progress: Progress = no_progress,
) -> list[Track]:
    """Segments of other classes are left unlabelled."""
    tracks = []
    for each in utterances:
        frames = np.concatenate(list(stream_features(each.recording, front_end)))
        tracks.append(Track(each, frames, snippet_labels(each, front_end, classes)))
        progress(len(tracks) / len(utterances))
    return tracks


def playable(utterance: Utterance, front_end: AudioFrontEnd) -> Recording:
    """Its recording; a clip is padded to fill one frame."""
    return utterance.recording.padded_for(front_end) if utterance.is_clip else utterance.recording


def snippet_labels(
    utterance: Utterance, front_end: AudioFrontEnd, classes: Sequence[str]
) -> Integers:
    """The class of each snippet that lies wholly inside a segment, or UNLABELLED."""
    frames = len(front_end.frame_starts(utterance.recording.samples_at(front_end.rate)))
    labels = np.full(max(frames - SNIPPET_FRAMES + 1, 0), UNLABELLED)
    index = {name: number for number, name in enumerate(classes)}
    span = (SNIPPET_FRAMES - 1) * front_end.hop + front_end.window_length
    for segment in utterance.segments:
        start, end = (round(time * front_end.rate) for time in segment[:2])
        first, last = -(-start // front_end.hop), (end - span) // front_end.hop
        if segment.label in index and first <= last:
            labels[first : last + 1] = index[segment.label]
    return labels


def frame_labels(
    utterance: Utterance, front_end: AudioFrontEnd, classes: Sequence[str]
) -> Integers:
    """The class of each frame of its `playable` recording that is scored, or UNLABELLED."""
    recording = playable(utterance, front_end)
    if utterance.is_clip:
        heard = audible_in(recording, front_end)
        return np.where(heard, classes.index(utterance.segments[0].label), UNLABELLED)
    truth = np.full(len(front_end.frame_starts(recording.samples_at(front_end.rate))), UNLABELLED)
    snippets = snippet_labels(utterance, front_end, classes)
    truth[SNIPPET_MIDDLE:][: len(snippets)] = snippets
    return truth


def training_snippets(
    training: Sequence[Utterance], front_end: AudioFrontEnd, classes: Sequence[str]
) -> tuple[Integers, Integers]:
    """The class and the clip of each training snippet that has a label."""
    columns = [np.empty((2, 0), np.int64)]
    for number, each in enumerate(training):
        labels = snippet_labels(each, front_end, classes)
        clip = np.full(len(labels), number if each.is_clip else NO_CLIP)
        columns.append(np.array([labels, clip])[:, labels != UNLABELLED])
    labels, clips = np.concatenate(columns, axis=1)
    return labels, clips
