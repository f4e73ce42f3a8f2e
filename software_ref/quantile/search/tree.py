"""A binary tree of similar neurons, where each node encloses all the neurons below it."""

import math
from itertools import chain
from typing import NamedTuple

import numpy as np

from software_ref.arrays import Floats, Integers
from software_ref.compute.compiled import kernel
from software_ref.compute.workers import Workers
from software_ref.errors import InputError
from software_ref.quantile.search.candidates import (
    all_neurons,
    distinct_rows,
    empty_table,
    fill_neurons,
    hash_rows,
)
from software_ref.quantile.search.clustering import Branch, grow
from software_ref.quantile.search.coarse import centred_table, check_memory, rank_table
from software_ref.quantile.search.rows import Codes, SearchRows
from software_ref.quantile.search.sketches import (
    SINGLE_PRECISION_ERROR,
    SKETCH,
    Singles,
    main_axes,
    project,
)

_CLUSTER_FRAMES = 128
_BRANCHES = 8  # at least, for threads to grow


class Nodes(NamedTuple):
    """Node 0 is the root, and children come after their parent."""

    child: Integers  # the first of two neighbouring children, or 0 for a leaf
    low_row: Integers  # the coarse row of a node's lowest codes; for a leaf, its neuron
    high_row: Integers
    sketch_low: Singles  # (nodes × 2 · SKETCH)
    sketch_high: Singles
    width: Floats  # the mean distance between a node's envelopes


class RangeTree(NamedTuple):
    """Every neuron's values, clustered so that whole groups of pairs can be ruled out."""

    values: Floats  # as in `SearchRows`
    sizes: tuple[int, int]
    neurons: Integers  # as from `all_neurons`
    fine: Codes  # a row for each neuron
    slack: int
    margin: float  # how far a mean or deviation of fine codes may lie from the exact one
    typical_span: int  # of a frame's fine codes
    centres: Integers  # what each neuron's coarse row and sketch have lost, in fine codes
    coarse: Codes  # a row for each neuron, then for each envelope
    coarse_step: float  # in fine codes
    nodes: Nodes


def build_tree(frames: SearchRows, max_len: int, fit: bool, workers: Workers) -> RangeTree:
    """The tree of all neurons of up to `max_len` bins; `fit` allows a threshold."""
    bins, places = frames.codes.shape
    neurons = all_neurons(bins, max_len)
    check_memory(sum(frames.sizes), bins, max_len, frames.codes.itemsize, 1)
    fine = empty_table(len(neurons), places, frames.codes.dtype)
    fill_neurons(frames.codes, max_len, fine, workers)
    sketches, leaves = _describe(frames, fine, workers)
    if len(leaves) < 2:
        raise InputError("every training frame is flat, so no discriminant can tell them apart")
    if fit:
        centres = ((sketches[:, 0] + sketches[:, SKETCH]) / 2).astype(np.int64)
        centres = np.minimum(centres, int(frames.codes.max()))
        sketches[:, ::SKETCH] -= centres[:, None]
        coarse, step = centred_table(frames, max_len, fine, centres, workers)
    else:
        centres = np.zeros(len(neurons), np.int64)
        coarse, step = rank_table(frames, max_len, workers), 1.0

    sample = np.r_[frames.classes]
    sample = sample[np.linspace(0, len(sample) - 1, min(len(sample), _CLUSTER_FRAMES), dtype=int)]
    points = np.empty((len(neurons), len(sample)), np.float32)
    workers.share(lambda part: _pick(fine[part], centres[part], sample, points[part]), len(fine))
    nodes = _grow_nodes(points, leaves, coarse, sketches, workers)
    # Errors within ±slack move a mean by slack, and a sample deviation by at most √2 · slack.
    margin = 1.5 * frames.slack + SINGLE_PRECISION_ERROR * float(frames.codes.max())
    span = math.ceil(frames.typical_span / frames.step)
    return RangeTree(
        frames.values,
        frames.sizes,
        neurons,
        fine,
        frames.slack,
        margin,
        span,
        centres,
        coarse,
        step,
        nodes,
    )


