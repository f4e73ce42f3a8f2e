"""Decide which candidate is the source of the sound: by its name, or else by the sound itself.

One speaker's clips resemble each other, and those of one take number do not.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from software_ref.arrays import Flags, Floats, Integers, Names
from software_ref.data.split.candidates import Candidate, Likelihood

Timbres: TypeAlias = Callable[[Integers], Floats]  # a vector for each of the items at these places

_SAMPLED_ITEMS, _SAMPLED_OF_A_GROUP = 120, 6  # for each candidate
_MOST_CANDIDATES = 16
_CERTAIN, _PROBABLE = 4.0, 2.5  # standard errors
_LEAST_LIKENESS = 0.03  # in mean cosine
_SESSION_SHARE = 0.3  # of the likeness within a session, that between sessions of one speaker
_TELLING_PAIRS = 30


def find_source(found: list[Candidate], classes: Names, timbres: Timbres) -> list[Candidate]:
    """The source; nothing if each item stands alone, and several if that cannot be decided."""
    useful = _distinct([each for each in found if _is_useful(each, classes)])[:_MOST_CANDIDATES]
    speakers = [each for each in useful if each.likelihood == Likelihood.SPEAKER]
    useful = _widest(speakers) or useful
    if not useful or (len(useful) == 1 and useful[0].likelihood >= Likelihood.NAME):
        return useful
    sample = np.unique(np.concatenate([_sample(_groups(each)) for each in useful]))
    likeness = _Likeness(sample, timbres(sample), classes)
    named = _widest([each for each in useful if each.likelihood >= Likelihood.NAME])
    if alike := [each for each in useful if likeness.shown(each, _CERTAIN)]:
        best = max(_beyond_sessions(alike, likeness), key=likeness.of)
        # A strong likeness, such as a microphone's, can hide the speakers'.
        rest = _Likeness(sample, likeness.vectors, best.values)
        crossed = [e for e in useful if not _within(e, best) and not _within(best, e)]
        rivals = [each for each in crossed if rest.shown(each, _CERTAIN)]
        # Names that look like speakers and do not sound like them leave a doubt too.
        doubted = {each.key for each in named if _count(each) > 2} | {each.key for each in rivals}
        return [best, *(each for each in crossed if each.key in doubted)]
    if named:
        return named
    numbers = [each for each in useful if each.likelihood == Likelihood.NUMBER]
    has_takes = any(e.in_name and e.likelihood == Likelihood.TAKE and _count(e) > 1 for e in found)
    if len(numbers) > 1 or (numbers and has_takes):
        return numbers
    probable = [each for each in useful if likeness.shown(each, _PROBABLE)]
    untried = [each for each in useful if likeness.pairs(each) < _TELLING_PAIRS and _is_text(each)]
    return probable[:1] or untried


def _groups(candidate: Candidate) -> Integers:
    """Numbered in order of appearance, so that equal groupings are equal arrays."""
    _, first, index = np.unique(candidate.values, return_index=True, return_inverse=True)
    groups: Integers = np.argsort(np.argsort(first))[index]
    return groups


def _count(candidate: Candidate) -> int:
    return len(np.unique(candidate.values))


def _is_text(candidate: Candidate) -> bool:
    return _count(candidate) > 2 and bool(np.char.isalpha(candidate.values).all())


def _is_useful(candidate: Candidate, classes: Names) -> bool:
    """It must group some items, and vary within most classes."""
    if candidate.likelihood == Likelihood.TAKE:
        return False
    names, label = np.unique(classes, return_inverse=True)
    groups = _groups(candidate)
    pairs = np.unique(groups * len(names) + label)
    varied = np.sum(np.bincount(pairs % len(names)) > 1)
    if candidate.likelihood == Likelihood.SPEAKER:
        return bool(varied)
    return bool(2 * varied >= len(names) and groups.max() + 1 < len(groups))


def _distinct(found: list[Candidate]) -> list[Candidate]:
    first: dict[bytes, Candidate] = {}
    return [each for each in found if first.setdefault(_groups(each).tobytes(), each) is each]


def _within(fine: Candidate, coarse: Candidate) -> bool:
    """Whether holding out groups of `coarse` keeps each group of `fine` whole."""
    return len(np.unique(_groups(fine) * len(fine.values) + _groups(coarse))) == _count(fine)


def _widest(found: list[Candidate]) -> list[Candidate]:
    return [a for a in found if not any(a is not b and _within(a, b) for b in found)]


class _Likeness:
    """How much more alike two items sound when a candidate puts them together."""

    def __init__(self, sample: Integers, vectors: Floats, known: Names) -> None:
        """`known` groups the items by a cause of likeness that is to be ignored, such as class."""
        self.sample, self.vectors = sample, vectors.copy()
        for name in np.unique(known[sample]):
            self.vectors[known[sample] == name] -= vectors[known[sample] == name].mean(axis=0)
        vectors = self.vectors / (self.vectors.std(axis=0) + 1e-9)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
        self.upper = np.triu_indices(len(vectors), 1)
        cosines = (vectors @ vectors.T)[self.upper]
        self.cosines = cosines - cosines.mean()

    def together(self, candidate: Candidate) -> Flags:
        groups = _groups(candidate)[self.sample]
        together: Flags = groups[self.upper[0]] == groups[self.upper[1]]
        return together

    def pairs(self, candidate: Candidate) -> int:
        return int(self.together(candidate).sum())

    def of(self, candidate: Candidate, beyond: Candidate | None = None) -> float:
        """With `beyond`, only among the items that it keeps apart."""
        among = ~self.together(beyond) if beyond else np.full(len(self.cosines), True)
        chosen = self.together(candidate) & among
        return (
            float(self.cosines[chosen].mean() - self.cosines[among].mean()) if chosen.any() else 0
        )

    def shown(self, candidate: Candidate, standard_errors: float) -> bool:
        error = self.cosines.std() / np.sqrt(max(self.pairs(candidate), 1))
        return bool(self.of(candidate) > max(standard_errors * error, _LEAST_LIKENESS))


def _sample(groups: Integers) -> Integers:
    """A few items from each of some groups, so that there are pairs however many groups."""
    random = np.random.default_rng(0)
    sizes = np.bincount(groups)
    order = np.lexsort((random.random(len(groups)), random.random(len(sizes))[groups]))
    starts = np.flatnonzero(np.diff(groups[order], prepend=-1))
    rank = np.arange(len(groups)) - np.repeat(starts, np.diff(starts, append=len(groups)))
    each = max(_SAMPLED_OF_A_GROUP, _SAMPLED_ITEMS // len(sizes))
    sample: Integers = order[(rank < each) & (sizes[groups[order]] > 1)][:_SAMPLED_ITEMS]
    return sample if len(sample) else order[:_SAMPLED_ITEMS]


def _beyond_sessions(alike: list[Candidate], likeness: _Likeness) -> list[Candidate]:
    """A session gives way to its speaker, if that speaker's sessions resemble each other too."""

    def gives_way(fine: Candidate, coarse: Candidate) -> bool:
        least = _SESSION_SHARE * likeness.of(fine)
        return _within(fine, coarse) and likeness.of(coarse, beyond=fine) > least

    return [fine for fine in alike if not any(gives_way(fine, coarse) for coarse in alike)]
