"""ConceptorClassifier beside three peers: figures for docs/results.md.

Needs `pip install aeon reservoirpy`. Arguments, if any, name the data sets to run. Every method
gets channels standardised on the training data, and any tuning uses the training data alone.
"""

import sys
import time
from itertools import product

import numpy as np
from aeon.transformations.collection.convolution_based import MiniRocket
from numba import njit
from reservoirpy.nodes import Reservoir
from sequence_sets import DEVELOPMENT, HELD_BACK
from sklearn.linear_model import RidgeClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from software_ref.conceptor import ConceptorClassifier

RIDGES = np.logspace(-3, 4, 15)


def ours(training, labels, test):
    return ConceptorClassifier().fit(training, labels).predict(test)


@njit
def warped_distance(first, second, give_up):
    above = np.full(len(second) + 1, np.inf)
    above[0] = 0
    for step in first:
        row = np.full(len(second) + 1, np.inf)
        for j in range(len(second)):
            cost = 0.0
            for channel in range(len(step)):
                cost += (step[channel] - second[j, channel]) ** 2
            row[j + 1] = cost + min(above[j], above[j + 1], row[j])
        if row.min() >= give_up:
            break
        above = row
    return row[-1]


def nearest_neighbour(training, labels, test):
    """Dynamic time warping with no window, abandoned once it cannot win."""
    answers = []
    for sequence in test:
        least, answer = np.inf, None
        for example, label in zip(training, labels, strict=True):
            if (distance := warped_distance(sequence, example, least)) < least:
                least, answer = distance, label
        answers.append(answer)
    return answers


def echo_state_network(training, labels, test):
    """The mean and last state of 200 neurons, under a ridge. Leave-one-out picks the settings."""

    def features(reservoir, sequences):
        rows = []
        for sequence in sequences:
            states = reservoir.run(sequence)
            reservoir.reset()
            rows.append(np.concatenate([states.mean(axis=0), states[-1]]))
        return np.array(rows)

    tried, random = [], np.random.default_rng(0)
    for leak, scale in product((0.1, 0.6), (0.3, 1.5)):
        bias = random.uniform(-0.5, 0.5, 200)
        reservoir = Reservoir(
            200,
            lr=leak,
            sr=0.9,
            input_scaling=scale / np.sqrt(training[0].shape[1]),
            input_connectivity=1.0,
            bias=bias,
            seed=0,
        )
        readout = make_pipeline(StandardScaler(), RidgeClassifierCV(RIDGES))
        readout.fit(features(reservoir, training), labels)
        tried.append((readout[-1].best_score_, reservoir, readout))
    _, reservoir, readout = max(tried, key=lambda entry: entry[0])
    return readout.predict(features(reservoir, test))


def mini_rocket(training, labels, test):
    """It needs one length, so each sequence is stretched to the longest in training."""
    grid = np.linspace(0, 1, max(9, *map(len, training)))

    def stretched(sequences):
        return np.array(
            [[np.interp(grid, np.linspace(0, 1, len(s)), c) for c in s.T] for s in sequences]
        )

    model = make_pipeline(
        MiniRocket(random_state=0), StandardScaler(with_mean=False), RidgeClassifierCV(RIDGES)
    )
    return model.fit(stretched(training), np.array(labels)).predict(stretched(test))


METHODS = {
    "ours": ours,
    "ReservoirPy": echo_state_network,
    "1-NN DTW": nearest_neighbour,
    "MiniRocket": mini_rocket,
}


def measure(training, labels, test, truth):
    """Each method's accuracy in percent, and its CPU seconds to train and then to test."""
    frames = np.concatenate(training)
    mean, deviation = frames.mean(axis=0), frames.std(axis=0)
    training, test = (
        [np.ascontiguousarray((s - mean) / deviation) for s in part] for part in (training, test)
    )
    for method in METHODS.values():
        started = time.process_time()
        answers = method(training, labels, test)
        yield 100 * np.mean(np.equal(answers, truth)), time.process_time() - started


def main():
    for channels in (1, 2):  # compile
        noise = list(np.random.default_rng(0).standard_normal((4, 12, channels)))
        list(measure(noise, [0, 1] * 2, noise, [0, 1] * 2))
    print(f"| data | classes | training | {' | '.join(METHODS)} |\n{'|---' * (3 + len(METHODS))}|")
    for group, sets in (("development", DEVELOPMENT), ("held back", HELD_BACK)):
        rows = []
        for name in (name for name in sets if name in (sys.argv[1:] or sets)):
            data = sets[name]()
            rows.append(list(measure(*data)))
            print_row(f"{name} | {len(set(data[1]))} | {len(data[1])}", rows[-1])
        if rows:
            print_row(f"**mean, {group}** | |", np.mean(rows, axis=0))


def print_row(heading, results):
    cells = (f"{accuracy:.1f} ({seconds:.1f} s)" for accuracy, seconds in results)
    print(f"| {heading} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
