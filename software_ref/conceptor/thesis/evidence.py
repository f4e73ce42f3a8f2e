"""Class conceptors, held in the form that gives evidence fastest.

I − C is α⁻² (R + α⁻² I)⁻¹, so z'(I − C)z is the squared length of z after a triangular map.
That takes about half the products of z'Cz, and unlike it is exact enough in single precision.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from software_ref.arrays import Floats, Integers
from software_ref.conceptor.algebra import best_aperture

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


@dataclass(frozen=True, eq=False)
class ClassConceptors:
    bands: list[Floats]  # the triangles of all classes, side by side, acting on [1; z]
    offsets: Floats
    length_weight: float  # of ‖z‖², which is the same for every class

    def evidence(self, vectors: Floats) -> Floats:
        """vectors × classes."""
        evidence = self.offsets + self.length_weight * np.square(vectors).sum(1, float)[:, None]
        for first in range(0, len(vectors), _BATCH):
            batch = with_ones(vectors[first : first + _BATCH])
            for band in self.bands:
                mapped = (batch[:, : len(band)] @ band).reshape(len(batch), len(self.offsets), -1)
                evidence[first : first + _BATCH] -= np.einsum("ncd,ncd->nc", mapped, mapped)
        return np.asarray(evidence)


def with_ones(vectors: Floats) -> Floats:
    return np.asarray(np.insert(vectors, 0, 1, axis=1))


def energies(correlation: Floats) -> Floats:
    return np.linalg.eigvalsh(correlation).clip(min=0)


def classical(moments: Moments) -> ClassConceptors:
    """The thesis's z'Cz, each class at the aperture of the ∇-rule. With no example, C is 0."""
    classes, size, _ = moments.sums.shape
    maps = np.zeros((classes, size - 1, size), np.float32)
    for triangle, correlation in zip(maps, moments.correlations, strict=True):
        aperture = best_aperture(energies(correlation), APERTURES)
        triangle[:, 1:] = _root_of_negation(correlation, aperture)
    return ClassConceptors(_bands(maps), np.zeros(classes), 1.0)


def centred(moments: Moments, aperture: float, pooled_examples: float) -> ClassConceptors:
    """log prior + ½ log det(I − C) − ½ α² d'(I − C)d, where d is z less the class's mean.

    This is a Gaussian log likelihood. Each class's covariance is mixed with that of all classes,
    as if it had `pooled_examples` more examples.
    """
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
    return ClassConceptors(_bands(maps), offsets, 0.0)


def _root_of_negation(correlation: Floats, aperture: float) -> Floats:
    """The lower triangle T with T'T = I − C."""
    lower = np.linalg.cholesky(aperture**2 * correlation + np.eye(len(correlation)))
    return np.asarray(lapack.dtrtri(lower, lower=True)[0])


def _bands(maps: NDArray[Any]) -> list[Floats]:
    size = maps.shape[1]
    return [
        np.ascontiguousarray(maps[:, top:bottom, : bottom + 1].reshape(-1, bottom + 1).T)
        for top, bottom in pairwise([*range(0, size, _BAND), size])
    ]
