"""The Markov chain of the states, counted in the training data."""

import numpy as np

from software_ref.arrays import Floats
from software_ref.conceptor.recogniser import Decoder
from software_ref.conceptor.training.examples import Examples
from software_ref.conceptor.training.settings import Layout
from software_ref.record.stored_array import StoredArray

_JUMP = 8.5  # −log of the probability of a transition that is not listed


def count_transitions(examples: Examples, layout: Layout, classes: int) -> Floats:
    """From each row's state to each column's, between neighbouring frames."""
    counts = np.zeros((classes * layout.states,) * 2)
    for piece in examples.pieces if layout.context else ():
        states = piece.states(layout)
        both = (states[:-1] >= 0) & (states[1:] >= 0)
        np.add.at(counts, (states[:-1][both], states[1:][both]), 1)
    return counts


def fit_decoder(counts: Floats, layout: Layout, most: int | None = None) -> Decoder:
    """Lists the `most` commonest transitions. Without context, every move is free."""
    targets, sources = np.nonzero(counts.T)
    seen = counts[sources, targets]
    costs = np.log((counts.sum(axis=1)[sources] + 1) / seen)
    useful = np.flatnonzero(costs < _JUMP)
    kept = np.sort(useful[np.argsort(-seen[useful], kind="stable")[:most]])
    return Decoder(
        StoredArray.of(sources[kept], "int16"),
        StoredArray.of(targets[kept], "int16"),
        StoredArray.of(costs[kept]),
        _JUMP if layout.context else 0.0,
        layout.lag,
    )
