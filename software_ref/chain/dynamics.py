"""The equations after the discriminant, a sample at a time. Arrays are (samples × decisions)."""

import math

import numpy as np

from software_ref.arrays import Floats, Integers
from software_ref.compute.compiled import kernel


@kernel()
def differentiate(signal: Floats, rest: Floats, lag: float, memory: float, knee: float) -> Floats:
    """y, where u' = (signal − u) / lag and y' = u' − knee · sinh(y / knee) / memory.

    Times are in samples. u starts at `rest`, and y at 0.
    """
    change = np.empty_like(signal)
    leak = -math.expm1(-1 / lag)
    for column in range(signal.shape[1]):
        smooth, before, y = rest[column], rest[column], 0.0
        for row in range(len(signal)):
            rise = leak * ((before + signal[row, column]) / 2 - smooth)
            smooth, before = smooth + rise, signal[row, column]
            # The trapezoid rule, linearised about y, stays stable where the sinh is steep.
            grown = math.exp(y / knee)
            loss, slope = knee * (grown - 1 / grown) / 2, (grown + 1 / grown) / 2
            y += (rise - loss / memory) / (1 + slope / memory / 2)
            change[row, column] = y
    return change


@kernel()
def trigger(change: Floats, threshold: float, release: float) -> Integers:
    """A Schmitt trigger each way: ±1 from passing ±threshold until back within ±release."""
    pulses = np.empty(change.shape, np.int64)
    for column in range(change.shape[1]):
        pulse = 0
        for row in range(len(change)):
            y = change[row, column]
            if abs(y) > threshold:
                pulse = 1 if y > 0 else -1
            elif pulse * y < release:
                pulse = 0
            pulses[row, column] = pulse
    return pulses


@kernel()
def switch(pulses: Integers, lag: float) -> Floats:
    """x, from ½. A rising pulse gives x' = (1 − x²) / lag, and a falling one the same of 1 − x."""
    share = np.empty(pulses.shape)
    step = math.tanh(1 / lag)
    for column in range(pulses.shape[1]):
        x = 0.5
        for row in range(len(pulses)):
            if pulses[row, column] > 0:
                x = (x + step) / (1 + x * step)
            elif pulses[row, column] < 0:
                x = 1 - (1 - x + step) / (1 + (1 - x) * step)
            share[row, column] = x
    return share
