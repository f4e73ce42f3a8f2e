"""A network over time as the string of two-bit symbols that its hardware reads, one a clock."""

from collections.abc import Sequence
from typing import NamedTuple

from rtl.constants import Constant
from rtl.memories import Listing

VALUE_BITS = 6  # of every input, activation and score
LARGEST = (1 << VALUE_BITS) - 1
ZERO = 0
WEIGHTS = PLUS, MINUS, END_OF_SUM = (
    Constant("PLUS", 1, "symbol: a weight of 1"),
    Constant("MINUS", 2, "symbol: a weight of -1, which adds 63 - x; the bias makes up for the 63"),
    Constant("END_OF_SUM", 3, "symbol: there are no more weights"),
)
LAST_NEURON = Constant("LAST_NEURON", 0, "symbol, while scaling: this neuron ends its layer")
_DOUBLE, _FINAL = 1, 2  # the bits of a symbol of the bias or the scale
_HEADING = """\
The network, a neuron in three lines of two-bit symbols.
bias:    binary digits from the highest down, with its leading ones left out; the last has 2 added.
weights: 0 is 0, 1 is +1 and 2 is -1, input by input and the oldest tick first; 3 ends them.
         A weight of -1 adds 63 - x, so the bias here is less by 63 for each.
scale:   1 doubles the sum, 3 doubles it and ends, and 2 ends. A 0 marks a layer's last neuron.
         The sum is then shifted right by {shift}, and clipped to 0 to 63."""


class NeuronTerms(NamedTuple):
    """y = clip((bias + Σ weight · x) >> shift). `weights` go input by input, oldest tick first."""

    bias: int
    weights: Sequence[int]
    shift: int


class LayerPlan(NamedTuple):
    """A layer that reads `taps` ticks of its inputs, may pool two ticks, and may hold its peaks."""

    neurons: Sequence[NeuronTerms]
    taps: int
    pools: bool
    decay: int | None


def common_shift(layers: Sequence[LayerPlan]) -> int:
    """The one shift that the hardware has. A neuron with a smaller one doubles its sum first."""
    return max(neuron.shift for layer in layers for neuron in layer.neurons)


def symbol_file(layers: Sequence[LayerPlan], sum_bits: int) -> Listing:
    """The ROM's contents, for signed sums of `sum_bits` bits."""
    shift, rows = common_shift(layers), []
    for depth, layer in enumerate(layers, 1):
        for number, neuron in enumerate(layer.neurons, 1):
            start = neuron.bias - LARGEST * list(neuron.weights).count(-1)
            count = max((~start).bit_length(), 1) if start < 0 else sum_bits
            digits = [start >> place & 1 for place in reversed(range(count))]
            doublings = [_DOUBLE] * (shift - neuron.shift) or [0]
            digits[-1] |= _FINAL
            doublings[-1] |= _FINAL
            weights = [(ZERO, PLUS, MINUS)[weight] for weight in neuron.weights]
            rows += [
                (digits, f"layer {depth}, neuron {number}: bias {neuron.bias}"),
                ([*weights, END_OF_SUM], "weights"),
                ([LAST_NEURON] * (number == len(layer.neurons)) + doublings, f">> {neuron.shift}"),
            ]
    return Listing(_HEADING.format(shift=shift), [*rows, ([0], "fetched, and never used")])