def _describe(frames: SearchRows, fine: Codes, workers: Workers) -> tuple[Singles, Integers]:
    """Every neuron's sketch, and the neurons that differ from all before them."""
    axes = workers.map(lambda part: main_axes(fine[:, part]), frames.classes)
    weights = np.random.default_rng(0).integers(0, 2**64, fine[0].nbytes // 8, np.uint64) | 1
    sketches = np.empty((len(fine), 2, SKETCH), np.float32)
    hashes = np.empty(len(fine), np.uint64)

    def describe(rows: slice) -> None:
        for which, part in enumerate(frames.classes):
            sketches[rows, which] = project(fine[rows, part], axes[which])
        hashes[rows] = hash_rows(fine[rows], weights)

    workers.share(describe, len(fine))
    return sketches.reshape(len(fine), -1), distinct_rows(fine, hashes)


@kernel()
def _pick(fine: Codes, centres: Integers, sample: Integers, points: Singles) -> None:
    for row in range(len(fine)):
        for axis in range(sample.size):
            points[row, axis] = fine[row, sample[axis]] - centres[row]


def _grow_nodes(
    points: Singles, leaves: Integers, coarse: Codes, sketches: Singles, workers: Workers
) -> Nodes:
    count = 2 * len(leaves) - 1
    child, low_row, high_row = np.zeros((3, count), np.int64)
    lows, highs = np.empty((2, count, 2 * SKETCH), np.float32)
    nodes = Nodes(child, low_row, high_row, lows, highs, np.zeros(count))

    top = np.ones(count, bool)  # the nodes that no thread encloses

    def split(branch: Branch, share: float) -> list[Branch]:
        return grow(points, leaves, branch, max(int(len(leaves) * share), 1), child, low_row)

    def finish(branch: Branch) -> None:
        _, free, start, stop = branch
        split(branch, 0)
        below = np.arange(free, free + 2 * (stop - start - 1))
        _enclose(coarse, sketches, nodes, below)
        top[below] = False

    halves = split((0, 1, 0, len(leaves)), 0.75)
    branches = chain.from_iterable(workers.map(lambda half: split(half, 1 / _BRANCHES), halves))
    workers.map(finish, sorted(branches, key=lambda branch: branch[2] - branch[3]))
    _enclose(coarse, sketches, nodes, np.flatnonzero(top))
    return nodes


@kernel()
def _enclose(coarse: Codes, sketches: Singles, nodes: Nodes, ascending: Integers) -> None:
    """Fill the envelopes, sketch boxes and widths of some nodes, from the leaves up."""
    child, low_row, high_row, lows, highs, width = nodes
    for node in ascending[::-1]:
        left, right = child[node], child[node] + 1
        if left == 0:
            high_row[node] = low_row[node]
            for axis in range(2 * SKETCH):
                lows[node, axis] = highs[node, axis] = sketches[low_row[node], axis]
            continue
        for axis in range(2 * SKETCH):
            lows[node, axis] = min(lows[left, axis], lows[right, axis])
            highs[node, axis] = max(highs[left, axis], highs[right, axis])
        low_row[node], high_row[node] = len(sketches) + left - 1, len(sketches) + left
        low, high = coarse[low_row[node]], coarse[high_row[node]]
        low_left, low_right = coarse[low_row[left]], coarse[low_row[right]]
        for frame in range(low.size):
            low[frame] = min(low_left[frame], low_right[frame])
        high_left, high_right = coarse[high_row[left]], coarse[high_row[right]]
        for frame in range(high.size):
            high[frame] = max(high_left[frame], high_right[frame])
        total = 0
        for frame in range(high.size):
            total += high[frame] - low[frame]
        width[node] = total / high.size
