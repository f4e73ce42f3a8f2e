"""Exact linear relations between sampled values."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from software_ref.arrays import Floats, Integers

Relation: TypeAlias = tuple[dict[int, int], int]  # weights by column, and their total

_LARGEST_DENOMINATOR = 4096
_NEGLIGIBLE = 1e-9  # of a column's variance


class Relations:
    """Finds the exact linear relations among columns of samples."""

    def __init__(self, columns: Sequence[Integers]) -> None:
        self._values = np.array(columns)
        centred = self._values - self._values.mean(axis=1, keepdims=True)
        self._gram = centred @ centred.T

    def shortest(self, column: int, others: Sequence[int]) -> list[Relation]:
        """Every way in which `column` follows from one of `others`; if there is none, from two."""
        gram, whole = self._gram[np.ix_(others, others)], self._gram[column, column]
        shared, sizes = self._gram[others, column], gram.diagonal()
        with np.errstate(divide="ignore", invalid="ignore"):
            left = whole - shared**2 / sizes
            ways = np.argwhere(left <= _NEGLIGIBLE * whole)
            if not len(ways):
                # What each second column explains of what each first one leaves.
                slopes = gram / sizes[:, None]
                fresh = sizes - slopes * gram
                explained = (shared - slopes * shared[:, None]) ** 2 / fresh
                enough = left[:, None] - explained <= _NEGLIGIBLE * whole
                ways = np.argwhere(np.triu(enough & (fresh > _NEGLIGIBLE * sizes), 1))
        found = []
        for way in ways:
            fit = np.linalg.solve(gram[np.ix_(way, way)], shared[way])
            found.append(self._exact(column, [others[k] for k in way], fit))
        return [relation for relation in found if relation]

    def all(self) -> Iterator[Relation]:
        """One for each column that follows from earlier ones."""
        swept = self._gram.copy()  # by Gauss and Jordan, so a free column's row holds its fits
        free: list[int] = []
        for column in range(len(swept)):
            left = swept[column, column]
            if left > _NEGLIGIBLE * self._gram[column, column]:
                row = swept[column] / left
                swept -= np.outer(swept[:, column], row)
                swept[column] = row
                free.append(column)
            elif relation := self._exact(column, free, swept[free, column]):
                yield relation

    def _exact(self, column: int, others: Sequence[int], fit: Floats) -> Relation | None:
        ratios = {
            k: Fraction(x).limit_denominator(_LARGEST_DENOMINATOR)
            for k, x in zip(others, fit.tolist(), strict=True)
            if abs(x) > 0.5 / _LARGEST_DENOMINATOR
        }
        scale = math.lcm(*(ratio.denominator for ratio in ratios.values()))
        if scale > _LARGEST_DENOMINATOR:
            return None
        weights = {k: -int(ratio * scale) for k, ratio in ratios.items()} | {column: scale}
        totals = np.array([*weights.values()]) @ self._values[[*weights]]
        return None if np.ptp(totals) else (weights, int(totals[0]))
