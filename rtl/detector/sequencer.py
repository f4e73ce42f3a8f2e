"""The walk through a network over time: its state, and its addresses in the ROM and the RAM.

The RAM holds the network's inputs and then each layer's outputs, in order. Each value has a word
for every tick that the next layer reads, oldest first, so a sum reads one run of addresses.
"""

from collections.abc import Sequence
from itertools import accumulate

from myhdl import always, always_comb, block

from rtl.axis import Axis, bits, counter, flag, named
from rtl.constants import Constant, localparams
from rtl.detector.symbols import END_OF_SUM, LAST_NEURON, VALUE_BITS, LayerPlan
from rtl.signals import Block, Signal

# The states are numbered so that each of their bits steers something by itself.
STATE_BITS = SHIFTS, JUMPS, STORING = (
    Constant("SHIFTS", 0, "bit of the state: the sum is shifted, and not added to"),
    Constant("JUMPS", 1, "bit of the state: the RAM's read address is loaded"),
    Constant("STORING", 2, "bit of the state: the sum is done"),
)
STATES = START, BIAS, SUM, SCALE, AGE, FETCH, MOVE, STORE = (
    Constant("START", 2, "state: begin a neuron, or an input"),
    Constant("BIAS", 1, "state: shift the bias into the sum"),
    Constant("SUM", 0, "state: add a term"),
    Constant("SCALE", 3, "state: double the sum"),
    Constant("AGE", 4, "state: see whether the value has more ticks to move"),
    Constant("FETCH", 5, "state: read the next newer tick"),
    Constant("MOVE", 7, "state: write it over the older one"),
    Constant("STORE", 6, "state: write the newest tick, and give it if it is a score"),
)


def words_by_layer(layers: Sequence[LayerPlan]) -> list[int]:
    """The words of the RAM that each layer reads, and then those of the scores."""
    return [len(layer.neurons[0].weights) for layer in layers] + [len(layers[-1].neurons)]


class NetworkWalk:
    """Where the walk is on this clock."""

    def __init__(self, symbols: int, words: int) -> None:
        self.state, self.symbol_at = bits(3), counter(symbols)
        self.read_at, self.write_at, self.write = counter(words), counter(words), flag()
        self.clearing = flag()  # the RAM is being filled with zeros, after a reset
        self.taking = flag()  # the value is one of the network's inputs
        self.competes = flag()  # the stored value stays if it is the larger
        self.change = bits(VALUE_BITS + 1)  # 0, or its decay in two's complement: first added to it


