"""Draw the groups that are held out for testing."""

import numpy as np

from software_ref.arrays import Flags, Names

TEST_SHARE = 0.25


def held_out_count(count: int) -> int:
    """How many of `count` groups are for testing."""
    return int(count * TEST_SHARE + 0.5)


def drawn_split(labels: Names, speakers: Names, seed: int) -> Flags:
    """Hold out a quarter of the speakers, whatever the order of the rows.

    Speakers are dealt separately by their rarest class, so that each class keeps training rows.
    """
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
