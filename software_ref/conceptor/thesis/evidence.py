"""Class conceptors, held in the form that gives evidence fastest.

I − C is α⁻² (R + α⁻² I)⁻¹, so z'(I − C)z is the squared length of z after a triangular map.
That takes about half the products of z'Cz, and unlike it is exact enough in single precision.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from software_ref.arrays import Floats
from software_ref.conceptor.algebra import best_aperture, negation_root, principal_axes, weights_at
from software_ref.conceptor.statistics import Moments

# The sweep of the ∇-rule. It must be fine: z'(I − C)z goes as α⁻², so a class whose aperture is
# rounded up takes its neighbours' snippets, and quarter octaves cost several points.
APERTURES = np.logspace(-12, 12, 24 * 64 + 1, base=2)
_BAND = 16  # rows of the triangles that one matrix product covers
_BATCH = 256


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
            batch = np.insert(vectors[first : first + _BATCH], 0, 1, axis=1)
            for band in self.bands:
                mapped = (batch[:, : len(band)] @ band).reshape(len(batch), self.count, -1)
                squares[first : first + _BATCH] += np.einsum("ncd,ncd->nc", mapped, mapped)
        return squares


class Classical:
    """The thesis's z'Cz, each class at the aperture of the ∇-rule. With no example, C is 0.

    A class of few examples has so low a rank that a factor of C itself is the cheaper form.
    """

    def __init__(self, moments: Moments) -> None:
        size = moments.sums.shape[1]
        ranks = np.maximum(moments.counts, 1).astype(int)
        self.thin = ranks < min(size / 2, ranks.max())  # so that one triangle is always left
        maps, factors = [], [np.empty((size, 0))]
        for correlation, rank, thin in zip(moments.correlations, ranks, self.thin, strict=True):
            aperture = swept_aperture(correlation)
            if thin:
                values, axes = principal_axes(correlation)
                factors.append((axes * np.sqrt(weights_at(values, aperture)))[:, -rank:])
            else:
                maps.append(np.insert(negation_root(correlation, aperture), 0, 0, axis=1))
        self.triangles = _Triangles(np.array(maps, np.float32))
        self.factors = np.hstack(factors, dtype=np.float32)
        self.starts = np.cumsum(ranks[self.thin]) - ranks[self.thin]

    def evidence(self, vectors: Floats) -> Floats:
        """z'Cz, as vectors × classes."""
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

    def __init__(
        self, moments: Moments, aperture: float = 4.0, pooled_examples: float = 1500
    ) -> None:
        counts, means, scatters = moments.counts, moments.means, moments.scatter
        pooled = pooled_examples * scatters.sum(axis=0) / counts.sum()
        maps = np.zeros((*means.shape, 1 + means.shape[1]), np.float32)
        offsets = np.full(len(counts), -np.inf)
        for index in np.flatnonzero(counts):
            covariance = (scatters[index] + pooled) / (counts[index] + pooled_examples)
            root = negation_root(covariance, aperture)
            maps[index] = np.column_stack([-root @ means[index], root]) * aperture / np.sqrt(2)
            offsets[index] = np.log(counts[index] / counts.sum()) + np.log(root.diagonal()).sum()
        self.triangles, self.offsets = _Triangles(maps), offsets

    def evidence(self, vectors: Floats) -> Floats:
        """The log likelihood, as vectors × classes."""
        return np.asarray(self.offsets - self.triangles.squared_lengths(vectors))


def energies(correlation: Floats) -> Floats:
    """A correlation matrix's eigenvalues, rising."""
    return np.linalg.eigvalsh(correlation).clip(min=0)


def swept_aperture(correlation: Floats) -> float:
    """The ∇-rule's choice among `APERTURES`."""
    return best_aperture(energies(correlation), APERTURES)
