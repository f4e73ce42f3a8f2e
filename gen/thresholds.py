"""Where frames stand against a network's thresholds, and a search for frames that lie on them."""

import math
from typing import NamedTuple

import numpy as np

from software_ref.arrays import Flags, Integers
from software_ref.network import ArgMax, Network, Quantile, Tree, Votes

_WRONG_SIDE, _UNSETTLED = 2**58, 2**59  # costs beyond any distance from a threshold
_PATIENCE = 20  # rounds of the search in which no frame comes nearer
_MOST_ROUNDS = 200
_FRAMES_A_ROUND = 1024


class Standing(NamedTuple):
    """Two (frames × decisions) arrays, and each frame's class.

    A decision fires where its lead, in codes, is positive. The lead is score − threshold, or in an
    arg-max the margin over the best rival. It settles the class where its other outcome would
    give another class.
    """

    leads: Integers
    settles: Flags
    classes: Integers


def standing(network: Network, codes: Integers) -> Standing:
    """How (frames × bins) codes stand against each of the network's decisions."""
    margins, names = network.integer_margins(codes), network.classes
    classes, fired = network.join.choose(margins, names), margins > 0
    settles = np.ones(margins.shape, bool)
    match network.join:
        case ArgMax():
            # The lowest index wins a tie, so a later rival counts for one less.
            floor = np.full((len(codes), 1), -_WRONG_SIDE)
            earlier = np.maximum.accumulate(np.hstack([floor, margins[:, :-1]]), axis=1)
            later = np.maximum.accumulate(np.hstack([floor, margins[:, :0:-1]]), axis=1)[:, ::-1]
            margins = margins - np.maximum(earlier, later - 1)
        case Tree(branches):
            answers: dict[str | int, Integers | int] = {n: k for k, n in enumerate(names)}
            for index, way in reversed(list(enumerate(branches))):
                answers[index] = np.where(fired[:, index], answers[way.yes], answers[way.no])
            reached: dict[str | int, Flags | bool] = {0: True}
            for index, way in enumerate(branches):
                settles[:, index] = reached[index] & (answers[way.yes] != answers[way.no])
                for target, taken in ((way.yes, fired[:, index]), (way.no, ~fired[:, index])):
                    reached[target] = reached.get(target, False) | (reached[index] & taken)
        case Votes(branches):
            ballots = np.eye(len(names), dtype=np.int16)
            yes = ballots[[names.index(str(way.yes)) for way in branches]]
            no = ballots[[names.index(str(way.no)) for way in branches]]
            votes = fired @ yes + ~fired @ no
            for index, swing in enumerate(yes - no):
                other = votes + np.where(fired[:, index, None], -swing, swing)
                settles[:, index] = other.argmax(axis=1) != classes
    return Standing(margins, settles, classes)


