"""The codes that envelopes are made of: one byte each, wherever that is fine enough to prune."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from software_ref.arrays import Integers
from software_ref.compute.compiled import kernel
from software_ref.compute.workers import Workers
from software_ref.errors import InputError
from software_ref.quantile.search.candidates import count_neurons, empty_table, fill_neurons
from software_ref.quantile.search.rows import Codes, SearchRows

MAX_TABLE_BYTES = 16 * 2**30
ROWS_A_NEURON = 3  # its own, and two envelopes
_FRACTION_BITS = 20
_STEPS_A_SPAN = 64  # at least, in a typical frame
_STEPS_A_CONTRAST = 3  # at least, in the largest difference between the classes' mean spectra


def check_memory(frames: int, bins: int, max_len: int, fine_bytes: int, coarse_bytes: int) -> None:
    """Refuse a search whose tables of neurons would be too large."""
    needed = count_neurons(bins, max_len) * frames * (fine_bytes + ROWS_A_NEURON * coarse_bytes)
    if needed > MAX_TABLE_BYTES:
        raise InputError(
            f"searching {frames} frames of {bins} bins with ranges up to {max_len} needs "
            f"{needed / 2**30:.0f} GB, over the limit of {MAX_TABLE_BYTES // 2**30} GB; "
            "lower --max-len or use fewer frames"
        )


def _coarse_table(frames: SearchRows, max_len: int, dtype: np.dtype[Any]) -> Codes:
    bins, places = frames.codes.shape
    check_memory(sum(frames.sizes), bins, max_len, frames.codes.itemsize, dtype.itemsize)
    return empty_table(ROWS_A_NEURON * count_neurons(bins, max_len), places, dtype)


def rank_table(frames: SearchRows, max_len: int, workers: Workers) -> Codes:
    """For Z, where only the sign of f counts, and ranks within a frame give it exactly."""
    bytes_do = len(frames.ranks) <= 256 and frames.ranks.dtype == np.uint16
    ranks = frames.ranks.astype(np.uint8) if bytes_do else frames.ranks
    table = _coarse_table(frames, max_len, ranks.dtype)
    fill_neurons(ranks, max_len, table, workers)
    return table


def centred_table(
    frames: SearchRows, max_len: int, fine: Codes, centres: Integers, workers: Workers
) -> tuple[Codes, float]:
    """For B: the fine codes less each neuron's centre, rounded down; and the size of their step.

    A fitted threshold takes up any constant, and neurons that differ by little more than one
    then share a narrow envelope.
    """
    extents = workers.share(lambda part: _extent(fine[part], centres[part]), len(fine))
    least = np.min([low for low, _ in extents], axis=0)
    spans = (np.max([high for _, high in extents], axis=0) - least)[np.r_[frames.classes]]
    multiplier = min((255 << _FRACTION_BITS) // max(int(spans.max()), 1), 1 << _FRACTION_BITS)
    step = 2**_FRACTION_BITS / max(multiplier, 1)
    mean0, mean1 = (frames.codes[:, part].mean(axis=1) for part in frames.classes)
    coarsest = min(np.median(spans) / _STEPS_A_SPAN, np.ptp(mean1 - mean0) / _STEPS_A_CONTRAST)
    dtype: np.dtype[Any] = np.dtype(np.uint8)
    if fine.itemsize > 2 or step > coarsest:
        dtype, multiplier, step = fine.dtype, 1 << _FRACTION_BITS, 1.0
    table = _coarse_table(frames, max_len, dtype)
    multipliers = np.zeros(fine.shape[1], np.int32)  # the padding stays 0
    multipliers[np.r_[frames.classes]] = multiplier
    workers.share(
        lambda part: _centre(fine[part], centres[part], least, multipliers, table[part]), len(fine)
    )
    return table, step


@kernel()
def _extent(fine: Codes, centres: Integers) -> tuple[Integers, Integers]:
    low = np.full(fine.shape[1], np.iinfo(np.int32).max, np.int32)
    high = -low
    for row in range(len(fine)):
        codes, centre = fine[row], centres[row]
        for place in range(codes.size):
            code = np.int32(codes[place] - centre)
            low[place], high[place] = min(low[place], code), max(high[place], code)
    return low.astype(np.int64), high.astype(np.int64)


@kernel()
def _centre(
    fine: Codes, centres: Integers, least: Integers, multipliers: NDArray[np.int32], table: Codes
) -> None:
    for row in range(len(fine)):
        codes, centre, target = fine[row], centres[row], table[row]
        for place in range(codes.size):
            height = codes[place] - centre - least[place]
            target[place] = (height * multipliers[place]) >> _FRACTION_BITS
