"""The five ways to weight two ranges, and the weights with the largest Fisher criterion."""

import re
from typing import Literal, TypeAlias, get_args

import numpy as np

from software_ref.arrays import Floats
from software_ref.errors import InputError
from software_ref.network.neurons import MAX_RANGE, Quantile

Method: TypeAlias = Literal["monotone-owa", "owa", "ordered-lda", "balanced-lda", "lda"]
METHODS: tuple[Method, ...] = get_args(Method)
# The first and last bin of the range that is added, then of the one that is subtracted.
Ranges: TypeAlias = tuple[tuple[int, int], tuple[int, int]]

_RIDGE = 1e-10  # of the mean variance: lets bins be constant or repeat each other


def parse_ranges(text: str) -> Ranges:
    """Two ranges of 1-based bins, from text such as "62-74,1"."""
    span = r"\s*(\d{1,9})\s*(?:(?:-|–|:|\.\.)\s*(\d{1,9})\s*)?"
    if not (match := re.fullmatch(f"{span},{span}", text)):
        raise InputError(f"expected two ranges of bins such as 62-74,1, got {text!r}")
    first, last, other_first, other_last = match.groups()
    return (int(first), int(last or first)), (int(other_first), int(other_last or other_first))


def inputs(method: Method, ranges: Ranges, bins: int) -> tuple[list[Quantile], list[Quantile]]:
    """What gets a weight in each range: its bins, or its ranks from the lowest."""
    if method not in METHODS:
        raise InputError(f"there is no method {method!r}; choose {', '.join(METHODS)}")
    for first, last in ranges:
        if not (1 <= first <= last <= bins and last - first < MAX_RANGE):
            raise InputError(
                f"a range takes up to {MAX_RANGE} of the bins 1 to {bins}, got {first} to {last}"
            )
    ordered = method not in ("lda", "balanced-lda")
    plus, minus = (
        [
            Quantile(first, last, number - first + 1) if ordered else Quantile.bin(number)
            for number in range(first, last + 1)
        ]
        for first, last in ranges
    )
    return plus, minus


def is_balanced(method: Method) -> bool:
    """Whether the method's weights add up to 0, so that loudness has no effect."""
    return method not in ("lda", "ordered-lda")


def best_weights(method: Method, class0: Floats, class1: Floats, added: int) -> Floats:
    """Weights for the columns, of which the first `added` are the first range.

    With S the classes' covariance and d the difference of their means, (w·d)² / w·Sw is largest,
    over any cone of weights, at the one nearest S⁻¹d in the metric of S. That is least squares,
    non-negative for the OWAs, so each optimum is global. Plain and ordered LDA pool the classes'
    covariances by their sizes, as is usual; the others add them, as the paper's (8) does.
    """
    from scipy.optimize import nnls

    size = class0.shape[1]
    scatter = np.zeros((size, size))
    for rows in (class0, class1):
        scatter += np.cov(rows, rowvar=False) * (1 if is_balanced(method) else len(rows) - 1)
    ridge = _RIDGE * (np.trace(scatter) / size or 1.0)
    root = np.linalg.cholesky(scatter + ridge * np.eye(size))
    target = np.linalg.solve(root, class1.mean(axis=0) - class0.mean(axis=0))
    if method not in ("owa", "monotone-owa"):
        basis = np.eye(size) - is_balanced(method) / size
        weights: Floats = basis @ np.linalg.lstsq(root.T @ basis, target, rcond=1e-12)[0]
        return weights
    plus, minus = (_corners(method, length) for length in (added, size - added))
    basis = np.array([np.concatenate([one, -other]) for one in plus for other in minus]).T
    # Either class may be the one for which the first range is the louder.
    fits = {sign: nnls(root.T @ basis, sign * target) for sign in (1, -1)}
    sign = min(fits, key=lambda sign: fits[sign][1])
    mixture: Floats = fits[sign][0]
    averages: Floats = sign * basis @ mixture / (mixture.sum() or 1.0)
    return averages


def _corners(method: Method, length: int) -> Floats:
    """Rows whose mixtures are the allowed weights: single ranks, or means of the largest few."""
    rows = np.eye(length) if method == "owa" else np.triu(np.ones((length, length)))
    corners: Floats = rows / rows.sum(axis=1, keepdims=True)
    return corners
