"""The passes of a layer over (streams × ticks × neurons) arrays, forwards and backwards."""

import numpy as np
from numpy.typing import NDArray

from software_ref.compute.compiled import kernel
from software_ref.detector.training.streams_kernel import Singles

Routes = NDArray[np.uint8]


@kernel(fastmath=True)
def tapped(values: Singles, taps: int) -> Singles:
    """Each tick's values beside those of the ticks before it, which are 0 before the first."""
    streams, ticks, width = values.shape
    rows = np.zeros((streams, ticks, taps, width), np.float32)
    for stream in range(streams):
        for tick in range(ticks):
            for tap in range(min(taps, tick + 1)):
                for at in range(width):
                    rows[stream, tick, tap, at] = values[stream, tick - tap, at]
    return rows


@kernel(fastmath=True)
def untapped(slopes: Singles) -> Singles:
    """The gradient of `tapped`'s values, from that of its rows."""
    streams, ticks, taps, width = slopes.shape
    total = np.zeros((streams, ticks, width), np.float32)
    for stream in range(streams):
        for tick in range(ticks):
            for tap in range(min(taps, tick + 1)):
                for at in range(width):
                    total[stream, tick - tap, at] += slopes[stream, tick, tap, at]
    return total


@kernel(fastmath=True)
def moments(sums: Singles) -> tuple[Singles, Singles]:
    """Each neuron's mean and standard deviation."""
    streams, ticks, width = sums.shape
    mean, square = np.zeros(width), np.zeros(width)
    for stream in range(streams):
        first, second = np.zeros(width, np.float32), np.zeros(width, np.float32)
        for tick in range(ticks):
            for at in range(width):
                first[at] += sums[stream, tick, at]
                second[at] += sums[stream, tick, at] * sums[stream, tick, at]
        mean += first / (streams * ticks)
        square += second / (streams * ticks)
    return mean.astype(np.float32), np.sqrt(np.maximum(square - mean**2, 1)).astype(np.float32)


@kernel(fastmath=True)
def activated(sums: Singles, biases: Singles, gains: Singles, pool: int) -> tuple[Singles, Routes]:
    """A layer's rounded, clipped and pooled outputs, and which sums their gradients reach."""
    streams, ticks, width = sums.shape
    values = np.empty((streams, ticks // pool, width), np.float32)
    routes = np.empty(sums.shape, np.uint8)
    for stream in range(streams):
        for tick in range(ticks // pool):
            early, late = pool * tick, pool * tick + pool - 1
            for at in range(width):
                first, second = sums[stream, early, at], sums[stream, late, at]
                value = (max(first, second) + biases[at]) * gains[at]
                live = (value > 0.5) & (value < 64)
                values[stream, tick, at] = min(max(np.floor(value), 0), 63)
                routes[stream, late, at] = live & (first < second)
                routes[stream, early, at] = live & (first >= second)
    return values, routes


@kernel(fastmath=True)
def deactivated(
    slopes: Singles, routes: Routes, sums: Singles, mean: Singles, spread: Singles, gains: Singles
) -> Singles:
    """Turn `sums` into their gradient, as if they were normalised; return that of the biases."""
    streams, ticks, width = sums.shape
    halving, count = ticks // slopes.shape[1] - 1, np.float32(streams * ticks)
    total, moment = np.zeros(width, np.float32), np.zeros(width, np.float32)
    for stream in range(streams):
        for tick in range(ticks):
            for at in range(width):
                slope = slopes[stream, tick >> halving, at] * routes[stream, tick, at]
                total[at] += slope
                moment[at] += slope * (sums[stream, tick, at] - mean[at])
    level, tilt = total / count, moment / (count * spread * spread)
    for stream in range(streams):
        for tick in range(ticks):
            for at in range(width):
                slope = slopes[stream, tick >> halving, at] * routes[stream, tick, at]
                centred = sums[stream, tick, at] - mean[at]
                sums[stream, tick, at] = (slope - level[at] - tilt[at] * centred) * gains[at]
    return total


@kernel()
def hold(values: Singles, decay: int) -> Routes:
    """Hold each neuron's peaks, in place. Returns where an earlier tick's value was kept."""
    streams, ticks, width = values.shape
    kept = np.zeros(values.shape, np.uint8)
    for stream in range(streams):
        for tick in range(1, ticks):
            for at in range(width):
                held = values[stream, tick - 1, at] - np.float32(decay)
                kept[stream, tick, at] = held > values[stream, tick, at]
                values[stream, tick, at] = max(held, values[stream, tick, at])
    return kept


@kernel()
def unhold(slopes: Singles, kept: Routes) -> None:
    """Pass each gradient back to the tick whose peak was held, in place."""
    streams, ticks, width = slopes.shape
    for stream in range(streams):
        for tick in range(ticks - 1, 0, -1):
            for at in range(width):
                passed = slopes[stream, tick, at] * kept[stream, tick, at]
                slopes[stream, tick - 1, at] += passed
                slopes[stream, tick, at] -= passed
