"""Conceptors of whole sequences, in four views of their descriptions.

A view lifts a sequence to a vector z of unit length, known only by its products with others (a
kernel). A class's conceptor C = R (R + α⁻² I)⁻¹ then needs only its examples' products K:
z'Cz = k'(K + λI)⁻¹k, where k holds z's products with the examples and α² = examples / λ.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import lapack

from software_ref.arrays import Floats
from software_ref.conceptor.sequences.description import Description

# Each group's share of a view's variance.
VIEWS = {
    "course": {"input parts": 0.475, "state parts": 0.475, "length": 0.05},
    "texture": {"state levels": 1 / 3, "state spreads": 1 / 3, "correlations": 1 / 3},
    "change": {"change means": 0.5, "change spreads": 0.5},
    "level": {"input means": 0.32, "input spreads": 0.63, "length": 0.05},
}
# The groups whose features are scaled one by one.
_EVENED = ("state levels", "state spreads", "change means", "change spreads")
# Smaller variances than these are not magnified.
_LEAST_VARIANCE, _LEAST_LENGTH_VARIANCE = 1e-4, 0.04
_SHARPNESS = 0.15
_RIDGE = 0.03  # λ


@dataclass(frozen=True, eq=False)
class View:
    """Some groups of a description's features, centred and scaled."""

    centres: dict[str, Floats]
    scales: dict[str, Floats]

    @classmethod
    def fitted_to(cls, examples: Description, shares: dict[str, float]) -> Self:
        """Scaled so that each named group has its share of these examples' variance."""
        centres, scales = {}, {}
        for name, share in shares.items():
            group = examples.groups[name]
            least = _LEAST_LENGTH_VARIANCE if name == "length" else _LEAST_VARIANCE
            variances = group.var(axis=0, dtype=float) + least
            weights = 1 / (variances + variances.mean() / 10) if name in _EVENED else 1
            centres[name] = group.mean(axis=0, dtype=float)
            scales[name] = np.sqrt(share * weights / np.sum(weights * variances))
        return cls(centres, scales)

    def points(self, described: Description) -> Floats:
        """A row of scaled features for each sequence."""
        return np.hstack(
            [(described.groups[g] - self.centres[g]) * self.scales[g] for g in self.scales]
        )


def _products(points: Floats, others: Floats) -> Floats:
    """Cauchy's kernel. Its long tail still ranks classes from far outside the training data."""
    squares = -2 * (points @ others.T)
    squares += np.square(points).sum(axis=1)[:, None]
    squares += np.square(others).sum(axis=1)
    return np.asarray(1 / (1 + _SHARPNESS * np.maximum(squares, 0)))


def _inverse(positive_definite: Floats) -> Floats:
    lower = lapack.dpotri(np.linalg.cholesky(positive_definite), lower=True)[0]
    return np.asarray(lower + np.tril(lower, -1).T)


class Conceptor(NamedTuple):
    """A conceptor in kernel form: its examples, and the inverse of their products."""

    points: Floats
    inverse: Floats  # (K + λI)⁻¹

    @classmethod
    def of(cls, points: Floats) -> "Conceptor":
        """The conceptor of examples, one a row."""
        products = _products(points, points)
        products[np.diag_indices(len(points))] = 1 + _RIDGE
        return cls(points, _inverse(products))


class ViewEvidence:
    """The classes of one view, side by side. They give three kinds of evidence for each class:

    positive  −log(z'(NOT C)z + λ): z fits the class.
    negative  the root of z'(NOT OR others)z − z'(NOT OR all)z: the others cannot explain z.
    contrast  z'(NOT OR all) times the class's summed examples: the signed, linear kin of the last.
    """

    def __init__(self, classes: list[Conceptor]) -> None:
        self.classes = classes
        self.union = Conceptor.of(np.concatenate([each.points for each in classes]))
        edges = np.cumsum([0, *(len(each.points) for each in classes)])
        self.spans = [slice(*ends) for ends in pairwise(edges)]
        # With these, a class leaves the union by a small update, not by a new inverse.
        self.removals = [_inverse(self.union.inverse[span, span]) for span in self.spans]

    def evidence(self, points: Floats) -> Floats:
        """points × classes × kinds."""
        products = _products(points, self.union.points)
        return self._kinds(*self._terms(products, products @ self.union.inverse))

    def held_out_evidence(self) -> Floats:
        """For each example, exactly the evidence that it would get had it not been learned."""
        pivots = self.union.inverse.diagonal()[:, None]
        loadings = -self.union.inverse / pivots
        np.fill_diagonal(loadings, 0)
        products = _products(self.union.points, self.union.points)
        misfit, need, contrast = self._terms(products, loadings)
        need /= np.maximum(1 - pivots * need, 1e-9)
        for index, span in enumerate(self.spans):
            misfit[span, index] = 1 / self.classes[index].inverse.diagonal()
            need[span, index] = self.removals[index].diagonal() - 1 / pivots[span, 0]
        return self._kinds(misfit, need, contrast)

    def _terms(self, products: Floats, loadings: Floats) -> Floats:
        terms = np.empty((3, len(products), len(self.classes)))
        for index, span in enumerate(self.spans):
            own, loaded = products[:, span], loadings[:, span]
            terms[:, :, index] = (
                1 + _RIDGE - np.vecdot(own @ self.classes[index].inverse, own),
                np.vecdot(loaded @ self.removals[index], loaded),
                loaded.sum(axis=1),
            )
        return terms

    @staticmethod
    def _kinds(misfit: Floats, need: Floats, contrast: Floats) -> Floats:
        return np.stack([-np.log(misfit), np.sqrt(np.maximum(need, 0)), contrast], axis=-1)
