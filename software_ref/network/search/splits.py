"""Which two-way splits of the classes a network makes, and how it joins them."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from software_ref.arrays import Flags, Floats, Integers
from software_ref.network.joins import Branch, Tree, Votes
from software_ref.network.search.rows import FOLDS, Rows

_EXHAUSTIVE = 8  # up to this many classes, every split is tried


class ClassSplit(NamedTuple):
    """The classes that one decision parts, by index."""

    no: tuple[int, ...]
    yes: tuple[int, ...]

    def rows(self, rows: Rows) -> tuple[Flags, Flags]:
        """Which rows the split is for, and which should make it fire."""
        return np.isin(rows.labels, self.no + self.yes), np.isin(rows.labels, self.yes)


class Structure(NamedTuple):
    """Decisions to be learnt, and how they join into a class."""

    splits: list[ClassSplit]
    join: Tree | Votes


def votes(classes: Sequence[str]) -> Structure:
    """One decision for each two classes."""
    pairs = list(itertools.combinations(range(len(classes)), 2))
    branches = tuple(Branch(classes[no], classes[yes]) for no, yes in pairs)
    return Structure([ClassSplit((no,), (yes,)) for no, yes in pairs], Votes(branches))


def easiest_first_tree(rows: Rows, classes: Sequence[str]) -> Structure:
    """Each decision makes the clearest split of the classes that reach it."""
    features = rows.features([])
    groups = [tuple(range(len(classes)))]
    splits, branches = [], []
    for group in groups:
        splits.append(_clearest_split(features, rows, group))
        targets: list[str | int] = []
        for side in splits[-1]:
            targets.append(classes[side[0]] if len(side) == 1 else len(groups))
            if len(side) > 1:
                groups.append(side)
        branches.append(Branch(*targets))
    return Structure(splits, Tree(tuple(branches)))


def _clearest_split(features: Floats, rows: Rows, group: tuple[int, ...]) -> ClassSplit:
    inside = np.isin(rows.labels, group)
    member = rows.labels[inside, None] == np.array(group)
    guesses = _held_out_regression(features[inside], member, rows.folds[inside])

    def confusion(yes: frozenset[int]) -> float:
        """The share of a split's variance that regression leaves unexplained."""
        truth = member[:, list(yes)].sum(axis=1)
        return float(np.mean((guesses[:, list(yes)].sum(axis=1) - truth) ** 2) / truth.var())

    places = range(len(group))
    sizes = range(1, len(group) // 2 + 1 if len(group) <= _EXHAUSTIVE else 3)
    starts = [frozenset(part) for size in sizes for part in itertools.combinations(places, size)]
    best = min(starts, key=confusion)
    while True:
        moved = [best ^ {place} for place in places if 0 < len(best ^ {place}) < len(group)]
        better = min([best, *moved], key=confusion)
        if better == best:
            break
        best = better
    sides = sorted(tuple(group[p] for p in places if (p in best) == side) for side in (False, True))
    return ClassSplit(*sides)


def _held_out_regression(features: Floats, member: Flags, folds: Integers) -> Floats:
    """Ridge regression is linear in its targets, so one fit for each class serves every split."""
    guesses = np.empty(member.shape)
    for held_out in (folds == fold for fold in range(FOLDS)):
        centre, shares = features[~held_out].mean(axis=0), member[~held_out].mean(axis=0)
        inputs = features[~held_out] - centre
        gram = inputs.T @ inputs
        gram += (0.3 * np.trace(gram) / len(gram) + 1e-12) * np.eye(len(gram))
        weights = np.linalg.solve(gram, inputs.T @ member[~held_out])
        guesses[held_out] = (features[held_out] - centre) @ weights + shares
    return guesses
