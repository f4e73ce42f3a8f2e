"""The cochlea's recursions, a sample at a time and all channels abreast."""

import numpy as np

from software_ref.arrays import Floats, Integers
from software_ref.compute.compiled import kernel

STATES = 6  # two for each resonator, and one for each lag
_TRICKLE = 1e-60  # keeps digital silence from decaying into subnormal numbers, which are slow


@kernel(fastmath={"contract"})
def run_bank(
    sound: Floats, taps: Floats, feedback: Floats, leak: float, state: Floats, wanted: Integers
) -> Floats:
    """Each channel's power at the ascending samples `wanted`. `state` is carried forward.

    `sound` opens with the len(taps) − 1 samples that came before sample 0.
    """
    length, channels = taps.shape
    power, signal, done = np.empty((len(wanted), channels)), np.empty(channels), 0
    for sample in range(len(sound) - length + 1):
        signal[:] = 0.0
        for tap in range(length):
            value = sound[sample + tap]
            for channel in range(channels):
                signal[channel] += taps[tap, channel] * value
        for row in (0, 2):
            for channel in range(channels):
                last, before = state[row, channel], state[row + 1, channel]
                now = signal[channel] - feedback[0, channel] * last - feedback[1, channel] * before
                state[row, channel], state[row + 1, channel] = now + _TRICKLE, last
                signal[channel] = now - last
        for channel in range(channels):
            state[4, channel] += leak * (signal[channel] ** 2 + _TRICKLE - state[4, channel])
            state[5, channel] += leak * (state[4, channel] - state[5, channel])
        while done < len(wanted) and wanted[done] == sample:
            power[done] = state[5]
            done += 1
    return power
