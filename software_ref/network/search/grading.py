"""Judge decisions as hardware will meet them: on coded frames, louder and softer."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from software_ref.arrays import Flags, Floats, Integers
from software_ref.coding import GAIN_HEADROOM, Coding
from software_ref.network.decision import Decision, Term
from software_ref.network.neurons import Sum
from software_ref.network.search.rows import Rows
from software_ref.network.search.teacher import fit_logistic, sigmoid

GAINS = 3
_WIDTHS = (4, 5)
_SHARE_ABOVE_CEILING = 0.003
# A raised floor hides the valleys between peaks, which are mostly noise.
_SHARES_BELOW_FLOOR = (0.003, 0.06, 0.17, 0.33)


def candidate_codings(rows: Rows, relevance: Floats, bits: int | None) -> list[Coding]:
    """Spans that clip little or more of the values that matter, finest first."""
    values = _louder_and_softer(rows, stride=-(-len(rows.values) // 1000))
    values = values[:, : rows.bands * rows.band]
    weights = np.broadcast_to(np.repeat(relevance, rows.band), values.shape)
    codings = []
    for share in _SHARES_BELOW_FLOOR:
        shares = [share, 1 - _SHARE_ABOVE_CEILING]
        ends = np.quantile(values, shares, weights=weights, method="inverted_cdf")
        low, high = math.floor(ends[0] * 4) / 4, math.floor(ends[1] * 4 + 1) / 4
        codings += [Coding.spanning(low, high, width) for width in ([bits] if bits else _WIDTHS)]
    return sorted(dict.fromkeys(codings), key=lambda coding: coding.step)


def _louder_and_softer(rows: Rows, stride: int = 1) -> Floats:
    """GAINS copies of the frames, with gains spread evenly over ±12 dB."""
    values = rows.values[::stride]
    spread = np.random.default_rng(0).random((GAINS, len(values), 1))
    gains = ((np.arange(GAINS)[:, None, None] + spread) / GAINS * 2 - 1) * GAIN_HEADROOM
    copies: Floats = (values + gains * rows.gain_response).reshape(-1, values.shape[1])
    return copies


class Grade(NamedTuple):
    """How well a decision does on some frames."""

    decision: Decision
    losses: Floats  # each frame's Brier loss, averaged over the gains
    fired: Flags  # GAINS × frames


class Grader:
    """Grades decisions on the rows' codes, played louder and softer."""

    def __init__(self, rows: Rows, coding: Coding) -> None:
        self.coding = coding
        codes = coding.encode(_louder_and_softer(rows))
        self._codes = np.asfortranarray(codes)
        self._running = np.pad(codes.T.cumsum(axis=0, dtype=np.int32), ((1, 0), (0, 0)))

    def grade(self, terms: Sequence[Term], truth: Flags, training: Flags) -> Grade:
        """Fit the threshold on the `training` rows, and score every row."""
        scores: Integers = np.zeros(len(self._codes), np.int64)
        for term in terms:
            neuron = term.neuron
            if isinstance(neuron, Sum):
                scores += term.weight * (
                    self._running[neuron.last] - self._running[neuron.first - 1]
                )
            else:
                scores += term.weight * neuron(self._codes)
        scores = scores.reshape(GAINS, -1)
        known = scores[:, training].ravel()
        centre, spread = known.mean(), known.std() + 1e-9
        inputs = ((known - centre) / spread)[:, None]
        labels = np.tile(truth[training], GAINS)
        weights, bias = fit_logistic(inputs, labels, np.full((1, 1), 1e-3), (np.zeros(1), 0.0), 8)
        slope = max(float(weights[0]), 1e-3) / spread  # a decision fires on high scores alone
        boundary = np.clip(centre - bias / slope, known.min() - 1, known.max())
        losses = ((sigmoid(slope * (scores - centre) + bias) - truth) ** 2).mean(axis=0)
        threshold = math.floor(boundary)
        return Grade(Decision(tuple(terms), threshold), losses, scores > threshold)
