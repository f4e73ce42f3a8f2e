"""Change the rate of a stream of sound, keeping its spectrum flat to the top of the band.

A player's resampler fades the last twentieth of the band away, and a model may read those bins.
"""

import math
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from software_ref.arrays import Floats

_TRANSITION = 0.02  # of the narrower band
PASSBAND = 1 - _TRANSITION  # the share of a lower rate's band that is left as it was
_RINGING = 1600  # samples of the lower rate, by which the filter has died away
_END = 4096  # samples whose mean is the offset at one end
_BLOCK = 2**16  # samples of the higher rate, roughly
_LIVE_BLOCK = 640  # samples of the lower rate


def resample(
    blocks: Iterable[Floats], source: int, target: int, total: int | None, keep_offset: bool = False
) -> Iterator[Floats]:
    """The first `total` samples at the `target` rate, with no delay, by overlapping FFTs.

    Rates are in hertz. Beyond each end lie zeros, or with `keep_offset` the mean at that end.
    A `total` of None is for live sound, which is given in small blocks for as long as it lasts.
    """
    down, up = (rate // math.gcd(source, target) for rate in (source, target))
    # Lengths count periods: `down` samples in, and `up` out.
    margin = -(-_RINGING // min(down, up))
    periods = 2 ** math.ceil(math.log2(max(4 * margin, _BLOCK / max(down, up))))
    least = periods - 2 * margin if total is not None else -(-_LIVE_BLOCK // min(down, up))
    held, done, gains_for = np.empty(0), 0, cache(_gains)
    for block, read in _extended(blocks, margin * down, 2 * periods * down, keep_offset):
        held, due = np.concatenate([held, block]), read * up // down if total is None else total
        while (ready := (len(held) // down - 2 * margin) // least) > 0 and done < due:
            # Live sound that has piled up is taken in larger blocks, which cost less.
            advance = least if total is not None else least << min(ready.bit_length() - 1, 4)
            taken, given = ((advance + 2 * margin) * count for count in (down, up))
            gains = gains_for(taken, given)
            kept = np.fft.rfft(held[:taken])[: len(gains)] * gains
            folded = kept[given // 2 :][::-1].conj()  # what lies past the new band aliases into it
            kept[given // 2 + 1 - len(folded) : given // 2 + 1] += folded
            sound = np.fft.irfft(kept, given)[margin * up :][: min(advance * up, due - done)]
            yield sound
            held, done = held[advance * down :], done + len(sound)


def _extended(
    blocks: Iterable[Floats], before: int, after: int, keep_offset: bool
) -> Iterator[tuple[Floats, int]]:
    """Each block, with a count of the sound's own samples so far."""
    end, read = np.empty(0), 0
    for block in blocks:
        if not len(end):
            yield np.full(before, block[:_END].mean() if keep_offset else 0.0), 0
        yield block, (read := read + len(block))
        end = np.concatenate([end, block[-_END:]])[-_END:]
    yield np.full(after, end.mean() if keep_offset else 0.0), read


def _gains(taken: int, given: int) -> Floats:
    """Going down, the fade straddles the band's edge, so that noise and its alias add up to 1."""
    edge = min(taken, given) / 2
    start = edge * (1 - _TRANSITION / 2 if given < taken else PASSBAND)
    bins = np.arange(min(taken // 2, int(start + edge * _TRANSITION)) + 1)
    through = np.clip((bins - start) / (edge * _TRANSITION), 0, 1)
    gains: Floats = np.cos(np.pi / 2 * np.sin(np.pi / 2 * through) ** 2) * given / taken
    return gains
