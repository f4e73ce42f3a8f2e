"""Branch and bound over all pairs of neurons under two tree nodes."""

from typing import TypeAlias

import numpy as np

from software_ref.arrays import Floats, Integers
from software_ref.compute.compiled import kernel
from software_ref.quantile.search.bounds import (
    b_may_reach,
    leaf_ceiling,
    sketch_ceiling,
    z_may_reach,
)
from software_ref.quantile.search.candidates import insert_sorted
from software_ref.quantile.search.criteria import b_errors, fisher, z_errors
from software_ref.quantile.search.rows import padded
from software_ref.quantile.search.sketches import SKETCH
from software_ref.quantile.search.tree import RangeTree

# Errors, minus the Fisher criterion, the two neurons and θ. The smallest is the best, and no two
# pairs tie, so the answer does not depend on the order of the search.
Ranking: TypeAlias = tuple[int, float, int, int, float]

_REACHES = 32  # first steps of θ in a typical frame's span
_FEW_ERRORS = 32  # above this, one error more or less prunes too little to pay for the sketches


@kernel()
def _exact_values(columns: Floats, neuron: Integers) -> Floats:
    first, length, rank = neuron[0], neuron[1], neuron[2]
    window = np.empty((length, columns.shape[1]))
    for size in range(length):
        insert_sorted(window, size, columns[first + size])
    values: Floats = window[rank]
    return values


@kernel()
def _rank_exactly(tree: RangeTree, plus: int, minus: int, fit: bool, min_gap: float) -> Ranking:
    added = _exact_values(tree.values, tree.neurons[plus])
    subtracted = _exact_values(tree.values, tree.neurons[minus])
    boundary = tree.sizes[0]
    f = np.empty(boundary + tree.sizes[1])
    for frame in range(f.size):
        place = frame if frame < boundary else frame - boundary + padded(boundary)
        f[frame] = added[place] - subtracted[place]
    errors, theta = b_errors(f, boundary, min_gap) if fit else (z_errors(f, boundary), 0.0)
    return errors, -fisher(f, boundary, fit, min_gap), plus, minus, theta


@kernel(inline="always")
def _fine_codes_pass(
    tree: RangeTree,
    plus: int,
    minus: int,
    allowed: int,
    best: Ranking,
    fit: bool,
    intervals: Integers,
) -> bool:
    """Whether two neurons that the coarse codes let through may still beat `best`."""
    fine, sizes, slack = tree.fine, tree.sizes, (tree.slack, tree.slack)
    stride, second = fine.shape[1], padded(sizes[0])
    starts = plus * stride, minus * stride, minus * stride + second, plus * stride + second
    guess, reach = tree.centres[plus] - tree.centres[minus], tree.typical_span // _REACHES
    for limit in range(allowed, max(best[0] - 2, -1), -1):
        if fit:
            if not b_may_reach(fine, starts, sizes, limit, slack, True, guess, reach, intervals):
                return False
        elif not z_may_reach(fine, starts, sizes, limit):
            return False
        if limit < best[0]:
            return True
        if leaf_ceiling(fine[plus], fine[minus], sizes, tree.margin, fit) >= -best[1]:
            return True
    return False


# Without reference counts, which take a third of the time and which threads would contend for.
@kernel(_nrt=False)
def _next_candidate(
    tree: RangeTree, pending: Integers, depth: int, best: Ranking, fit: bool, intervals: Integers
) -> tuple[int, int, int]:
    """Work through a stack of pairs of nodes, until two neurons survive every bound.

    Returns them, or −1 when the stack is empty, and the stack's depth.
    """
    child, low_row, high_row, lows, highs, width = tree.nodes
    table, sizes, margin = tree.coarse, tree.sizes, tree.margin
    stride, second = table.shape[1], padded(sizes[0])
    # Rounding down moves a difference by less than one, and θ lies anywhere between two codes.
    slack = 1, 1 + int(np.ceil(2 * tree.slack / tree.coarse_step))
    reach = int(tree.typical_span / tree.coarse_step) // _REACHES
    while depth:
        depth -= 1
        plus, minus = pending[depth, 0], pending[depth, 1]
        leaves = child[plus] == 0 and child[minus] == 0
        if leaves and plus == minus:
            continue

        # A pair that cannot win the tie-break must make fewer errors than the best.
        allowed = best[0]
        if allowed < _FEW_ERRORS:
            allowed -= sketch_ceiling(lows, highs, plus, minus, margin, fit) < -best[1]
            if allowed < 0:
                continue
        plus_row, minus_row = low_row[plus], low_row[minus]
        starts = (
            plus_row * stride,
            high_row[minus] * stride,
            minus_row * stride + second,
            high_row[plus] * stride + second,
        )
        if fit:
            if not b_may_reach(table, starts, sizes, allowed, slack, False, 0, reach, intervals):
                continue
        elif not z_may_reach(table, starts, sizes, allowed):
            continue

        if leaves:
            if _fine_codes_pass(tree, plus_row, minus_row, allowed, best, fit, intervals):
                return plus_row, minus_row, depth
            continue
        split_plus = child[minus] == 0 or (child[plus] != 0 and width[plus] >= width[minus])
        for side in range(2):
            pending[depth, 0] = child[plus] + side if split_plus else plus
            pending[depth, 1] = minus if split_plus else child[minus] + side
            depth += 1
    return -1, -1, 0


@kernel()
def descend(tree: RangeTree, pairs: Integers, best: Ranking, fit: bool, min_gap: float) -> Ranking:
    """The best of `best` and of every neuron under one node of a pair less one under the other."""
    intervals = np.empty((128, 4), np.int64)
    pending = np.empty((len(pairs) + tree.nodes.child.size, 2), np.int64)
    depth = len(pairs)
    for row in range(depth):
        pending[depth - 1 - row, 0], pending[depth - 1 - row, 1] = pairs[row, 0], pairs[row, 1]
    while depth:
        plus, minus, depth = _next_candidate(tree, pending, depth, best, fit, intervals)
        if plus >= 0:
            ranking = _rank_exactly(tree, plus, minus, fit, min_gap)
            if ranking < best:
                best = ranking
    return best


@kernel()
def promise(tree: RangeTree, pairs: Integers, fit: bool) -> Floats:
    """A guess at how good each pair of leaves is: its Fisher ceiling, if it faces the right way."""
    lows, highs = tree.nodes.sketch_low, tree.nodes.sketch_high
    scores = np.zeros(len(pairs))
    for row in range(len(pairs)):
        plus, minus = pairs[row, 0], pairs[row, 1]
        if lows[plus, SKETCH] - lows[minus, SKETCH] > lows[plus, 0] - lows[minus, 0]:
            scores[row] = sketch_ceiling(lows, highs, plus, minus, tree.margin, fit)
    return scores
