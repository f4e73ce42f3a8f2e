"""Cut labelled frames from recordings."""

from collections.abc import Callable, Sequence

import numpy as np

from software_ref.audio.features import stream_features
from software_ref.audio.segments import Segment
from software_ref.data.audio_folder import Utterance, Utterances
from software_ref.data.spectra import Spectra, resolve_classes
from software_ref.errors import InputError
from software_ref.front_end import AudioFrontEnd
from software_ref.scores import NO_CLIP

MAX_FEATURE_BYTES = 8 * 2**30


def labelled_frames(
    utterances: Utterances,
    front_end: AudioFrontEnd,
    *,
    classes: Sequence[str] | None = None,
    centres: bool = False,
    highest_bin: int | None = None,
    progress: Callable[[float], None] = lambda done: None,
) -> Spectra:
    """As many whole frames as fit in each segment, and at least one, centred on it.

    `centres` takes one frame from each segment however long it is, as `esl` did.
    """
    items = utterances.items
    present = sorted({segment.label for item in items for segment in item.segments})
    wanted = set(resolve_classes(present, classes))
    plans = []
    for item in items:
        item.recording.check_fits(front_end, highest_bin)
        segments = (segment for segment in item.segments if segment.label in wanted)
        plans.append([(_starts(item, each, front_end, centres), each.label) for each in segments])
    counts = [sum(len(starts) for starts, _ in plan) for plan in plans]
    if (size := 8 * sum(counts) * front_end.bins) > MAX_FEATURE_BYTES:
        raise InputError(
            f"{sum(counts)} frames would take {size / 2**30:.0f} GB, over the limit of "
            f"{MAX_FEATURE_BYTES // 2**30} GB; use a longer --hop, --centres or fewer --classes"
        )

    values, done = np.empty((sum(counts), front_end.bins)), 0
    labels: list[str] = []
    for item, plan in zip(items, plans, strict=True):
        frames = sorted((start, label) for starts, label in plan for start in starts)
        labels += [label for _, label in frames]
        starts = [start for start, _ in frames]
        if not starts:
            continue
        for batch in stream_features(item.recording, front_end, starts, highest_bin=highest_bin):
            values[done : done + len(batch)] = batch
            done += len(batch)
            progress(done / len(values))
    assert done == len(values), "every start lies a whole frame before the end"
    speakers = np.repeat([item.speaker for item in items], counts)
    is_test = np.repeat([item.is_test for item in items], counts)
    names = np.array(labels, dtype=str)
    indices = [index if item.is_clip else NO_CLIP for index, item in enumerate(items)]
    clips = np.repeat(indices, counts) if any(item.is_clip for item in items) else None
    return Spectra(values, names, speakers, is_test, front_end, utterances.split_seed, clips)


def _starts(item: Utterance, segment: Segment, front_end: AudioFrontEnd, centre: bool) -> range:
    samples = item.recording.samples_at(front_end.rate)
    start, end = (min(round(time * front_end.rate), samples) for time in segment[:2])
    spare = end - start - front_end.window_length
    hops = 0 if centre else max(spare, 0) // front_end.hop
    first = start + (spare - hops * front_end.hop - 1) // 2  # rounded as in `esl`
    first = min(max(first, start if spare >= 0 else 0), samples - front_end.window_length)
    return range(first, first + hops * front_end.hop + 1, front_end.hop)
