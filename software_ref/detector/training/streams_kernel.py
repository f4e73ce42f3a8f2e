"""Mix peaks into a stream of powers, and code it as the filter bank would."""

import numpy as np
from numpy.typing import NDArray

from software_ref.arrays import Integers
from software_ref.compute.compiled import kernel

Singles = NDArray[np.float32]


@kernel(fastmath=True)
def add_voice(
    powers: Singles,
    roots: Singles,
    firsts: Integers,
    stops: Integers,
    warps: Singles,
    gains: Singles,
) -> None:
    """Add to each (slot × frame) the largest of its slices of `roots`, from `firsts` to `stops`.

    A slot's sound is moved by `warps` channels, and its amplitudes are multiplied by `gains`.
    """
    slots, frames, channels = powers.shape
    row, below = np.empty(channels, np.float32), np.empty(channels, np.int64)
    share = np.empty(channels, np.float32)
    for slot in range(slots):
        for channel in range(channels):
            place = min(max(channel + warps[slot], 0.0), channels - 1.001)
            below[channel], share[channel] = int(place), place - int(place)
        for frame in range(frames):
            if firsts[slot, frame] >= stops[slot, frame]:
                continue
            for channel in range(channels):
                row[channel] = roots[firsts[slot, frame], channel]
            for at in range(firsts[slot, frame] + 1, stops[slot, frame]):
                for channel in range(channels):
                    row[channel] = max(row[channel], roots[at, channel])
            for channel in range(channels):
                low = row[below[channel]]
                root = low + (row[below[channel] + 1] - low) * share[channel]
                amplitude = root * root * gains[slot, channel]
                powers[slot, frame, channel] += amplitude * amplitude


@kernel(fastmath=True)
def add_echo(powers: Singles, wetness: Singles, decays: Singles) -> None:
    """A room, in which each slot's power dies away by its decay in every frame."""
    for slot in np.flatnonzero(wetness):
        tail = np.zeros(powers.shape[2], np.float32)
        for frame in range(powers.shape[1]):
            for channel in range(len(tail)):
                dry = powers[slot, frame, channel]
                powers[slot, frame, channel] += wetness[slot] * tail[channel]
                tail[channel] = decays[slot] * (tail[channel] + dry * (1 - decays[slot]))


def coded(powers: Singles, gains: Singles) -> Singles:
    """`peak_codes`, read off a float's exponent and its two leading bits."""
    peaks = np.sqrt(powers) * gains
    codes = np.where(peaks < 8, peaks.astype(np.int32), (peaks.view(np.int32) >> 21) - 512)
    return np.minimum(codes, 63).astype(np.float32)
