"""What training counts in its examples, a batch at a time, so that memory does not grow."""

from collections.abc import Iterable

import numpy as np

from software_ref.arrays import Floats, Integers


class Moments:
    """Of vectors in numbered groups: one correlation matrix for all, or one for each."""

    def __init__(self, groups: int, width: int, *, pooled: bool) -> None:
        self.counts = np.zeros(groups)
        self.sums = np.zeros((groups, width))
        self.products = np.zeros((1 if pooled else groups, width, width))

    def add(self, vectors: Floats, groups: Integers) -> None:
        """Vectors of a negative group are left out."""
        order = np.argsort(groups, kind="stable")[np.sum(groups < 0) :]
        rows = vectors[order]
        pooled = len(self.products) == 1
        if pooled:
            self.products[0] += rows.T @ rows
        present, starts = np.unique(groups[order], return_index=True)
        for group, own in zip(present, np.split(rows, starts)[1:], strict=True):
            self.counts[group] += len(own)
            self.sums[group] += own.sum(axis=0)
            if not pooled:
                self.products[group] += own.T @ own

    @property
    def means(self) -> Floats:
        """Groups × width; 0 for an empty group."""
        means: Floats = self.sums / np.maximum(self.counts, 1)[:, None]
        return means

    @property
    def correlations(self) -> Floats:
        """Each group's mean of zz', where they are not pooled."""
        return np.asarray(self.products / np.maximum(self.counts, 1)[:, None, None])

    @property
    def scatter(self) -> Floats:
        """`products`, but of each vector's distance from the mean of its group."""
        if len(self.products) == 1:
            return self.products - self.sums.T @ self.means
        return self.products - self.sums[:, :, None] * self.means[:, None]


def count_transitions(sequences: Iterable[Integers], states: int) -> Floats:
    """How often each row's state is followed by each column's. A negative state is left out."""
    counts = np.zeros((states, states))
    for sequence in sequences:
        both = (sequence[:-1] >= 0) & (sequence[1:] >= 0)
        np.add.at(counts, (sequence[:-1][both], sequence[1:][both]), 1)
    return counts
