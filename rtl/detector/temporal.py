"""A network over time on one accumulator: a weight a clock from a ROM, and its past in a RAM.

The RAM holds the network's inputs and then each layer's outputs, in order. Each value has a word
for every tick that the next layer reads, oldest first, so a sum reads one run of addresses.
"""

# ruff: noqa: SIM109  # MyHDL cannot convert `in`

from collections.abc import Sequence
from itertools import accumulate

from myhdl import always, always_comb, block, concat

from rtl.arithmetic import greater_in_pairs
from rtl.axis import Axis, bits, counter, flag, named
from rtl.constants import Constant, localparams
from rtl.detector.symbols import (
    END_OF_SUM,
    LARGEST,
    LAST_NEURON,
    MINUS,
    PLUS,
    VALUE_BITS,
    WEIGHTS,
    LayerPlan,
    common_shift,
)
from rtl.memories import Listing, ram, rom
from rtl.signals import Block, Signal

STATES = CLEAR, START, BIAS, SUM, SCALE, AGE, FETCH, MOVE, STORE = (
    Constant("CLEAR", 0, "state: after a reset, fill the RAM with zeros"),
    Constant("START", 1, "state: begin a neuron, or an input"),
    Constant("BIAS", 2, "state: shift the bias into the sum"),
    Constant("SUM", 3, "state: add a term"),
    Constant("SCALE", 4, "state: double the sum"),
    Constant("AGE", 5, "state: see whether the value has more ticks to move"),
    Constant("FETCH", 6, "state: read the next newer tick"),
    Constant("MOVE", 7, "state: write it over the older one"),
    Constant("STORE", 8, "state: write the newest tick, and give it if it is a score"),
)


def words_by_layer(layers: Sequence[LayerPlan]) -> list[int]:
    """The words of the RAM that each layer reads, and then those of the scores."""
    return [len(layer.neurons[0].weights) for layer in layers] + [len(layers[-1].neurons)]


