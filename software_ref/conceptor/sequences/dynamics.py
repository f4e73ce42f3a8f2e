"""Conceptors of single steps: how well a class foretells the input from the reservoir's state."""

from typing import NamedTuple

import numpy as np

from software_ref.arrays import Floats
from software_ref.conceptor.algebra import negation_root

_APERTURE = 10.0
_POOLED_SEQUENCES = 3  # each class is mixed with this much of all, which steadies a small one


class Dynamics(NamedTuple):
    """At each level, the Gaussian log likelihood of s(t) given x(t − 1), doubled, for one step.

    It is the whole step vector's, log det(NOT C) − α² v'(NOT C)v, less that of [1; x] alone.
    """

    forms: Floats  # levels × size × size
    offsets: Floats

    @classmethod
    def learn(cls, steps: Floats, pooled: Floats, input_start: int) -> "Dynamics":
        """From a class's step correlations, and their mean over all classes."""
        return _mixed_with_pool(steps.sum(axis=0), len(steps), pooled, input_start)

    def fit(self, steps: Floats) -> Floats:
        """The doubled log likelihood of each sequence's steps, as sequences × levels."""
        return np.asarray(self.offsets - np.einsum("...ab,...ab->...", steps, self.forms))


def held_out_fit(steps: Floats, pooled: Floats, input_start: int) -> Floats:
    """How each example of a class fits the dynamics of the rest.

    The rest take over its weight: leaning more on the pool than rivals do would flatter it.
    """
    count = len(steps)
    rest = (steps.sum(axis=0) - steps) * count / (count - 1) if count > 1 else pooled
    return _mixed_with_pool(rest, count, pooled, input_start).fit(steps)


def _mixed_with_pool(summed: Floats, count: int, pooled: Floats, input_start: int) -> Dynamics:
    correlation = (summed + _POOLED_SEQUENCES * pooled) / (count + _POOLED_SEQUENCES)
    # The root's last rows give the error in foretelling s(t), whitened.
    surprise = _APERTURE * negation_root(correlation, _APERTURE)[..., input_start:, :]
    precisions = np.diagonal(surprise[..., input_start:], axis1=-2, axis2=-1)
    return Dynamics(surprise.mT @ surprise, 2 * np.log(precisions).sum(axis=-1))
