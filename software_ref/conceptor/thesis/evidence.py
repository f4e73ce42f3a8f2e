"""Class conceptors, held in the form that gives evidence fastest.

I − C is α⁻² (R + α⁻² I)⁻¹, so z'(I − C)z is the squared length of z after a triangular map.
That takes about half the products of z'Cz, and unlike it is exact enough in single precision.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from software_ref.arrays import Floats, Integers
from software_ref.conceptor.algebra import best_aperture, principal_axes, weights_at

# The sweep of the ∇-rule. It must be fine: z'(I − C)z goes as α⁻², so a class whose aperture is
# rounded up takes its neighbours' snippets, and quarter octaves cost several points.
APERTURES = np.logspace(-12, 12, 24 * 64 + 1, base=2)
_BAND = 16  # rows of the triangles that one matrix product covers
_BATCH = 256


class Moments(NamedTuple):
    """For each class, the sum of [1; z][1; z]' over its examples."""

    sums: Floats

    @property
    def counts(self) -> Integers:
        return self.sums[:, 0, 0].round().astype(np.int64)

    @property
    def correlations(self) -> Floats:
        return np.asarray(self.sums[:, 1:, 1:] / np.maximum(self.counts, 1)[:, None, None])


class _Triangles:
    """Lower triangular maps of [1; z], one a class, cut into bands that skip most of the zeros."""

    def __init__(self, maps: NDArray[np.float32]) -> None:
        self.count, size, _ = maps.shape
        self.bands = [
            np.ascontiguousarray(maps[:, top:bottom, : bottom + 1].reshape(-1, bottom + 1).T)
            for top, bottom in pairwise([*range(0, size, _BAND), size])
        ]

    def squared_lengths(self, vectors: Floats) -> Floats:
        squares = np.zeros((len(vectors), self.count))
        for first in range(0, len(vectors), _BATCH):
            batch = with_ones(vectors[first : first + _BATCH])
            for band in self.bands:
                mapped = (batch[:, : len(band)] @ band).reshape(len(batch), self.count, -1)
                squares[first : first + _BATCH] += np.einsum("ncd,ncd->nc", mapped, mapped)
        return squares


class Classical:
    """The thesis's z'Cz, each class at the aperture of the ∇-rule. With no example, C is 0.

    A class of few examples has so low a rank that a factor of C itself is the cheaper form.
    """

    def __init__(self, moments: Moments) -> None:
        size = moments.sums.shape[1] - 1
        ranks = np.maximum(moments.counts, 1)
        self.thin = ranks < min(size / 2, ranks.max())  # so that one triangle is always left
        maps, factors = [], [np.empty((size, 0))]
        for correlation, rank, thin in zip(moments.correlations, ranks, self.thin, strict=True):
            aperture = best_aperture(energies(correlation), APERTURES)
            if thin:
                values, axes = principal_axes(correlation)
                factors.append((axes * np.sqrt(weights_at(values, aperture)))[:, -rank:])
            else:
                maps.append(np.insert(_root_of_negation(correlation, aperture), 0, 0, axis=1))
        self.triangles = _Triangles(np.array(maps, np.float32))
        self.factors = np.hstack(factors, dtype=np.float32)
        self.starts = np.cumsum(ranks[self.thin]) - ranks[self.thin]

    def evidence(self, vectors: Floats) -> Floats:
        """vectors × classes."""
        found = np.empty((len(vectors), len(self.thin)))
        lengths = np.square(vectors).sum(axis=1, dtype=float, keepdims=True)
        found[:, ~self.thin] = lengths - self.triangles.squared_lengths(vectors)
        found[:, self.thin] = np.add.reduceat((vectors @ self.factors) ** 2, self.starts, axis=1)
        return found


class Centred:
    """log prior + ½ log det(I − C) − ½ α² d'(I − C)d, where d is z less the class's mean.

    This is a Gaussian log likelihood. Each class's covariance is mixed with that of all classes,
    as if it had `pooled_examples` more examples.
    """

    def __init__(self, moments: Moments, aperture: float, pooled_examples: float) -> None:
        counts = moments.counts
        means = moments.sums[:, 0, 1:] / np.maximum(counts, 1)[:, None]
        scatters = moments.sums[:, 1:, 1:] - means[:, :, None] * moments.sums[:, None, 0, 1:]
        pooled = pooled_examples * scatters.sum(axis=0) / counts.sum()
        maps = np.zeros(moments.sums[:, 1:].shape, np.float32)
        offsets = np.full(len(counts), -np.inf)
        for index in np.flatnonzero(counts):
            covariance = (scatters[index] + pooled) / (counts[index] + pooled_examples)
            root = _root_of_negation(covariance, aperture)
            maps[index] = np.column_stack([-root @ means[index], root]) * aperture / np.sqrt(2)
            offsets[index] = np.log(counts[index] / counts.sum()) + np.log(root.diagonal()).sum()
        self.triangles, self.offsets = _Triangles(maps), offsets

    def evidence(self, vectors: Floats) -> Floats:
        return np.asarray(self.offsets - self.triangles.squared_lengths(vectors))


def with_ones(vectors: Floats) -> Floats:
    return np.asarray(np.insert(vectors, 0, 1, axis=1))


def energies(correlation: Floats) -> Floats:
    return np.linalg.eigvalsh(correlation).clip(min=0)


def _root_of_negation(correlation: Floats, aperture: float) -> Floats:
    """The lower triangle T with T'T = I − C."""
    lower = np.linalg.cholesky(aperture**2 * correlation + np.eye(len(correlation)))
    return np.asarray(lapack.dtrtri(lower, lower=True)[0])
