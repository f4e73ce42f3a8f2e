"""Train a linear discriminant, and round it to a network that can become hardware."""

import math
from collections.abc import Sequence

import numpy as np

from software_ref.arrays import Floats, Integers
from software_ref.coding import DEFAULT_BITS, Coding, check_bits
from software_ref.compute.progress import Progress, no_progress
from software_ref.data.dataset import Dataset
from software_ref.data.spectra import Spectra
from software_ref.errors import InputError
from software_ref.linear.discriminant import LinearDiscriminant, best_threshold, fit_linear, outputs
from software_ref.linear.methods import Method, Ranges, is_balanced
from software_ref.network import Branch, Decision, Network, Term, Tree
from software_ref.network.decision import MAX_WEIGHT
from software_ref.network.model import NetworkTraining
from software_ref.network.search_options import DEFAULT_MAX_LEN
from software_ref.quantile.training import train_pair

DEFAULT_MAX_WEIGHT = 31


def train_linear(
    data: Dataset,
    classes: Sequence[str] | None = None,
    *,
    method: Method,
    ranges: Ranges | None = None,
    max_len: int = DEFAULT_MAX_LEN,
    bits: int = DEFAULT_BITS,
    max_weight: int = DEFAULT_MAX_WEIGHT,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> tuple[LinearDiscriminant, Network]:
    """The real weights and their integer form. `ranges` defaults to those of the best B pair."""
    check_bits(bits)
    if not 1 <= max_weight <= MAX_WEIGHT:
        raise InputError(f"the largest weight must be 1 to {MAX_WEIGHT}, got {max_weight}")
    if ranges is None:
        pair = train_pair(data, classes, max_len=max_len, jobs=jobs, progress=progress)
        ranges = (pair.plus.first, pair.plus.last), (pair.minus.first, pair.minus.last)
    spectra = data.spectra(data.two_classes(classes))
    linear = fit_linear(spectra, classes, method, ranges)
    return linear, data.recorded_in(_as_network(linear, spectra, bits, max_weight))


def _as_network(linear: LinearDiscriminant, data: Spectra, bits: int, max_weight: int) -> Network:
    """The threshold is fitted again, on the codes and the rounded weights."""
    frames = [data.training_frames(name) for name in linear.classes]
    weights = _whole_weights(linear.weights, max_weight, is_balanced(linear.method))
    neurons = [neuron for neuron, weight in zip(linear.neurons, weights, strict=True) if weight]
    terms = tuple(map(Term, weights[weights != 0].tolist(), neurons))
    coding = Coding.covering(outputs(neurons, np.concatenate(frames)), bits)
    scores0, scores1 = (Decision(terms, 0).score(coding.encode(rows)) for rows in frames)
    threshold = math.floor(best_threshold(scores0.astype(float), scores1.astype(float)))
    join = Tree((Branch(*linear.classes),))
    count = len(scores0) + len(scores1)
    errors = int(np.sum(scores0 > threshold) + np.sum(scores1 <= threshold))
    training = NetworkTraining(None, None, count, errors, None, data.split_seed or 0)
    decisions = (Decision(terms, threshold),)
    return Network(decisions, join, linear.classes, data.front_end, coding, training)


def _whole_weights(weights: Floats, max_weight: int, balanced: bool) -> Integers:
    scaled = weights * (max_weight / np.abs(weights).max())
    whole = np.rint(scaled).astype(np.int64)
    if balanced:  # keep the sum at zero, by moving the weights that rounding moved furthest
        excess = int(whole.sum())
        direction = int(np.sign(excess))
        whole[np.argsort(direction * (scaled - whole), kind="stable")[: abs(excess)]] -= direction
    reduced: Integers = whole // np.gcd.reduce(whole)
    return reduced
