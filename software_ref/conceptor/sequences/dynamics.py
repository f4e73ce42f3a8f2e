"""Conceptors of single steps: how well a class foretells the input from the reservoir's state."""

from typing import NamedTuple

import numpy as np

from software_ref.arrays import Floats

_APERTURE = 10.0
_POOLED_SEQUENCES = 3  # each class is mixed with this much of all, which steadies a small one


class Dynamics(NamedTuple):
    """At each level, the Gaussian log likelihood of s(t) given x(t − 1), doubled, for one step.

    It is the whole step vector's, log det(NOT C) − α² v'(NOT C)v, less its known part's.
    """

    forms: Floats  # levels × size × size
    offsets: Floats

    @classmethod
    def learn(cls, steps: Floats, pooled: Floats, known: int) -> "Dynamics":
        return _of(steps.sum(axis=0), len(steps), pooled, known)

    def fit(self, steps: Floats) -> Floats:
        """sequences × levels."""
        return np.asarray(self.offsets - np.einsum("...ab,...ab->...", steps, self.forms))


def held_out_fit(steps: Floats, pooled: Floats, known: int) -> Floats:
    """How each example of a class fits the dynamics of the rest.

    The rest take over its weight: leaning more on the pool than rivals do would flatter it.
    """
    count = len(steps)
    rest = (steps.sum(axis=0) - steps) * count / (count - 1) if count > 1 else pooled
    return _of(rest, count, pooled, known).fit(steps)


def _of(summed: Floats, count: int, pooled: Floats, known: int) -> Dynamics:
    correlation = (summed + _POOLED_SEQUENCES * pooled) / (count + _POOLED_SEQUENCES)
    loaded = correlation + np.eye(pooled.shape[-1]) / _APERTURE**2
    # The last rows of the inverse Cholesky factor give the surprise in s(t), whitened.
    lower = np.linalg.cholesky(loaded)
    last = np.eye(len(loaded.T))[:, known:]
    surprise = np.linalg.solve(lower.mT, last)
    spreads = np.diagonal(lower, axis1=-2, axis2=-1)[..., known:]
    return Dynamics(surprise @ surprise.mT, -2 * np.log(spreads).sum(axis=-1))
