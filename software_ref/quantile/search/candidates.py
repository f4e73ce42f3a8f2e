"""Every neuron's code on every frame."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from software_ref.arrays import Integers
from software_ref.compute.compiled import kernel
from software_ref.compute.workers import Workers
from software_ref.quantile.search.rows import Codes

_CACHE_LINE = 64


@kernel()
def all_neurons(bins: int, max_len: int) -> Integers:
    """Rows of (0-based first bin, length, 0-based rank), shortest ranges first."""
    neurons = np.empty((count_neurons(bins, max_len), 3), np.int64)
    row = 0
    for length in range(1, max_len + 1):
        for first in range(bins - length + 1):
            for rank in range(length):
                neurons[row, 0], neurons[row, 1], neurons[row, 2] = first, length, rank
                row += 1
    return neurons


@kernel()
def count_neurons(bins: int, max_len: int) -> int:
    """How many ranges and ranks there are."""
    return max_len * (max_len + 1) * (3 * bins - 2 * max_len + 2) // 6


def empty_table(rows: int, places: int, dtype: Any) -> Codes:
    """A table whose rows start on cache lines, so that no vector load straddles two."""
    size = rows * places * np.dtype(dtype).itemsize
    memory = np.empty(size + _CACHE_LINE, np.uint8)
    table: Codes = memory[-memory.ctypes.data % _CACHE_LINE :][:size].view(dtype)
    return table.reshape(rows, places)


@kernel()
def insert_sorted(window: NDArray[Any], size: int, column: NDArray[Any]) -> None:
    """Add one bin to `window`, whose first `size` rows are ascending in every frame."""
    top = window[size]
    for frame in range(column.size):
        top[frame] = column[frame]
    for rank in range(size):
        row = window[rank]
        for frame in range(column.size):
            low, high = min(row[frame], top[frame]), max(row[frame], top[frame])
            row[frame] = low
            top[frame] = high


def fill_neurons(columns: Codes, max_len: int, table: Codes, workers: Workers) -> None:
    """Write each neuron's codes into `table`, in the order of `all_neurons`."""
    workers.share(lambda part: _fill(columns, max_len, table, part.start, part.stop), len(columns))


@kernel()
def _fill(columns: Codes, max_len: int, table: Codes, start: int, stop: int) -> None:
    bins = len(columns)
    for first in range(start, stop):
        row, shorter = first, bins
        source, target = columns[first], table[first]
        for frame in range(source.size):
            target[frame] = source[frame]
        # A rank of a longer range is the new bin, held between two ranks of the shorter range.
        for length in range(2, min(max_len, bins - first) + 1):
            new, previous, row = columns[first + length - 1], row, shorter + first * length
            for rank in range(length):
                below = table[previous + rank - 1] if rank else new
                above = table[previous + rank] if rank < length - 1 else new
                target = table[row + rank]
                if rank:
                    for frame in range(new.size):
                        target[frame] = max(below[frame], min(new[frame], above[frame]))
                else:
                    for frame in range(new.size):
                        target[frame] = min(new[frame], above[frame])
            shorter += (bins - length + 1) * length


def distinct_rows(table: Codes, hashes: NDArray[np.uint64]) -> Integers:
    """The first of each set of equal rows. Constant bins would otherwise tie by the million."""
    return _drop_twins(table, hashes, np.argsort(hashes))


@kernel()
def hash_rows(table: Codes, weights: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """A hash of each row, by which equal neurons are found."""
    words = table.view(np.uint64)
    hashes = np.empty(len(words), np.uint64)
    for row in range(len(words)):
        total = np.uint64(0)
        for place in range(words.shape[1]):
            total += words[row, place] * weights[place]
        hashes[row] = total
    return hashes


@kernel()
def _drop_twins(table: Codes, hashes: NDArray[np.uint64], order: Integers) -> Integers:
    keep = np.ones(len(order), np.bool_)
    first = order[0]
    for row in order[1:]:
        differs = hashes[row] != hashes[first]
        if not differs:
            for frame in range(table.shape[1]):
                differs |= table[row, frame] != table[first, frame]
        if differs:
            first = row
        else:
            keep[max(row, first)] = False
            first = min(row, first)
    return np.flatnonzero(keep)
