"""A few frames that test every class and decision of a network, for simulators that are slow."""

from typing import NamedTuple

import numpy as np

from gen.stimulus import random_frames, threshold_frames
from gen.thresholds import standing
from software_ref.arrays import Flags, Integers
from software_ref.errors import InputError, option
from software_ref.network import Network

_CANDIDATES = 512  # generated frames, among which to find what the data lacks


class Sample(NamedTuple):
    """Some of the frames that were given, in their order, and then made-up ones."""

    codes: Integers  # frames × bins
    given: int  # how many of them were given
    untested: list[str]  # the classes and outcomes that no frame could be found for

    @property
    def made_up(self) -> int:
        """How many frames follow the given ones."""
        return len(self.codes) - self.given


def covering_rows(network: Network, codes: Integers, limit: int | None) -> Integers:
    """The indices of `limit` frames, in order, that show all that the whole of `codes` shows.

    Those are each class, and each outcome of each decision where it settles the class. The rest
    are evenly spaced. A limit too low for that is raised, and None takes every frame.
    """
    if limit is not None and limit < 1:
        raise InputError(f"{option('frames')} must be at least 1, got {limit}")
    if limit is None or limit >= len(codes):
        return np.arange(len(codes))
    needed = _witnesses(*_shown(network, codes))
    others, room = np.delete(np.arange(len(codes)), needed), max(limit - len(needed), 0)
    spaced = others[(2 * np.arange(room) + 1) * len(others) // max(2 * room, 1)]
    return np.union1d(needed, spaced)


def covering_sample(network: Network, codes: Integers, limit: int | None = None) -> Sample:
    """`covering_rows` of the codes, made-up frames for what they lack, and `threshold_frames`."""
    given, edges = codes[covering_rows(network, codes, limit)], threshold_frames(network).codes
    lacking = ~_shown(network, given)[0].any(axis=0)
    candidates = np.concatenate([random_frames(network, _CANDIDATES).codes, edges])
    shown, clearance = _shown(network, candidates)
    made_up = candidates[_witnesses(shown & lacking, clearance)]
    names = [f"class {name!r}" for name in network.classes] + [
        f"decision {index} {outcome}"
        for outcome in ("firing", "not firing")
        for index in range(len(network.decisions))
    ]
    untested = [names[column] for column in np.flatnonzero(lacking & ~shown.any(axis=0))]
    return Sample(np.concatenate([given, made_up, edges]), len(given), untested)


def _shown(network: Network, codes: Integers) -> tuple[Flags, Integers]:
    """Which classes and outcomes each frame shows, and how far it is from any threshold."""
    leads, settles, classes = standing(network, codes)
    is_class = classes[:, None] == np.arange(len(network.classes))
    shown = np.hstack([is_class, settles & (leads > 0), settles & (leads <= 0)])
    return shown, np.abs(2 * leads - 1).min(axis=1)


def _witnesses(shown: Flags, clearance: Integers) -> Integers:
    """Few frames that show all that any does. They are far from thresholds, so that a circuit's
    own error cannot excuse a wrong class in them."""
    rows: list[int] = []
    for column in shown.T:
        if column.any() and not column[rows].any():
            rows.append(int(np.argmax(column * clearance)))
    return np.array(rows, np.int64)