def clocks(layers: Sequence[LayerPlan], file: Listing) -> int:
    """Those of a frame in which every layer runs. No fewer clear the RAM."""
    return len(file.words) + 3 * sum(words_by_layer(layers))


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
    """Gives the last layer's values whenever they are due. `file` is the layers' `symbol_file`.

    Its `layer` counts from 1, and is 0 while the inputs are stored.
    """
    words, shift = words_by_layer(layers), common_shift(layers)
    pools_before = list(accumulate((layer.pools for layer in layers), initial=0))
    sign, above, padding = sum_bits - 1, shift + VALUE_BITS, sum_bits - VALUE_BITS
    state, layer, tap, last_tap = bits(4), counter(len(layers) + 1), bits(2), bits(2)
    frame_number, pooling = counter(1 << pools_before[-1]), counter(1 << pools_before[-1])
    symbol_at, symbol = counter(len(file.words)), bits(2)
    read_at, write_at, first_input = (counter(sum(words)) for _ in range(3))
    stored, term, value, written, decay, fall, faded = (bits(VALUE_BITS) for _ in range(7))
    total, added, difference, spread = (
        bits(n) for n in (sum_bits, sum_bits, VALUE_BITS + 1, padding)
    )
    taking, fresh, complete, holds, shifting, too_large, higher = (flag() for _ in range(7))
    ends_layer, giving, finished, layer_ends, restart, write = (flag() for _ in range(6))
    last_layer = Constant("LAST_LAYER", len(layers), "whose values are the scores")
    last_word = Constant("LAST_WORD", sum(words) - 1, "of the RAM")
    largest = Constant("LARGEST", LARGEST, "to which larger values clip")
    all_ones, ones_above = (1 << sum_bits) - 1, (1 << padding) - 1
    first_inputs = 0, *accumulate(words[:-2], initial=0)
    last_taps = *(own.taps - 1 for own in layers), 0
    poolings = 0, *(own.pools << count for own, count in zip(layers, pools_before, strict=False))
    holdings = 0, *(int(own.decay is not None) for own in layers)
    decays = 0, *(own.decay or 0 for own in layers)

    @always_comb
    def describe_layer() -> None:
        first_input.next = first_inputs[int(layer)]
        last_tap.next = last_taps[int(layer)]
        pooling.next = poolings[int(layer)]
        holds.next = holdings[int(layer)]
        decay.next = decays[int(layer)]

    @always_comb
    def conditions() -> None:
        taking.next = layer == 0
        fresh.next = frame_number & pooling == 0  # no half of a pooled tick has been stored
        complete.next = frame_number & pooling == pooling
        shifting.next = state == BIAS or state == SCALE
        too_large.next = total[sign:above] != 0

    @always_comb
    def offer() -> None:
        giving.next = layer == last_layer and complete

    @always_comb
    def handshake() -> None:
        s_axis.tready.next = state == STORE and taking
        m_axis.tvalid.next = state == STORE and giving
        m_axis.tdata.next = written
        m_axis.tlast.next = ends_layer
        layer_ends.next = s_axis.tlast if taking else ends_layer
        if taking:
            finished.next = state == STORE and s_axis.tvalid
        else:
            finished.next = state == STORE and (m_axis.tready or not giving)

    @always_comb
    def endings() -> None:
        write.next = finished or state == CLEAR or (state == MOVE and fresh)
        if state == CLEAR:
            restart.next = write_at == last_word
        else:
            restart.next = finished and layer_ends and (layer == last_layer or not complete)

    @always(clk.posedge)
    def control() -> None:
        if state == CLEAR:
            if restart:
                state.next = START
        elif state == START:
            state.next = AGE if taking else BIAS
        elif state == BIAS:
            if symbol[1]:
                state.next = SUM
        elif state == SUM:
            if symbol == END_OF_SUM:
                state.next = SCALE
        elif state == SCALE:
            if symbol[1]:
                state.next = AGE
        elif state == AGE:
            state.next = STORE if tap == last_tap else FETCH
        elif state == FETCH:
            state.next = MOVE
        elif state == MOVE:
            state.next = AGE
        elif finished:
            state.next = START
        if rst:
            state.next = CLEAR

    @always(clk.posedge)
    def count() -> None:
        if state == START:
            tap.next = 0
            ends_layer.next = False
        elif state == MOVE:
            tap.next = tap + 1
        elif state == SCALE and symbol == LAST_NEURON:
            ends_layer.next = True

        if rst or restart:
            layer.next = 0
        elif finished and layer_ends:
            layer.next = layer + 1

        if rst or state == CLEAR:
            frame_number.next = 0
        elif restart:
            frame_number.next = frame_number + 1

    @always(clk.posedge)
    def addresses() -> None:
        if taking:
            symbol_at.next = 0
        elif state == START or state == BIAS or state == SUM or (state == SCALE and not symbol[1]):
            symbol_at.next = symbol_at + 1

        if state == START or state == SCALE:
            read_at.next = write_at if taking or state == SCALE else first_input
        elif state == SUM or (state == BIAS and symbol[1]) or (state == AGE and tap != last_tap):
            read_at.next = read_at + 1

        if rst or restart:
            write_at.next = 0
        elif finished or state == MOVE or state == CLEAR:
            write_at.next = write_at + 1

    @always_comb
    def choose_term() -> None:
        # While it shifts, the adder's result is not used, and each bit then needs only one cell.
        spread.next = ones_above if shifting else 0
        if shifting:
            term.next = concat(total[VALUE_BITS - 1 :], symbol[0] and state == BIAS)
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
    def accumulate_sum() -> None:
        if state == START:
            total.next = all_ones
        elif (
            state == SUM
            or state == BIAS
            or (state == SCALE and symbol[0] and not total[sign] and not too_large)
        ):
            total.next = concat(total[sign : VALUE_BITS - 1], term) if shifting else added

    @always_comb
    def clip() -> None:
        if state == CLEAR or (total[sign] and not taking):
            value.next = 0
        elif taking:
            value.next = s_axis.tdata
        elif too_large:
            value.next = largest
        else:
            value.next = total[above:shift]
        fall.next = decay if state == STORE and fresh else 0

    @always_comb
    def subtract() -> None:
        difference.next = concat(False, stored) - concat(False, fall)

    @always_comb
    def fade() -> None:
        faded.next = difference[VALUE_BITS:]

    @always_comb
    def keep_the_larger() -> None:
        if state == MOVE or ((holds or not fresh) and higher and not difference[VALUE_BITS]):
            written.next = faded
        else:
            written.next = value

    constants = *STATES, *WEIGHTS, LAST_NEURON, last_layer, last_word, largest
    return (
        named("constants", localparams(clk, *constants)),
        describe_layer,
        conditions,
        offer,
        handshake,
        endings,
        control,
        count,
        addresses,
        named("symbols", rom(symbol, clk, symbol_at, file)),
        named("values", ram(stored, clk, read_at, write, write_at, written, sum(words))),
        choose_term,
        add,
        accumulate_sum,
        clip,
        subtract,
        fade,
        named("comparison", greater_in_pairs(higher, faded, value)),
        keep_the_larger,
    )
