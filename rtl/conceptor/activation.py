"""A neuron's state from its drive: tanh from the ROM, times the bias of the previous class."""

from myhdl import always, always_comb, block, concat

from rtl.arithmetic import extend
from rtl.axis import bits, flag, named, partly_read
from rtl.conceptor.layout import LOAD, RESERVOIR, CoreLayout
from rtl.conceptor.parts import divider
from rtl.conceptor.rows import RomRow
from rtl.multiply import multiply
from rtl.signals import Block, Shape, Signal

TANH_ENTRIES = 256


def latency(layout: CoreLayout) -> int:
    """From a row's `ready` to `done`."""
    return 5 if layout.biased else 3


@block
def activation(
    state: Signal,
    done: Signal,
    table_at: Signal,
    clk: Signal,
    rst: Signal,
    row: RomRow,
    fetched: Signal,
    phase: Signal,
    best: Signal,
    layout: CoreLayout,
) -> Block:
    """`fetched` is the ROM's byte at `table_at`, two clocks later, while the walk waits.

    The table of biases holds each neuron's for every class in turn.
    """
    tanh_at, last = layout.walked_bytes, latency(layout) - 1
    entry, wide_entry, stages, driven = bits(8), bits(len(table_at)), bits(last + 1), flag()

    @always_comb
    def wiring() -> None:
        entry.next = concat(not row.result[7], row.result[7:])
        driven.next = row.ready and row.phase == RESERVOIR
        done.next = stages[last]

    @always(clk.posedge)
    def count() -> None:
        stages.next = 0 if rst else concat(stages[last:], driven)

    shared = named("entries", extend(wide_entry, entry)), wiring, count
    if not layout.biased:

        @always(clk.posedge)
        def read_tanh() -> None:
            table_at.next = wide_entry + tanh_at

        unread = named("phases", partly_read(phase)), named("states", partly_read(best))
        return shared, read_tanh, named("tanh", extend(state, fetched)), unread

    biases_at, classes = tanh_at + TANH_ENTRIES, layout.classes
    previous, wide_previous, bias_at = bits(len(best)), bits(len(table_at)), bits(len(table_at))
    tanh, bias = (Shape(8, signed=True).signal() for _ in range(2))
    product, rounded, loading = Shape(16, signed=True).signal(), bits(9), flag()

    @always_comb
    def scale() -> None:
        loading.next = phase == LOAD
        bias.next = fetched.signed()
        rounded.next = product[15:6] + 1

    @always_comb
    def halve() -> None:
        state.next = rounded[9:1]

    @always(clk.posedge)
    def read_both() -> None:
        table_at.next = wide_entry + tanh_at if driven else bias_at
        tanh.next = bias
        if phase != RESERVOIR:
            bias_at.next = wide_previous + biases_at
        elif done:
            bias_at.next = bias_at + classes

    return (
        shared,
        named("owner", divider(previous, clk, loading, best, layout.states_per_class)),
        named("previous", extend(wide_previous, previous)),
        named("multiplier", multiply(product, clk, tanh, bias)),
        named("product", partly_read(product)),
        named("fraction", partly_read(rounded)),
        scale,
        halve,
        read_both,
    )
