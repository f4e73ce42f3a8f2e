"""A network over time on one accumulator: a weight a clock from a ROM, and its past in a RAM."""

from collections.abc import Sequence

from myhdl import always, always_comb, block, concat

from rtl.arithmetic import greater_in_pairs
from rtl.axis import Axis, bits, flag, named
from rtl.constants import Constant, localparams
from rtl.detector.sequencer import (
    JUMPS,
    MOVE,
    SCALE,
    SHIFTS,
    START,
    STORING,
    NetworkWalk,
    sequencer,
    words_by_layer,
)
from rtl.detector.symbols import LARGEST, MINUS, PLUS, VALUE_BITS, LayerPlan, common_shift
from rtl.memories import Listing, ram, rom
from rtl.modules import module
from rtl.signals import Block, Signal


def clocks(layers: Sequence[LayerPlan], file: Listing) -> int:
    """At most those of a frame in which every layer runs. Fewer clear the RAM after a reset."""
    return len(file.words) + 4 * sum(words_by_layer(layers))


@block
def temporal(
    clk: Signal,
    rst: Signal,
    s_axis: Axis,
    m_axis: Axis,
    layers: Sequence[LayerPlan],
    file: Listing,
    sum_bits: int,
) -> Block:
    """A sequencer walks the ROM of symbols, and each value that a neuron gives goes to the RAM."""
    words = sum(words_by_layer(layers))
    walk, symbol = NetworkWalk(len(file.words), words), bits(2)
    stored, value = bits(VALUE_BITS), bits(VALUE_BITS)
    sizes = sum_bits, common_shift(layers)
    writing = walk.write, walk.write_at, m_axis.tdata
    return (
        module("sequencer", sequencer, walk, clk, rst, symbol, s_axis, m_axis, layers),
        named("symbols", rom(symbol, clk, walk.symbol_at, file)),
        named("values", ram(stored, clk, walk.read_at, *writing, words)),
        module("neuron", neuron, value, clk, walk, symbol, stored, s_axis.tdata, *sizes),
        module("peak", peak, m_axis.tdata, clk, walk, value, stored),
    )


@block
def neuron(
    value: Signal,
    clk: Signal,
    walk: NetworkWalk,
    symbol: Signal,
    stored: Signal,
    code: Signal,
    sum_bits: int,
    shift: int,
) -> Block:
    """Sums a neuron's bias and terms, and scales and clips the sum; or passes an input on."""
    sign = Constant("SIGN", sum_bits - 1, "the bit of the sum that is set below 0")
    largest = Constant("LARGEST", LARGEST, "to which larger values clip")
    above, padding, highest_low = shift + VALUE_BITS, sum_bits - VALUE_BITS, VALUE_BITS - 1
    all_ones, ones_above = (1 << sum_bits) - 1, (1 << padding) - 1
    total, added, term, spread = bits(sum_bits), bits(sum_bits), bits(VALUE_BITS), bits(padding)
    too_large, digit = flag(), flag()

    @always_comb
    def choose_term() -> None:
        """To shift, the low bits are added to themselves. The high bits then skip the adder, and
        with SHIFTS as its operand there, each of them needs only one cell."""
        spread.next = ones_above if walk.state[SHIFTS] else 0
        too_large.next = total[sign:above] != 0
        digit.next = symbol[0] and not walk.state[JUMPS]
        if walk.state[SHIFTS]:
            term.next = total[VALUE_BITS:]
        elif symbol == PLUS:
            term.next = stored
        elif symbol == MINUS:
            term.next = ~stored
        else:
            term.next = 0

    @always_comb
    def add() -> None:
        added.next = total + concat(spread, term)

    @always(clk.posedge)
    def accumulate() -> None:
        """A sum that will be clipped is doubled no further, so it cannot wrap."""
        if not walk.state[STORING] and (
            walk.state != SCALE or (symbol[0] and not total[sign] and not too_large)
        ):
            if walk.state == START:
                total.next = all_ones
            elif walk.state[SHIFTS]:
                total.next = concat(total[sign:highest_low], added[VALUE_BITS:1], digit)
            else:
                total.next = added

    @always_comb
    def clip() -> None:
        if walk.clearing or (total[sign] and not walk.taking):
            value.next = 0
        elif walk.taking:
            value.next = code
        elif too_large:
            value.next = largest
        else:
            value.next = total[above:shift]

    constants = SHIFTS, JUMPS, STORING, START, SCALE, PLUS, MINUS, sign, largest
    return named("constants", localparams(clk, *constants)), choose_term, add, accumulate, clip


@block
def peak(written: Signal, clk: Signal, walk: NetworkWalk, value: Signal, stored: Signal) -> Block:
    """What the RAM is given: an older tick that moves, or the larger of the value and its peak."""
    difference, faded, higher = bits(VALUE_BITS + 1), bits(VALUE_BITS), flag()

    @always_comb
    def subtract() -> None:
        difference.next = concat(False, stored) + walk.change

    @always_comb
    def fade() -> None:
        faded.next = difference[VALUE_BITS:]

    @always_comb
    def choose() -> None:
        if walk.state == MOVE or (walk.competes and higher and not difference[VALUE_BITS]):
            written.next = faded
        else:
            written.next = value

    comparison = named("comparison", greater_in_pairs(higher, faded, value))
    return named("constants", localparams(clk, MOVE)), subtract, fade, comparison, choose
