"""Cut labelled frames from recordings."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from software_ref.arrays import Floats, Integers, Names
from software_ref.audio.features import stream_features
from software_ref.audio.recording import Recording
from software_ref.audio.segments import Segment
from software_ref.compute.progress import Progress
from software_ref.data.clips import audible_frames
from software_ref.data.spectra import check_frame_count
from software_ref.data.utterance import Utterance
from software_ref.errors import option
from software_ref.front_end import AudioFrontEnd


def labelled_frames(
    items: Sequence[Utterance],
    front_end: AudioFrontEnd,
    classes: Sequence[str],
    centres: bool,
    highest_bin: int | None,
    progress: Progress,
    read_clip: Callable[..., Iterator[Floats]] = audible_frames,
) -> tuple[Floats, Names, Integers]:
    """The frames of `classes`, with each one's label and its place in `items`.

    A segment gives as many whole frames as fit in it, and at least one, centred on it; with
    `centres`, only that one. A clip's silent frames are left out.
    """
    index = {name: at for at, name in enumerate(classes)}
    recordings = [u.recording.padded_for(front_end) if u.is_clip else u.recording for u in items]
    plans = []
    for item, recording in zip(items, recordings, strict=True):
        recording.check_fits(front_end, highest_bin)
        segments = (segment for segment in item.segments if segment.label in index)
        plans.append(
            [(_starts(recording, s, front_end, centres), index[s.label]) for s in segments]
        )
    most = sum(len(starts) for plan in plans for starts, _ in plan)
    check_frame_count(
        most,
        front_end.bins,
        f"use a longer {option('hop')}, {option('centres')} or fewer {option('classes')}",
    )

    values, labels = np.empty((most, front_end.bins)), np.empty(most, np.int64)
    owners, done, planned = np.empty(most, np.int64), 0, 0
    for number, (item, recording, plan) in enumerate(zip(items, recordings, plans, strict=True)):
        if not plan:
            continue
        starts = np.concatenate([np.arange(each.start, each.stop, each.step) for each, _ in plan])
        order, first = np.argsort(starts, kind="stable"), done
        read = read_clip if item.is_clip else stream_features
        for batch in read(recording, front_end, starts[order].tolist(), highest_bin=highest_bin):
            values[done : done + len(batch)] = batch
            done += len(batch)
            progress((planned + done - first) / most)
        own = np.repeat([label for _, label in plan], [len(each) for each, _ in plan])
        labels[first:done], owners[first:done] = own[order][: done - first], number
        planned += len(starts)
    return values[:done], np.array(classes, dtype=str)[labels[:done]], owners[:done]


def clip_frames(
    recording: Recording, front_end: AudioFrontEnd, highest_bin: int | None = None
) -> Iterator[Floats]:
    """Batches of the frames that `labelled_frames` would take from this clip."""
    recording = recording.padded_for(front_end)
    starts = _starts(recording, Segment(0, recording.seconds, ""), front_end, False)
    return audible_frames(recording, front_end, starts, highest_bin)


def _starts(
    recording: Recording, segment: Segment, front_end: AudioFrontEnd, centre: bool
) -> range:
    samples = recording.samples_at(front_end.rate)
    start, end = (min(round(time * front_end.rate), samples) for time in segment[:2])
    spare = end - start - front_end.window_length
    hops = 0 if centre else max(spare, 0) // front_end.hop
    first = start + (spare - hops * front_end.hop - 1) // 2  # rounded as in `esl`
    first = min(max(first, start if spare >= 0 else 0), samples - front_end.window_length)
    return range(first, first + hops * front_end.hop + 1, front_end.hop)
