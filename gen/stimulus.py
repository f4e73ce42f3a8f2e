"""Frames of codes that exercise a model's hardware, made without any corpus."""

from dataclasses import dataclass

import numpy as np

from gen.thresholds import nearest_frames, standing
from software_ref.arrays import Integers
from software_ref.model import Model
from software_ref.network import Decision, Network, Quantile, require_network

_AT_EACH_SCORE = 16
_JOB = "generating frames of codes"


@dataclass(frozen=True)
class Stimulus:
    """Frames of codes, each with a name."""

    names: list[str]  # what a report calls each frame
    codes: Integers  # frames × bins

    @classmethod
    def numbered(cls, name: str, codes: Integers) -> "Stimulus":
        """Frames called `name 1`, `name 2` and so on."""
        return cls([f"{name} {number}" for number in range(1, len(codes) + 1)], codes)

    def __add__(self, other: "Stimulus") -> "Stimulus":
        return Stimulus(self.names + other.names, np.concatenate([self.codes, other.codes]))

    def __len__(self) -> int:
        return len(self.names)


def random_frames(model: Model, count: int, seed: int = 0) -> Stimulus:
    """Noise in which each neuron's range has a level of its own, so that every class appears."""
    random = np.random.default_rng(seed)
    largest = model.coding.largest
    level = np.repeat(random.uniform(0, largest, (count, 1)), model.front_end.bins, axis=1)
    for neuron in sorted(require_network(model, _JOB).neurons, key=lambda neuron: -neuron.length):
        level[:, neuron.first - 1 : neuron.last] = random.uniform(0, largest, (count, 1))
    noise = random.normal(size=level.shape) * random.uniform(0, largest / 4, (count, 1))
    return Stimulus.numbered("generated frame", np.clip(level + noise, 0, largest).astype(np.int64))


def corner_frames(model: Model, seed: int = 0) -> Stimulus:
    """All bins equal, full scale, ties, and scores at each threshold and one step either side."""
    network = require_network(model, _JOB)
    random = np.random.default_rng(seed)
    bins, largest = model.front_end.bins, model.coding.largest
    levels = np.array([0, 1, largest // 2, largest // 2 + 1, largest - 1, largest])
    equal = Stimulus.numbered("corner: all equal", np.repeat(levels[:, None], bins, axis=1))
    full_scale = Stimulus.numbered("corner: full scale", _two_level_frames(network) * largest)
    near_ties = random.integers(0, 2, (96, bins)) + np.repeat(levels[::2], 32)[:, None]
    corners = equal + full_scale + Stimulus.numbered("corner: ties", near_ties)

    ends = np.concatenate([full_scale.codes, random_frames(model, 512, seed).codes])
    margins = network.integer_margins(ends)
    settles = standing(network, ends).settles
    for index, decision in enumerate(network.decisions):
        decisive = settles[:, index]
        which = "the threshold" if len(network.decisions) == 1 else f"threshold {index}, frame"
        for step, place in ((-1, "one below"), (0, "at"), (1, "one above")):
            below, above = (
                # Where the decision settles the class, even a core that hides its scores shows it.
                ends[side & decisive if (side & decisive).any() else side]
                for side in (margins[:, index] <= step, margins[:, index] >= step)
            )
            frames = _frames_scoring(decision, decision.threshold + step, below, above, random)
            corners += Stimulus.numbered(f"corner: {place} {which}", frames)
    return corners + threshold_frames(network, seed)


def threshold_frames(model: Model, seed: int = 0) -> Stimulus:
    """For each decision, a frame at its threshold and one a code above, where it settles the class.

    A threshold that is one code off therefore changes a class. Where the weights cannot give such
    a score, the nearest is taken; a decision that never settles the class has no frames.
    """
    network = require_network(model, _JOB)
    starts = random_frames(network, 256, seed).codes
    found = nearest_frames(network, starts, np.random.default_rng(seed))
    names = [
        f"corner: decision {k} {'only just' if fires else 'all but'} fires" for k, fires in found
    ]
    return Stimulus(names, np.array([*found.values()], np.int64).reshape(-1, starts.shape[1]))


def _two_level_frames(network: Network) -> Integers:
    """Frames of 0 and 1 that take each score to its ends, and let each bin decide its quantile."""
    bins = network.front_end.bins
    frames = []
    for decision in network.decisions:
        weights = np.zeros(bins, np.int64)
        for term in decision.terms:
            weights[term.neuron.first - 1 : term.neuron.last] += term.weight
        frames.append((weights > 0).astype(np.int64))
    readers = np.bincount([number for neuron in network.neurons for number in neuron.bins])
    for neuron in network.neurons:
        if isinstance(neuron, Quantile):
            own_first = sorted(neuron.bins, key=lambda number: int(readers[number]))
            for turn in range(neuron.length):
                columns = np.roll(own_first, -turn) - 1
                for ones in (neuron.rank_from_top, neuron.rank_from_top - 1):
                    frames.append(np.isin(np.arange(bins), columns[:ones]).astype(np.int64))
    return np.concatenate([frames, 1 - np.array(frames)])


def _frames_scoring(
    decision: Decision, score: int, below: Integers, above: Integers, random: np.random.Generator
) -> Integers:
    """Frames with exactly this score, on paths from frames that score no more to ones no less.

    A path moves one bin by one step at a time. With weights of ±1 it must meet the score, and
    bisection finds where; with larger ones it may jump over, so spare paths are tried.
    """
    if not (len(below) and len(above)):
        return below[:0]
    paths = 4 * _AT_EACH_SCORE
    start = random.choice(below, paths)
    change = random.choice(above, paths) - start
    bins = start.shape[1]

    def walk(steps: Integers) -> Integers:
        # The bins take turns to step, each until it arrives.
        taken = (steps[:, None] + np.arange(bins)) // bins
        moved: Integers = start + np.sign(change) * np.minimum(np.abs(change), taken)
        return moved

    low, high = np.zeros(paths, np.int64), bins * np.abs(change).max(axis=1)
    while (low < high).any():
        middle = (low + high) // 2
        reached = decision.score(walk(middle)) >= score
        low, high = np.where(reached, low, middle + 1), np.where(reached, middle, high)
    frames = walk(high)
    hits: Integers = frames[decision.score(frames) == score]
    return hits[:_AT_EACH_SCORE]
