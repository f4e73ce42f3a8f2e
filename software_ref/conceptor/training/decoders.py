"""The decoder's constants, from the transitions counted in the training data."""

import numpy as np

from software_ref.arrays import Floats
from software_ref.conceptor.recogniser import Decoder
from software_ref.conceptor.training.settings import Layout
from software_ref.record.stored_array import StoredArray

_JUMP = 8.5  # −log of the probability of a transition that is not listed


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
