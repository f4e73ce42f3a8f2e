"""Ways to turn what was just heard into a bias conceptor (section 3.4).

Each keeps a context for every sentence, and updates it from evidence alone. None sees a label.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from software_ref.arrays import Floats, Integers
from software_ref.conceptor.statistics import count_transitions
from software_ref.conceptor.thesis.evidence import swept_aperture
from software_ref.conceptor.thesis.membership_network import MembershipNetwork
from software_ref.conceptor.thesis.snippets import Snippets
from software_ref.conceptor.tracks import UNLABELLED

Contexts: TypeAlias = NDArray[Any]  # one row a sentence or snippet
# From the rows of some snippets to their bias conceptors: one each, one for all, or none.
Steering: TypeAlias = Callable[[Integers], Floats | None]


@dataclass(frozen=True, eq=False)
class BiasConceptors:
    """The classes' C_bias, held as R(C, 1): OR then adds them, and φ(C, γ) multiplies by γ²."""

    correlations: Floats  # classes × neurons × neurons

    @classmethod
    def at_best_apertures(cls, correlations: Floats) -> Self:
        """From each class's correlation matrix of states, at the aperture of the ∇-rule."""
        return cls(np.array([swept_aperture(r) ** 2 * r for r in correlations]))

    def join(self, factors: Floats) -> Floats:
        """OR of φ(C_i, γ_i), for each row of γ (equation 1.16)."""
        squares = np.square(np.atleast_2d(factors), dtype=float)
        identity = np.eye(self.correlations.shape[-1])
        negation = np.linalg.inv(np.tensordot(squares, self.correlations, axes=1) + identity)
        return np.asarray(identity - negation, np.float32)


class Bias(Protocol):
    """A way to keep a context for each sentence, and to turn it into a bias conceptor."""

    def opening(self, sentences: int) -> Contexts:
        """The contexts before anything is heard."""

    def after(self, contexts: Contexts, evidence: Floats) -> Contexts:
        """The contexts once a snippet with this evidence has been heard."""

    def conceptors(self, contexts: Contexts) -> Floats:
        """The bias conceptor of each context."""


@dataclass(frozen=True, eq=False)
class PreviousClass:
    """Symbolic and probabilistic biasing: a conceptor made beforehand for each prediction."""

    table: Floats  # the last entry is for the start of a sentence

    def opening(self, sentences: int) -> Contexts:
        """The table's last entry."""
        return np.full(sentences, len(self.table) - 1)

    def after(self, contexts: Contexts, evidence: Floats) -> Contexts:
        """The class just predicted."""
        return np.asarray(evidence.argmax(axis=1))

    def conceptors(self, contexts: Contexts) -> Floats:
        """Each context's entry in the table."""
        return self.table[contexts]


@dataclass(frozen=True, eq=False)
class Fuzzy:
    """Fuzzy biasing: γ is each class's expected membership."""

    classes: BiasConceptors
    network: MembershipNetwork
    dimension: int  # of z

    def opening(self, sentences: int) -> Contexts:
        """γ of 1 for every class."""
        return np.ones((sentences, len(self.classes.correlations)), np.float32)

    def after(self, contexts: Contexts, evidence: Floats) -> Contexts:
        """The memberships that the network expects next."""
        return self.network((evidence / self.dimension).astype(np.float32))

    def conceptors(self, contexts: Contexts) -> Floats:
        """The OR of the classes, at these γ."""
        return self.classes.join(contexts)


@dataclass(frozen=True, eq=False)
class RecentClasses:
    """Ours: γ² is a fading mean of past class probabilities, which outlasts the present phone."""

    classes: BiasConceptors
    shares: Floats  # of the training snippets
    kept: float = 0.88  # a step; it fades to 1/e in 60 ms
    temperature: float = 4.0

    def opening(self, sentences: int) -> Contexts:
        """The classes' shares."""
        return np.tile(self.shares.astype(np.float32), (sentences, 1))

    def after(self, contexts: Contexts, evidence: Floats) -> Contexts:
        """The mean, moved toward this snippet's class probabilities."""
        probabilities = softmax(evidence / self.temperature, axis=1)
        return np.asarray(self.kept * contexts + (1 - self.kept) * probabilities, np.float32)

    def conceptors(self, contexts: Contexts) -> Floats:
        """The OR of the classes, at these γ²."""
        return self.classes.join(np.sqrt(contexts))


def markov_matrix(training: Snippets) -> Floats:
    """P(next | previous) between labelled snippets of a sentence (appendix A.2).

    An extra last row, for the start of a sentence, holds the classes' shares. So does the row of
    a class that nothing ever followed.
    """
    sentences = np.split(training.labels, np.flatnonzero(training.positions == 0))
    labelled = (labels[labels != UNLABELLED] for labels in sentences)
    counts = count_transitions(labelled, len(training.classes) + 1)[:, :-1]
    counts[~counts.any(axis=1)] = training.counts
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))


def replay(bias: Bias, snippets: Snippets, evidence: Floats) -> Contexts:
    """The context that each snippet meets, given evidence that is already known."""
    contexts = bias.opening(len(snippets))
    for rows in snippets.steps():
        later = rows[snippets.positions[rows] > 0]
        contexts[later] = bias.after(contexts[later - 1], evidence[later - 1])
    return contexts


def steered(bias: Bias, snippets: Snippets, evidence: Floats) -> Steering:
    """The bias that each snippet meets, given evidence that is already known."""
    contexts = replay(bias, snippets, evidence)
    return lambda rows: bias.conceptors(contexts[rows])