def nearest_frames(
    network: Network, starts: Integers, random: np.random.Generator
) -> dict[tuple[int, bool], Integers]:
    """By (decision, whether it fires): a frame as near its threshold as the weights allow, in
    which it settles the class. A side on which no such frame was found is left out.

    The search begins at the frames `starts`. It first keeps the bins of each quantile equal,
    since memristor gates are exact on equal inputs, and frees them only where that fails.
    """
    free = np.arange(network.front_end.bins)
    tied = free.copy()
    for neuron in sorted(network.neurons, key=lambda neuron: neuron.first):
        if isinstance(neuron, Quantile):
            tied[neuron.first - 1 : neuron.last] = tied[neuron.first - 1]
    search = _ThresholdSearch(network, random)
    for groups in (tied, free):
        search.run(starts[:, groups], groups)
    found = np.flatnonzero(search.costs < _WRONG_SIDE).tolist()
    return {(goal // 2, bool(goal % 2)): search.frames[goal] for goal in found}


class _ThresholdSearch:
    """Hill climbing. Goal 2k is a lead of 0 in decision k, and goal 2k + 1 a lead of 1.

    Each frame tried is offered to every goal, which is how a tree's deep decisions are reached.
    """

    def __init__(self, network: Network, random: np.random.Generator) -> None:
        self.network, self.random = network, random
        terms = [decision.terms for decision in network.decisions]
        self.counts = np.array([len(own) for own in terms])
        self.offsets = np.cumsum(self.counts) - self.counts
        self.terms = np.array(
            [
                (t.neuron.first - 1, t.neuron.length, t.weight, t.neuron.gain)
                for o in terms
                for t in o
            ]
        )
        # With weights that share a factor, scores come only in steps of it.
        strides = [math.gcd(*(term.weight for term in own)) for own in terms]
        ranked = isinstance(network.join, ArgMax)
        self.strides = np.repeat([math.gcd(*strides)] * len(terms) if ranked else strides, 2)
        self.frames = np.zeros((len(self.strides), network.front_end.bins), np.int64)
        self.costs = np.full(len(self.strides), 2 * _UNSETTLED)
        self.wanted = np.zeros(len(self.strides), np.int64)  # the change of lead that is left

    def run(self, frames: Integers, groups: Integers) -> None:
        """Climb from `frames`, moving the bins of one number in `groups` together."""
        stalled = 0
        for _ in range(_MOST_ROUNDS):
            goals = np.flatnonzero(self.costs >= self.strides)
            if not len(goals) or stalled > _PATIENCE:
                return
            stalled = 0 if self._offer(frames, goals) else stalled + 1
            if len(goals := goals[self.costs[goals] >= self.strides[goals]]):
                tries = min(max(_FRAMES_A_ROUND // len(goals), 2), 64)
                frames = self._neighbours(np.repeat(goals, tries), groups)

    def _offer(self, frames: Integers, goals: Integers) -> bool:
        """Keep each goal's best frame, and say whether any came nearer. Ties move on."""
        leads, settles, _ = standing(self.network, frames)
        wanted = goals % 2 - leads[:, goals // 2]
        wrong_side = np.where(goals % 2, wanted > 0, wanted < 0)
        penalty = np.where(settles[:, goals // 2], wrong_side * _WRONG_SIDE, _UNSETTLED)
        costs = np.abs(wanted) + penalty
        best = costs.argmin(axis=0), np.arange(len(goals))
        nearer = (costs[best] < self.costs[goals]) & (costs[best] < _UNSETTLED)
        kept = costs[best] <= self.costs[goals]
        self.frames[goals[kept]] = frames[best[0][kept]]
        self.costs[goals[kept]], self.wanted[goals[kept]] = costs[best][kept], wanted[best][kept]
        return bool(nearer.any())

    def _neighbours(self, goals: Integers, groups: Integers) -> Integers:
        """For each of `goals`, its frame after a step toward it, and often a step at random."""
        random, count, largest = self.random, len(goals), self.network.coding.largest
        lost = self.costs[goals] >= _UNSETTLED
        frames = self.frames[np.where(lost, random.integers(len(self.frames), size=count), goals)]

        def own_terms() -> Integers:
            rows: Integers = self.offsets[goals // 2] + random.integers(self.counts[goals // 2])
            return rows

        def spans(rows: Integers) -> tuple[Flags, Integers]:
            """All or part of each term's range, and what a step of one there adds to the score."""
            first, length, weight, gain = self.terms[rows].T
            size = np.where(random.random(count) < 0.5, length, random.integers(length) + 1)
            first = first + random.integers(length - size + 1)
            inside = (groups >= groups[first, None]) & (groups <= groups[first + size - 1, None])
            return inside, weight * np.minimum(gain, size)

        anywhere = random.integers(len(self.terms), size=count)
        inside, slope = spans(mixed := np.where(random.random(count) < 0.5, own_terms(), anywhere))
        reach = np.where(lost, largest, largest ** random.uniform(-0.5, 1, count))
        aside = np.rint(random.normal(size=count) * reach / 2).astype(np.int64)
        frames += inside * aside[:, None]
        left = self.wanted[goals] - (mixed != anywhere) * aside * slope
        inside, slope = spans(own_terms())
        share = np.minimum(random.uniform(0, 2, count), 1)
        toward = np.clip(left / slope * share + random.random(count), -largest, largest)
        frames += inside * np.floor(toward).astype(np.int64)[:, None]
        moved: Integers = np.clip(frames, 0, largest)
        return moved
