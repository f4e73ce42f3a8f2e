"""Train a quantile pair: check the request, run the exact search, choose the input coding."""

import math
from collections.abc import Sequence

import numpy as np

from software_ref.coding import DEFAULT_BITS, Coding, check_bits
from software_ref.compute.progress import Progress, no_progress
from software_ref.data.dataset import Dataset
from software_ref.errors import InputError
from software_ref.network.search_options import DEFAULT_MAX_LEN, check_search_options
from software_ref.quantile.pair import Criterion, PairTraining, QuantilePair


def train_pair(
    data: Dataset,
    classes: Sequence[str] | None = None,
    *,
    criterion: Criterion = "b",
    max_len: int = DEFAULT_MAX_LEN,
    bits: int = DEFAULT_BITS,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> QuantilePair:
    """The best Z (θ = 0) or B (fitted θ) classifier on the training rows of two classes.

    `max_len` is the longest range in bins, `bits` the width of the input codes, and `jobs` the
    number of threads.
    """
    if criterion not in ("z", "b"):
        raise InputError(f"the criterion must be 'z' or 'b', got {criterion!r}")
    check_search_options(max_len, jobs)
    check_bits(bits)
    names = data.two_classes(classes)
    spectra = data.spectra(names)
    class0, class1 = (spectra.training_frames(name) for name in names)

    from software_ref.quantile.search import best_pair  # loads Numba

    best = best_pair(class0, class1, max_len, criterion == "b", jobs, progress)
    frames = np.concatenate([class0, class1])
    fisher = best.fisher if math.isfinite(best.fisher) else None
    pair = QuantilePair(
        best.plus,
        best.minus,
        best.threshold,
        names,
        spectra.front_end,
        # Clipping commutes with quantiles, so only the neurons' outputs need to be covered.
        Coding.covering([best.plus(frames), best.minus(frames)], bits),
        PairTraining(criterion, max_len, len(frames), best.errors, fisher, data.split_seed or 0),
    )
    return data.recorded_in(pair)
