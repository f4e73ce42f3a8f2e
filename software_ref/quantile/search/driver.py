"""Prepare the search, share it among threads and report its progress."""

import heapq
import threading
from typing import NamedTuple

import numpy as np

from software_ref.arrays import Floats, Integers
from software_ref.compute.progress import Progress, no_progress
from software_ref.compute.workers import Workers, start_workers
from software_ref.network.neurons import Quantile
from software_ref.quantile.search.coarse import check_memory
from software_ref.quantile.search.criteria import RESOLUTION
from software_ref.quantile.search.descent import Ranking, descend, promise
from software_ref.quantile.search.rows import code_frames
from software_ref.quantile.search.tree import RangeTree, build_tree

_ROOT = 0
# Pairs of branches in a task, taken from far apart so that tasks last about as long.
_Z_TASK, _B_TASK = 23, 7


class Optimum(NamedTuple):
    """The best pair of neurons, and how well it does."""

    plus: Quantile
    minus: Quantile
    threshold: float
    errors: int
    fisher: float


def best_pair(
    class0: Floats,
    class1: Floats,
    max_len: int,
    fit_threshold: bool,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> Optimum:
    """The discriminant with the fewest errors, and among those the largest Fisher criterion."""
    max_len = min(max_len, class0.shape[1])
    check_memory(len(class0) + len(class1), class0.shape[1], max_len, 2, 1)
    with start_workers(jobs) as workers:
        frames = code_frames(class0, class1, workers)
        tree = build_tree(frames, max_len, fit_threshold, workers)
        search = _Search(tree, fit_threshold, RESOLUTION * frames.magnitude, workers)
        errors, fisher, plus, minus, threshold = search.run(progress)
    return Optimum(_neuron(tree, plus), _neuron(tree, minus), threshold, errors, abs(fisher))


def load_kernels(fit_threshold: bool) -> None:
    """Compile the search, or load it from the cache, by running it on a toy."""
    toy = np.sin(np.arange(64.0) ** 2).reshape(8, 8)
    best_pair(toy[:4], toy[4:] + np.arange(8), 2, fit_threshold, 1)


def _neuron(tree: RangeTree, index: int) -> Quantile:
    first, length, rank = tree.neurons[index].tolist()
    return Quantile(first + 1, first + length, rank + 1)


class _Search:
    def __init__(self, tree: RangeTree, fit: bool, min_gap: float, workers: Workers) -> None:
        self.tree, self.fit, self.min_gap, self.workers = tree, fit, min_gap, workers
        self.best: Ranking = (sum(tree.sizes) + 1, 0.0, 0, 0, 0.0)
        self.lock = threading.Lock()

    def run(self, progress: Progress) -> Ranking:
        self._climb()
        pairs = _all_pairs(np.array(self._branches()))
        count = -(-len(pairs) // (_B_TASK if self.fit else _Z_TASK))
        tasks = [pairs[first::count].copy() for first in range(count)]
        for done, _ in enumerate(self.workers.pool.map(self._visit, tasks), 1):
            progress(done / len(tasks))
        return self.best

    def _visit(self, pairs: Integers) -> None:
        found = descend(self.tree, pairs, self.best, self.fit, self.min_gap)
        with self.lock:
            self.best = min(self.best, found)

    def _climb(self) -> None:
        """Find a good pair early, since it prunes the rest: improve each neuron in turn."""
        nodes = self.tree.nodes
        leaves = np.flatnonzero(nodes.child == 0)
        leaf_of = np.zeros(len(self.tree.neurons), np.int64)
        leaf_of[nodes.low_row[leaves]] = leaves
        pairs = _all_pairs(leaves[:: -(-len(leaves) // 48)])
        pairs = pairs[pairs[:, 0] != pairs[:, 1]]
        self._visit(pairs[np.argsort(-promise(self.tree, pairs, self.fit))[:256]])
        previous = None
        while self.best != previous:
            previous = self.best
            plus, minus = leaf_of[list(previous[2:4])]
            self.workers.map(self._visit, np.array([[[plus, _ROOT]], [[_ROOT, minus]]]))

    def _branches(self) -> list[int]:
        """Subtrees that cover every neuron, small enough for a pair of them to be quick."""
        child, width = self.tree.nodes.child, self.tree.nodes.width
        wanted = max(4, round((len(child) * self.tree.coarse.shape[1]) ** 0.5 / 400))
        branches = [(-width[_ROOT], _ROOT)]
        while len(branches) < wanted and child[branches[0][1]]:
            left = int(child[heapq.heappop(branches)[1]])
            for node in (left, left + 1):
                heapq.heappush(branches, (-width[node], node))
        return [node for _, node in branches]


def _all_pairs(nodes: Integers) -> Integers:
    return np.column_stack([np.repeat(nodes, len(nodes)), np.tile(nodes, len(nodes))])
