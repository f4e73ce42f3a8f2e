"""Sums and correlation matrices, accumulated so that memory does not grow with the corpus."""

from collections.abc import Iterator

import numpy as np

from software_ref.arrays import Floats, Integers
from software_ref.conceptor.recogniser.layer import Values


class Moments:
    """Of vectors in numbered groups: one correlation matrix for all, or one for each."""

    def __init__(self, groups: int, width: int, *, pooled: bool) -> None:
        self.counts = np.zeros(groups)
        self.sums = np.zeros((groups, width))
        self.products = np.zeros((1 if pooled else groups, width, width))

    def add(self, vectors: Values, groups: Integers) -> None:
        """Vectors of a negative group are left out."""
        order = np.argsort(groups, kind="stable")[np.sum(groups < 0) :]
        rows = vectors[order]
        pooled = len(self.products) == 1
        if pooled:
            self.products[0] += rows.T @ rows
        for group, members in _runs(groups[order]):
            own = rows[members]
            self.counts[group] += len(own)
            self.sums[group] += own.sum(axis=0)
            if not pooled:
                self.products[group] += own.T @ own

    @property
    def means(self) -> Floats:
        means: Floats = self.sums / np.maximum(self.counts, 1)[:, None]
        return means

    @property
    def scatter(self) -> Floats:
        """`products`, but of each vector's distance from the mean of its group."""
        if len(self.products) == 1:
            return self.products - self.sums.T @ self.means
        return self.products - self.sums[:, :, None] * self.means[:, None]


def _runs(rising: Integers) -> Iterator[tuple[int, slice]]:
    values, starts, counts = np.unique(rising, return_index=True, return_counts=True)
    for value, start, count in zip(values.tolist(), starts.tolist(), counts.tolist(), strict=True):
        yield value, slice(start, start + count)
