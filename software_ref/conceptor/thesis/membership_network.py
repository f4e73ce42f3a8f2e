"""The perceptron of appendix A.3, which predicts the next snippet's fuzzy memberships.

It is written out because scikit-learn has no sigmoid output under a squared error.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import expit

from software_ref.arrays import Floats

HIDDEN = (128, 128)
EPOCHS = 15
BATCH = 128
VALIDATION_SHARE = 0.2
_RATE, _BETA_1, _BETA_2, _EPSILON = 1e-4, 0.9, 0.999, 1e-7


@dataclass(frozen=True, eq=False)
class MembershipNetwork:
    """Layers of ReLUs under a sigmoid."""

    weights: list[Floats]
    biases: list[Floats]
    losses: list[tuple[float, float]]  # training and validation, after each epoch

    def __call__(self, memberships: Floats) -> Floats:
        """The memberships expected next, for each row."""
        return self._activations(memberships)[-1]

    def loss(self, inputs: Floats, targets: Floats) -> float:
        """The mean squared error."""
        return float(np.mean((self(inputs) - targets) ** 2))

    def gradients(self, inputs: Floats, targets: Floats) -> list[Floats]:
        """Of `loss`: for each of the weights, then each of the biases."""
        *layers, outputs = self._activations(inputs)
        error = 2 / targets.size * (outputs - targets) * outputs * (1 - outputs)
        of_weights, of_biases = [], []
        for below, weights in zip(layers[::-1], self.weights[::-1], strict=True):
            of_weights.append(below.T @ error)
            of_biases.append(error.sum(axis=0))
            error = error @ weights.T * (below > 0)
        return of_weights[::-1] + of_biases[::-1]

    def _activations(self, inputs: Floats) -> list[Floats]:
        layers = [inputs]
        for weights, bias in zip(self.weights[:-1], self.biases, strict=False):
            layers.append(np.maximum(layers[-1] @ weights + bias, 0))
        return [*layers, expit(layers[-1] @ self.weights[-1] + self.biases[-1])]


def train_network(memberships: Floats, seed: int) -> MembershipNetwork:
    """Learn each row from the one before, by Adam from Glorot's uniform weights."""
    random = np.random.default_rng(seed)
    width, precision = memberships.shape[1], memberships.dtype
    shapes = list(pairwise([width, *HIDDEN, width]))
    network = MembershipNetwork(
        [(random.uniform(-1, 1, s) * np.sqrt(6 / sum(s))).astype(precision) for s in shapes],
        [np.zeros(outputs, precision) for _, outputs in shapes],
        [],
    )
    pairs = random.permutation(len(memberships) - 1)
    held_out, training = np.split(pairs, [int(np.ceil(VALIDATION_SHARE * len(pairs)))])
    parameters = network.weights + network.biases
    means, squares = ([np.zeros_like(p) for p in parameters] for _ in range(2))
    step = 0
    for _ in range(EPOCHS):
        for rows in np.split(random.permutation(training), range(BATCH, len(training), BATCH)):
            step += 1
            rate = _RATE * (1 - _BETA_2**step) ** 0.5 / (1 - _BETA_1**step)
            gradients = network.gradients(memberships[rows], memberships[rows + 1])
            for value, gradient, mean, square in zip(
                parameters, gradients, means, squares, strict=True
            ):
                mean += (1 - _BETA_1) * (gradient - mean)
                square += (1 - _BETA_2) * (gradient**2 - square)
                value -= rate * mean / (np.sqrt(square) + _EPSILON)
        seen, unseen = (
            network.loss(memberships[r], memberships[r + 1]) for r in (training, held_out)
        )
        network.losses.append((seen, unseen))
    return network
