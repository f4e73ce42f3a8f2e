"""What is learned of each class alone, and how the kinds of evidence are weighed together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from software_ref.arrays import Floats, Integers
from software_ref.conceptor.sequences.description import Description
from software_ref.conceptor.sequences.dynamics import Dynamics, held_out_fit
from software_ref.conceptor.sequences.views import VIEWS, Conceptor, View, ViewEvidence

KINDS = (
    *(f"{view} {kind}" for view in VIEWS for kind in ("positive", "negative", "contrast")),
    "dynamics at the full rate",
    "dynamics at all rates",
)
_USUAL_WEIGHT = 3 / len(KINDS)


@dataclass(frozen=True, eq=False)
class LearnedClass:
    """All that is kept of one class."""

    examples: Description
    conceptors: list[Conceptor]  # one a view
    dynamics: Dynamics
    held_out_fit: Floats


@dataclass(frozen=True, eq=False)
class ClassLearner:
    """Learns a class on scales that the first training data set, so earlier ones stay valid."""

    views: list[View]
    pooled_steps: Floats
    input_start: int

    @classmethod
    def fitted_to(cls, examples: Description, input_start: int) -> Self:
        """With the scales of these examples, of all classes."""
        views = [View.fitted_to(examples, shares) for shares in VIEWS.values()]
        return cls(views, examples.steps.mean(axis=0), input_start)

    def learn(self, examples: Description) -> LearnedClass:
        """One class, from its own examples alone."""
        return LearnedClass(
            examples,
            [Conceptor.of(view.points(examples)) for view in self.views],
            Dynamics.learn(examples.steps, self.pooled_steps, self.input_start),
            held_out_fit(examples.steps, self.pooled_steps, self.input_start),
        )


class EvidenceWeigher:
    """Each kind of evidence counts as far as it classifies held-out training examples."""

    def __init__(self, views: list[View], classes: Sequence[LearnedClass]) -> None:
        self.views, self.dynamics = views, [each.dynamics for each in classes]
        self.by_view = [
            ViewEvidence([each.conceptors[v] for each in classes]) for v in range(len(views))
        ]
        sizes = np.array([len(each.held_out_fit) for each in classes])
        labels = np.repeat(np.arange(len(classes)), sizes)
        fits = np.concatenate([self._fits(each.examples) for each in classes])
        fits[np.arange(len(labels)), labels] = np.concatenate([c.held_out_fit for c in classes])
        self.usual_gaps = _gaps(fits).mean(axis=(0, 1)) + 1e-6
        held_out = self._joined([each.held_out_evidence() for each in self.by_view], fits)
        self.spreads = np.sqrt(held_out.var(axis=1).mean(axis=0)) + 1e-6
        telling = sizes[labels] > 1  # a lone example, held out, has no class to be found in
        self.weights = _weights(held_out[telling] / self.spreads, labels[telling])

    def evidence(self, described: Description) -> Floats:
        """Each kind before it is weighed, as sequences × classes × KINDS."""
        seen = zip(self.views, self.by_view, strict=True)
        by_view = [each.evidence(view.points(described)) for view, each in seen]
        return self._joined(by_view, self._fits(described))

    def scores(self, described: Description) -> Floats:
        """Log probabilities."""
        summed = self.evidence(described) @ (self.weights / self.spreads)
        return np.asarray(log_softmax(summed, axis=1))

    def _fits(self, described: Description) -> Floats:
        return np.stack([dynamics.fit(described.steps) for dynamics in self.dynamics], axis=1)

    def _joined(self, by_view: list[Floats], fits: Floats) -> Floats:
        # Log likelihoods have long tails, which would outvote all other evidence.
        return np.concatenate([*by_view, -np.log1p(_gaps(fits) / self.usual_gaps)], axis=-1)


def _gaps(fits: Floats) -> Floats:
    """How far each class falls short of the best, at the first level and over all levels."""
    both = np.stack([fits[..., 0], fits.sum(axis=-1)], axis=-1)
    return np.asarray(both.max(axis=1, keepdims=True) - both)


def _weights(evidence: Floats, labels: Integers) -> Floats:
    """A softmax regression with no negative weight, drawn gently toward equal weights."""
    own = evidence[np.arange(len(labels)), labels].sum(axis=0)

    def loss(weights: Floats) -> tuple[float, Floats]:
        logs, pull = log_softmax(evidence @ weights, axis=1), weights - _USUAL_WEIGHT
        value = pull @ pull / 2 - logs[np.arange(len(labels)), labels].sum()
        return value, pull + np.tensordot(np.exp(logs), evidence) - own

    start = np.full(len(KINDS), _USUAL_WEIGHT)
    return np.asarray(minimize(loss, start, jac=True, bounds=[(0, None)] * len(KINDS)).x)
