"""Small decisions for one split, from the cheapest to the most exact, each cross-validated."""

import itertools
from typing import NamedTuple, TypeAlias

import numpy as np

from software_ref.arrays import Floats
from software_ref.network.decision import Term
from software_ref.network.neurons import Sum
from software_ref.network.search.annealing import Problem, anneal
from software_ref.network.search.rows import Rows
from software_ref.network.search.teacher import sigmoid

Terms: TypeAlias = tuple[Term, ...]

_PRICES = (0.5, 0.2, 0.11, 0.07, 0.05, 0.036, 0.026, 0.019, 0.014, 0.01, 0.006, 0.003)
_TEMPER = 2.0  # a small decision errs more than its teacher, so frames further out matter to it


class Style(NamedTuple):
    """What a decision may use, and how much fit it gives up to save a cell."""

    quantiles: str | None
    largest_weight: int
    price: float


def styles(rows: Rows) -> list[Style]:
    """The settings at which decisions are searched for, each giving another size."""
    prices = {
        (None, 1): _PRICES,
        (None, 2): _PRICES[3:],
        (None, 4): _PRICES[5:],
        ("max", 1): _PRICES[3:-1],
        ("max", 2): _PRICES[3:-1],
        ("max", 4): _PRICES[4:-1],
        ("min", 2): _PRICES[3:-1:2],
        ("max2", 2): _PRICES[4:-1:2],
    }
    return [
        Style(kind, largest, price)
        for kind, largest in prices
        for price in prices[kind, largest]
        if kind is None or kind in rows.quantiles
    ]


class Student:
    """Imitates a teacher's logits with sums and, if `kind` names one, that kind of quantile.

    `rounding` is the variance that coding adds to a bin.
    """

    def __init__(
        self, rows: Rows, kind: str | None, features: Floats, logits: Floats, rounding: float
    ) -> None:
        self._rows = rows
        self._quantiles = rows.quantiles[kind] if kind else []
        doubt = sigmoid(logits / _TEMPER) * sigmoid(-logits / _TEMPER) + 1e-9
        share = doubt / doubt.sum()
        root = np.sqrt(share)
        inputs = (features - share @ features) * root[:, None]
        target = (logits - share @ logits) * root
        gram = inputs.T @ inputs + rounding * rows.band * np.eye(features.shape[1])
        unit = np.sqrt(np.mean(np.diag(gram)))
        pull = inputs.T @ target / (np.linalg.norm(target) + 1e-300)
        self._problem = Problem(
            np.pad(gram.cumsum(axis=0).cumsum(axis=1), (1, 0)) / unit**2,
            np.pad(pull.cumsum(), (1, 0)) / unit,
            rows.bands,
            np.array([(q.first - 1, q.last) for q in self._quantiles], np.int64).reshape(-1, 2),
        )

    def learn(self, style: Style, moves: int, seed: int) -> Terms:
        bands, band = self._rows.bands, self._rows.band
        moves = min(moves if self._quantiles else moves // 2, 150 * len(self._problem.pull) ** 2)
        weights = anneal(self._problem, style.largest_weight, style.price, moves, seed).tolist()
        terms, start = [], 0
        for weight, run in itertools.groupby(weights[:bands]):
            stop = start + len(list(run))
            if weight:
                terms.append(Term(weight, Sum(start * band + 1, stop * band)))
            start = stop
        chosen = zip(weights[bands:], self._quantiles, strict=True)
        terms += [Term(weight, quantile) for weight, quantile in chosen if weight]
        return tuple(sorted(terms, key=lambda term: term.neuron.first))
