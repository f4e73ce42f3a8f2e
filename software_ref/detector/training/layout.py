"""The shape of a network, from how long its sounds last and how many bytes it may take."""

import math
from typing import NamedTuple

from software_ref.detector.layers import stored_bytes
from software_ref.errors import InputError, option

DEFAULT_KILOBYTES = 5.3  # with the filter bank and the activations, 16 block RAMs of an iCE40
LONGEST_FRAMES = 128  # of a sound that is taught whole; a longer one is taught in parts
_MOST_POOLS = 3  # with fewer ticks a batch has too few examples of each neuron; peaks are held
_WIDTH_STEP, _WIDEST = 8, 128
_MARGIN_FRAMES = 22  # after a sound, in which its score may peak


class LayerShape(NamedTuple):
    """A `TimeLayer` without its numbers."""

    inputs: int
    taps: int
    neurons: int
    pools: bool = False
    decay: int | None = None


class NetworkShape(NamedTuple):
    """The layers, and the frames of a training stream that each example fills."""

    layers: list[LayerShape]
    slot_frames: int
    margin_frames: int

    @property
    def stride(self) -> int:
        """The frames from one tick of scores to the next."""
        return 1 << sum(layer.pools for layer in self.layers)


def shape_for(channels: int, classes: int, frames: float, kilobytes: float) -> NetworkShape:
    """The widest network within the budget whose span suits sounds of `frames` frames."""
    frames = min(frames, LONGEST_FRAMES)
    pools = min(max(round(math.log2(max(frames, 1) / 8)), 0), _MOST_POOLS)
    taps = [3] * max(pools, 1) + [4] * 2

    def layers(widths: list[int]) -> list[LayerShape]:
        sizes = zip([channels, *widths], taps, widths, strict=False)
        hidden = [LayerShape(*size, pools=place < pools) for place, size in enumerate(sizes)]
        hidden[-1] = hidden[-1]._replace(decay=3)
        return [*hidden, LayerShape(widths[-1], 1, classes)]

    def size(widths: list[int]) -> int:
        return sum(stored_bytes(each.neurons, each.taps, each.inputs) for each in layers(widths))

    widths = [_WIDTH_STEP] * len(taps)
    if not size(widths) <= 1000 * kilobytes < math.inf:
        raise InputError(
            f"the smallest detector of these classes takes {size(widths) / 1000:.2f} kB; "
            f"raise {option('kilobytes')}"
        )
    grown = True
    while grown:  # a step for each layer in turn, the last first
        grown = False
        for place in reversed(range(len(widths))):
            wider = [width + _WIDTH_STEP * (at == place) for at, width in enumerate(widths)]
            if wider[place] <= _WIDEST and size(wider) <= 1000 * kilobytes:
                widths, grown = wider, True
    margin = max(_MARGIN_FRAMES * 2**pools // 4, 8)
    slot = math.ceil((1.15 * frames + min(margin, 40)) / 16) * 16
    return NetworkShape(layers(widths), slot, margin)
