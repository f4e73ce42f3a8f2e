"""Which rows are for testing: as the data states, or drawn by speaker."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from software_ref.arrays import Flags, Names
from software_ref.data.spectra import listed
from software_ref.errors import InputError

TEST_SHARE = 0.25
IS_TEST = {"train": False, "training": False, "test": True, "testing": True}
VALIDATION = ("val", "valid", "validation", "dev")
_PREFIX = re.compile(r"(train|test)(?:[^a-z]|$)", re.IGNORECASE)
_UNITS = {
    "fold": "folds",
    "speaker": "speakers",
    "name": "speakers or sources, as the files' names give them,",
    "recording": "recordings",
}


class Draw(NamedTuple):
    unit: str  # what was held out whole
    groups: Names  # each row's
    is_test: Flags
    notes: tuple[str, ...]


def sides(words: Collection[str]) -> dict[str, bool]:
    """Whether each word means testing. Validation data trains, unless there is no other test."""
    lower = {word.lower() for word in words}
    if unknown := lower - {*IS_TEST, *VALIDATION}:
        raise InputError(
            f"the split column holds {min(unknown)!r}; use train, validation or test, or call the "
            "column `fold` to have some of its values held out"
        )
    untested = not any(map(IS_TEST.get, lower))
    return {word: IS_TEST.get(word.lower(), untested) for word in words}


def stated_split(split: Names | None, speakers: Names | None) -> Flags | None:
    """The split in a `split` column or in prefixes such as `train.`, if there is either."""
    if split is not None:
        is_test = sides(set(split.tolist()))
        return np.array([is_test[word] for word in split.tolist()])
    if speakers is None:
        return None
    prefixes = [_PREFIX.match(speaker) for speaker in speakers.tolist()]
    if not any(prefixes):
        return None
    if None in prefixes:
        raise InputError(
            f"some speakers start with train or test but {str(speakers[prefixes.index(None)])!r} "
            "does not; give every speaker a prefix, or add a split column"
        )
    return np.array([IS_TEST[prefix[1].lower()] for prefix in prefixes if prefix])


def one_spelling(speakers: Names) -> Names:
    """Ann and ann are one speaker."""
    names, index = np.unique(speakers, return_inverse=True)
    first: dict[str, str] = {}
    return np.array([first.setdefault(name.casefold(), name) for name in names.tolist()])[index]


def overlap_notes(speakers: Names, is_test: Flags) -> tuple[str, ...]:
    both = np.intersect1d(speakers[is_test], speakers[~is_test]).tolist()
    note = (
        f"The data's own split has {len(both)} speakers or sources on both sides "
        f"({listed(both, 8)}), so new ones may score lower."
    )
    return (note,) if both else ()


def draw_by_widest(labels: Names, groupings: Mapping[str, Names], seed: int) -> Draw | None:
    """Draw by the first grouping that leaves anything to test, from fold down to recording."""
    check_seed(seed)
    classes = set(labels.tolist())
    for unit, groups in groupings.items():
        is_test = drawn_split(labels, groups, seed)
        untested = sorted(classes - set(labels[is_test].tolist()))
        # What names seem to say is believed only if it serves most classes.
        if not is_test.any() or (unit == "name" and 2 * len(untested) > len(classes)):
            continue
        held_out = np.unique(groups[is_test]).tolist()
        notes = [
            f"The data states no split; seed {seed} held out {len(held_out)} of "
            f"{len(set(groups.tolist()))} {_UNITS[unit]} for testing ({listed(held_out, 8)})."
        ]
        if unit == "recording":
            notes.append("If several are of one speaker or session, scores will run high.")
        if untested:
            notes.append(f"That leaves nothing to test of {listed(untested, 8)}.")
        return Draw(unit, groups, is_test, tuple(notes))
    return None


def held_out_count(count: int) -> int:
    return int(count * TEST_SHARE + 0.5)


def check_seed(seed: int) -> None:
    if seed < 0:
        raise InputError(f"the seed must not be negative, got {seed}")


def drawn_split(labels: Names, speakers: Names, seed: int) -> Flags:
    """Hold out a quarter of the speakers, whatever the order of the rows.

    Speakers are dealt separately by their rarest class, so that each class keeps training rows.
    """
    check_seed(seed)
    names, speaker = np.unique(speakers, return_inverse=True)
    _, label, counts = np.unique(labels, return_inverse=True, return_counts=True)
    rarity = np.argsort(np.argsort(counts, kind="stable"))
    rarest = np.full(len(names), len(counts))
    np.minimum.at(rarest, speaker, rarity[label])
    held_out = np.zeros(len(names), bool)
    random = np.random.default_rng(seed)
    for group in np.unique(rarest):
        members = random.permutation(np.flatnonzero(rarest == group))
        held_out[members[: held_out_count(len(members))]] = True
    if not held_out.any():
        # No two share their rarest class: hold out one whose classes all have another speaker.
        pairs = np.unique(speaker * len(counts) + label)
        shared = np.bincount(pairs % len(counts))[pairs % len(counts)] > 1
        spare = np.setdiff1d(speaker, pairs[~shared] // len(counts))
        held_out[random.permutation(spare)[:1]] = True
    # A class that only shares speakers with rarer ones may have lost them all.
    for lost in np.setdiff1d(label, label[~held_out[speaker]]):
        if held_out[owners := speaker[label == lost]].all():
            held_out[owners.min()] = False
    return held_out[speaker]
