"""A real-weighted sum of neurons, compared with a threshold."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from software_ref.arrays import Floats
from software_ref.data.spectra import Spectra
from software_ref.errors import InputError
from software_ref.front_end import FrontEnd
from software_ref.linear.methods import Method, Ranges, best_weights, inputs
from software_ref.network.neurons import Quantile

_NEGLIGIBLE = 1e-9  # of the largest weight


@dataclass(frozen=True, eq=False)
class LinearDiscriminant:
    """Answers `classes[1]` when the weighted sum exceeds the threshold."""

    method: Method
    neurons: tuple[Quantile, ...]
    weights: Floats
    threshold: float
    classes: tuple[str, str]
    front_end: FrontEnd

    def discriminant(self, spectra: ArrayLike) -> Floats:
        return outputs(self.neurons, self.front_end.check(spectra)) @ self.weights

    def decision_function(self, spectra: ArrayLike) -> Floats:
        return self.discriminant(spectra) - self.threshold


def fit_linear(
    data: Spectra, classes: Sequence[str] | None, method: Method, ranges: Ranges
) -> LinearDiscriminant:
    """The weights with the largest Fisher criterion, then the threshold with the fewest errors."""
    plus, minus = inputs(method, ranges, data.front_end.bins)
    names = data.two_classes(classes)
    class0, class1 = (outputs(plus + minus, data.training_frames(name)) for name in names)
    weights = best_weights(method, class0, class1, len(plus))
    merged: dict[Quantile, float] = defaultdict(float)  # ranges may overlap
    for neuron, weight in zip(plus + minus, weights, strict=True):
        merged[neuron] += weight
    least = _NEGLIGIBLE * np.abs(weights).max()
    kept = {neuron: weight for neuron, weight in merged.items() if abs(weight) > least}
    if not kept:
        raise InputError(
            f"no {method} weights on these ranges tell {names[0]!r} from {names[1]!r}; "
            "choose other --ranges"
        )
    threshold = best_threshold(class0 @ weights, class1 @ weights)
    return LinearDiscriminant(
        method, tuple(kept), np.array(list(kept.values())), threshold, names, data.front_end
    )


def outputs(neurons: Sequence[Quantile], frames: Floats) -> Floats:
    """The (frames × neurons) values of the neurons."""
    return np.column_stack([neuron(frames) for neuron in neurons])


def best_threshold(scores0: Floats, scores1: Floats) -> float:
    """As for a B classifier: the middle of the widest gap that gives the fewest errors."""
    from software_ref.quantile.search.criteria import RESOLUTION, b_errors  # loads Numba

    scores = np.concatenate([scores0, scores1])
    return b_errors(scores, len(scores0), RESOLUTION * float(np.abs(scores).max()))[1]
