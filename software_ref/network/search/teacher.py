"""A well-regularised logistic model of one two-way split, for small decisions to imitate.

Its smooth probabilities vary far less from sample to sample than labels do, so a decision can be
chosen among billions without learning the noise.
"""

from typing import NamedTuple

import numpy as np

from software_ref.arrays import Flags, Floats, Integers
from software_ref.network.search.rows import FOLDS, Rows

_PRIOR_SCALES = (1.2e-4, 2e-3, 3e-2)
_NEWTON_STEPS = (4, 1, 1, 1, 2)  # in each round of reweighting


class Lesson(NamedTuple):
    """The logits of all the split's rows: from each fold's teacher, and last from the whole's."""

    logits: list[Floats]
    relevance: Floats  # how much each band matters


def sigmoid(logits: Floats) -> Floats:
    """The probabilities that log odds stand for."""
    probabilities: Floats = 0.5 + 0.5 * np.tanh(logits / 2)
    return probabilities


def teaching_features(rows: Rows) -> Floats:
    """The band sums and maxima that a teacher reads."""
    maxima = rows.quantiles.get("max", [])
    return rows.features([q for q in maxima if q.last % q.length == 0 or q.length == 12])


def teach(features: Floats, bands: int, truth: Flags, folds: Integers) -> Lesson:
    """Fit a float model of `truth`, whose scores the small integer decisions then imitate."""
    centred = features - features.mean(axis=0)
    within = centred - np.where(truth[:, None], centred[truth].mean(0), centred[~truth].mean(0))
    spread = np.sqrt(np.mean(within**2)) + 1e-3 * np.sqrt(np.mean(centred**2)) + 1e-30
    inputs = centred / spread
    shapes = _weight_shapes(bands, features.shape[1])

    def validated(scale: float) -> tuple[float, float, list[Floats]]:
        logits = []
        loss = 0.0
        for held_out in (folds == fold for fold in range(FOLDS)):
            weights, bias = _fit_sparse(inputs[~held_out], truth[~held_out], shapes, scale)
            logits.append(inputs @ weights + bias)
            loss += float(np.sum((sigmoid(logits[-1]) - truth)[held_out] ** 2))
        return loss, scale, logits

    _, scale, logits = min(map(validated, _PRIOR_SCALES), key=lambda found: found[0])
    weights, bias = _fit_sparse(inputs, truth, shapes, scale)
    return Lesson([*logits, inputs @ weights + bias], np.abs(weights[:bands]) + 1e-12)


def _weight_shapes(bands: int, features: int) -> Floats:
    """Columns that weights are likely to be made of: flat blocks of every width, and maxima."""
    position = np.arange(features)
    blocks = [
        ((position // width == block) & (position < bands)) / np.sqrt(width)
        for width in (1, 2, 4, 8, 16)
        for block in range(-(-bands // width))
    ]
    return np.column_stack([*blocks, 2 * np.eye(features)[:, bands:]])


def _fit_sparse(inputs: Floats, truth: Flags, shapes: Floats, scale: float) -> tuple[Floats, float]:
    """Each round trusts the shapes that the last one used, which favours few of them."""
    variances = np.full(shapes.shape[1], scale)
    weights, bias = np.zeros(inputs.shape[1]), 0.0
    for steps in _NEWTON_STEPS:
        precision = np.linalg.inv((shapes * variances) @ shapes.T)
        weights, bias = fit_logistic(inputs, truth, precision, (weights, bias), steps)
        used = np.abs(variances * (shapes.T @ (precision @ weights)))
        variances = scale * (0.1 + used / (used.mean() + 1e-300))
    return weights, bias


def fit_logistic(
    inputs: Floats, truth: Flags, precision: Floats, start: tuple[Floats, float], steps: int
) -> tuple[Floats, float]:
    """Newton's method, with Platt's softened labels so that separable classes stay finite."""
    targets = np.where(truth, 1 - 1 / (truth.sum() + 2), 1 / ((~truth).sum() + 2))
    design = np.column_stack([inputs, np.ones(len(inputs))])
    prior = np.pad(precision, (0, 1))
    prior[-1, -1] = 1e-6
    solution = np.append(*start)

    def objective(trial: Floats) -> float:
        logits = design @ trial
        return float(np.sum(np.logaddexp(0, logits) - targets * logits) + trial @ prior @ trial / 2)

    for _ in range(steps):
        probabilities = sigmoid(design @ solution)
        scaled = design * np.sqrt(probabilities * (1 - probabilities))[:, None]
        gradient = design.T @ (targets - probabilities) - prior @ solution
        step = np.linalg.solve(scaled.T @ scaled + prior, gradient)
        before = objective(solution)
        for _ in range(20):
            if objective(solution + step) <= before + 1e-9:
                break
            step /= 2
        solution = solution + step
    return solution[:-1], float(solution[-1])
