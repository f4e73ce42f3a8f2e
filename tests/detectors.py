"""Small detectors with random weights, whose scores move about and cross their threshold."""

import numpy as np

from software_ref.detector import Detector, TemporalNetwork, TimeLayer, Trigger
from software_ref.front_end import FilterBank
from software_ref.front_end.filter_bank import PEAK_CODING
from software_ref.record.stored_array import StoredArray


def random_network(inputs, widths=(8, 8, 3), pools=(True, False, False), taps=3, seed=0):
    """The last layer has one tap, and the one before it holds its peaks."""
    random, layers = np.random.default_rng(seed), []
    for place, (neurons, pooling) in enumerate(zip(widths, pools, strict=True)):
        last = place == len(widths) - 1
        weights = random.integers(-1, 2, (neurons, 1 if last else taps, inputs))
        shifts = random.integers(0, 3, neurons)
        biases = (random.integers(10, 40, neurons) << shifts) - 25 * weights.sum(axis=(1, 2))
        arrays = map(StoredArray.of, (weights, biases, shifts), ("int8", "int16", "int8"))
        layers.append(TimeLayer(*arrays, pooling, 6 if place == len(widths) - 2 else None))
        inputs = neurons
    return TemporalNetwork(tuple(layers))


def random_detector(front_end=None, threshold=40, **shape):
    front_end = front_end or FilterBank(7, 2000, window_length=8, hop=8)
    network = random_network(front_end.bins, **shape)
    classes = tuple(f"c{index}" for index in range(network.output.beats))
    trigger = Trigger(len(classes), threshold, 1, 2)
    return Detector(classes, front_end, PEAK_CODING, network, trigger, True)