@block
def sequencer(
    walk: NetworkWalk,
    clk: Signal,
    rst: Signal,
    symbol: Signal,
    s_axis: Axis,
    m_axis: Axis,
    layers: Sequence[LayerPlan],
) -> Block:
    """Stores a frame's inputs, and runs the layers until one has only half of a pooled tick.

    `layer` counts from 1, and is 0 for the inputs.
    """
    words = words_by_layer(layers)
    pools_before = list(accumulate((own.pools for own in layers), initial=0))
    layer, tap, last_tap, decay = counter(len(layers) + 1), bits(2), bits(2), bits(VALUE_BITS + 1)
    frame_number, pooling = (counter(1 << pools_before[-1]) for _ in range(2))
    first_input, step, following = (counter(sum(words)) for _ in range(3))
    fresh, complete, holds, giving, last_neuron = (flag() for _ in range(5))
    finished, layer_ends, restart, reading_on = (flag() for _ in range(4))
    last_layer = Constant("LAST_LAYER", len(layers), "whose values are the scores")
    last_word = Constant("LAST_WORD", sum(words) - 1, "of the RAM")
    all_ones = (1 << len(step)) - 1
    first_inputs = 0, *accumulate(words[:-2], initial=0)
    last_taps = *(own.taps - 1 for own in layers), 0
    poolings = 0, *(own.pools << count for own, count in zip(layers, pools_before, strict=False))
    holdings = 0, *(int(own.decay is not None) for own in layers)
    decays = 0, *(-(own.decay or 0) % (2 << VALUE_BITS) for own in layers)

    @always_comb
    def describe_layer() -> None:
        """`pooling` picks the bit of the frame's number that tells a pooled tick's halves apart.

        `decay` is negated, in two's complement.
        """
        first_input.next = first_inputs[int(layer)]
        last_tap.next = last_taps[int(layer)]
        pooling.next = poolings[int(layer)]
        holds.next = holdings[int(layer)]
        decay.next = decays[int(layer)]

    @always_comb
    def place_in_tick() -> None:
        walk.taking.next = layer == 0
        fresh.next = frame_number & pooling == 0
        complete.next = frame_number & pooling == pooling

    @always_comb
    def choose() -> None:
        giving.next = layer == last_layer and complete
        walk.competes.next = holds or not fresh
        walk.change.next = decay if walk.state != MOVE and fresh else 0

    @always_comb
    def handshake() -> None:
        s_axis.tready.next = walk.state == STORE and walk.taking
        m_axis.tvalid.next = walk.state == STORE and giving
        m_axis.tlast.next = last_neuron
        if walk.taking:
            finished.next = walk.state == STORE and s_axis.tvalid
            layer_ends.next = s_axis.tlast
        else:
            finished.next = walk.state == STORE and (m_axis.tready or not giving)
            layer_ends.next = last_neuron

    @always_comb
    def endings() -> None:
        walk.write.next = finished or walk.clearing or (walk.state == MOVE and fresh)
        if walk.clearing:
            restart.next = walk.write_at & last_word == last_word
        else:
            restart.next = finished and layer_ends and (layer == last_layer or not complete)

    @always(clk.posedge)
    def control() -> None:
        if walk.state == START and not walk.clearing:
            walk.state.next = SCALE if walk.taking else BIAS
        if walk.state == BIAS and symbol[1]:
            walk.state.next = SUM
        if walk.state == SUM and symbol == END_OF_SUM:
            walk.state.next = SCALE
        if walk.state == SCALE and (symbol[1] or walk.taking):
            walk.state.next = AGE
        if walk.state == AGE:
            walk.state.next = STORE if tap == last_tap else FETCH
        if walk.state == FETCH:
            walk.state.next = MOVE
        if walk.state == MOVE:
            walk.state.next = AGE
        if rst or finished:
            walk.state.next = START
        walk.clearing.next = rst or (walk.clearing and not restart)

    @always(clk.posedge)
    def count() -> None:
        if not walk.state[STORING]:
            tap.next = 0
        elif walk.state == MOVE:
            tap.next = tap + 1

        if walk.state == SUM:
            last_neuron.next = False
        elif walk.state == SCALE and symbol == LAST_NEURON:
            last_neuron.next = True

        if rst or restart:
            layer.next = 0
        elif finished and layer_ends:
            layer.next = layer + 1

        if restart:
            frame_number.next = 0 if walk.clearing else frame_number + 1

    @always_comb
    def choose_step() -> None:
        """A jump does not use the sum. With JUMPS as its operand, each bit needs only one cell."""
        step.next = all_ones if walk.state[JUMPS] else 1
        if walk.state[STORING]:
            reading_on.next = walk.state == AGE and tap != last_tap
        else:
            reading_on.next = walk.state != BIAS or symbol[1]

    @always_comb
    def add_step() -> None:
        following.next = walk.read_at + step

    @always(clk.posedge)
    def addresses() -> None:
        if walk.taking:
            walk.symbol_at.next = 0
        elif not walk.state[STORING] and not (walk.state == SCALE and symbol[1]):
            walk.symbol_at.next = walk.symbol_at + 1

        if reading_on:
            if not walk.state[JUMPS]:
                walk.read_at.next = following
            elif walk.state[SHIFTS]:
                walk.read_at.next = walk.write_at
            else:
                walk.read_at.next = first_input

        if rst or restart:
            walk.write_at.next = 0
        elif finished or walk.clearing or walk.state == MOVE:
            walk.write_at.next = walk.write_at + 1

    constants = *STATE_BITS, *STATES, END_OF_SUM, LAST_NEURON, last_layer, last_word
    return (
        named("constants", localparams(clk, *constants)),
        describe_layer,
        place_in_tick,
        choose,
        handshake,
        endings,
        control,
        count,
        choose_step,
        add_step,
        addresses,
    )
