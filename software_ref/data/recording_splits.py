"""Split recordings into training and test: as stated, or by the widest grouping that allows it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

import numpy as np

from software_ref.arrays import Integers, Names
from software_ref.audio.segments import Segment
from software_ref.data import splits
from software_ref.data.file_names import sources_in_names
from software_ref.data.utterances import Entry, Utterance, Utterances
from software_ref.errors import InputError

_SHORTEST_CUT = 2.0  # seconds; a shorter segment is one event, and stays whole


def split_recordings(entries: list[Entry], items: list[Utterance], seed: int) -> Utterances:
    """`items` are the opened `entries`, with an empty speaker where none is stated."""
    names = [entry.name for entry in entries]
    classes = [item.segments[0].label if item.is_clip else "" for item in items]
    sources = sources_in_names(names, classes)
    spelt = [item.speaker or source for item, source in zip(items, sources, strict=True)]
    speakers = splits.one_spelling(np.array(spelt)).tolist()
    originals = _originals(items)
    unstated = [entry.audio for entry in entries if entry.is_test is None]
    if not unstated:
        return _as_stated(_with(items, speakers, [e.is_test for e in entries]), originals)
    if len(unstated) < len(entries):
        raise InputError(
            f"{unstated[0]} is in neither a train nor a test folder, as other recordings are; "
            "move it into one"
        )

    given = {
        "fold": [entry.fold or "" for entry in entries if entry.fold],
        "speaker": speakers if any(item.speaker for item in items) else [],
        "name": sources if len(set(sources)) < len(names) else [],
        "recording": names,
    }
    owners = np.repeat(np.arange(len(items)), [len(item.segments) for item in items])
    labels = np.array([segment.label for item in items for segment in item.segments])
    copies = int(np.sum(originals != np.arange(len(items))))
    # A copy goes wherever its original does, unless there is nothing else to test on.
    for follows, note in (
        (originals, f"Copies of recordings ({copies}) stay with their originals."),
        (np.arange(len(items)), _ALL_COPIES),
    ):
        groups = {unit: np.array(each)[follows] for unit, each in given.items() if each}
        rows = {unit: each[owners] for unit, each in groups.items()}
        if draw := splits.draw_by_widest(labels, rows, seed):
            chosen: Names = groups[draw.unit]
            is_test = np.isin(chosen, draw.groups[draw.is_test])
            named = speakers if draw.unit == "fold" and given["speaker"] else chosen.tolist()
            notes = (*draw.notes, *([note] if copies else []))
            notes += splits.overlap_notes(np.array(named), is_test)
            return Utterances(_with(items, named, is_test.tolist()), seed, draw.unit, notes)
    named = [item.speaker or name for item, name in zip(items, names, strict=True)]
    return _cut_in_time(_with(items, named, [False] * len(items)), seed)


_ALL_COPIES = "The test recordings are copies of training ones, so their scores mean nothing."


def _with(
    items: list[Utterance], speakers: Sequence[str], is_test: Sequence[bool | None]
) -> list[Utterance]:
    rows = zip(items, speakers, is_test, strict=True)
    return [replace(item, speaker=speaker, is_test=bool(side)) for item, speaker, side in rows]


def _originals(items: list[Utterance]) -> Integers:
    """For each recording, the first that has the same sound and labels. Few are read whole."""
    keys: list[Callable[[Utterance], Hashable]] = [
        lambda item: (item.recording.rate, item.recording.samples, tuple(item.segments)),
        lambda item: item.recording.digest(excerpt=True),
        lambda item: item.recording.digest(),
    ]
    alike = [list(range(len(items)))]
    for key in keys:
        finer = defaultdict(list)
        for number, group in enumerate(alike):
            for index in group:
                finer[number, key(items[index])].append(index)
        alike = [group for group in finer.values() if len(group) > 1]
    originals = np.arange(len(items))
    for group in alike:
        originals[group] = group[0]
    return originals


def _as_stated(items: list[Utterance], originals: Integers) -> Utterances:
    """A test recording that training also has is no test, and joins its copy."""
    stated = np.array([item.is_test for item in items])
    leaked = stated & np.isin(originals, originals[~stated])
    speakers = [item.speaker for item in items]
    notes = splits.overlap_notes(np.array(speakers), stated)
    if not leaked.any():
        return Utterances(items, None, notes=notes)
    if np.array_equal(leaked, stated):
        return Utterances(items, None, notes=(*notes, _ALL_COPIES))
    note = (
        f"{leaked.sum()} test recordings, such as {items[leaked.argmax()].recording.path}, are "
        "copies of training ones, and count as training."
    )
    return Utterances(
        _with(items, speakers, (stated & ~leaked).tolist()), None, notes=(*notes, note)
    )


def _cut_in_time(items: list[Utterance], seed: int) -> Utterances:
    """Hold out the last quarter of each class's segments, or of its only one."""
    cut = []
    for item in items:
        counts, seen = Counter(segment.label for segment in item.segments), Counter[str]()
        early: list[Segment] = []
        late: list[Segment] = []
        for segment in item.segments:
            start, end, label = segment
            seen[label] += 1
            if counts[label] == 1 and end - start >= _SHORTEST_CUT:
                at = end - (end - start) * splits.TEST_SHARE
                early.append(Segment(start, at, label))
                late.append(Segment(at, end, label))
            else:
                kept = counts[label] - splits.held_out_count(counts[label])
                (early if seen[label] <= kept else late).append(segment)
        cut.append(replace(item, segments=early, is_clip=item.is_clip and not late))
        if late:
            cut.append(replace(item, segments=late, is_test=True, is_clip=False))
    note = (
        "The data states no split, and has too few recordings to hold one out; the last quarter "
        "of each class, in time, is for testing. Another recording may score lower."
    )
    if len(cut) == len(items):
        note = "The data has too few recordings to hold any out for testing."
    return Utterances(cut, seed, "time", (note,))
