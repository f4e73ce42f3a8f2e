"""The RAM of operands: a ring of recent responses, and the codes or their projection."""

from myhdl import always, always_comb, block, concat

from rtl.arithmetic import extend
from rtl.axis import bits, counter, flag, named, partly_read
from rtl.conceptor.layout import LOAD, PROJECTION, CoreLayout
from rtl.conceptor.parts import look_up, ring_position
from rtl.conceptor.sequencer import Walk
from rtl.memories import single_port_ram
from rtl.signals import Block, Signal


@block
def operands(
    operand: Signal,
    clk: Signal,
    rst: Signal,
    walk: Walk,
    store: Signal,
    value: Signal,
    frame_ends: Signal,
    layout: CoreLayout,
) -> Block:
    """`operand` is the walk's, two clocks later. `store` keeps `value` as the walk's row's result.

    Nothing is cleared by a reset: a tap from before time 0 reads time 0.
    """
    spans = [span for own in layout.spans.values() for span in own]
    phase, row = walk.phase, walk.row
    now = counter(max(span.tap or 0 for span in spans) + 1)
    slot_bits, column_bits = len(now), len(walk.place)
    response_bits = len(counter(layout.channels + layout.neurons))
    half_bits = max(slot_bits + response_bits, column_bits)

    tap, back, slot = bits(slot_bits), bits(slot_bits + 1), bits(slot_bits)
    first, column, in_ring = bits(column_bits), bits(column_bits), bits(slot_bits + response_bits)
    ring_at, vector_at, address = bits(half_bits), bits(half_bits), bits(half_bits + 1)
    data, stored = bits(8), bits(8)
    wrapped, tapped, rests, uses_ring, write, resting, blank = (flag() for _ in range(7))

    @always_comb
    def look_back() -> None:
        back.next = concat(False, now) - concat(False, tap)

    @always_comb
    def locate() -> None:
        if store:
            uses_ring.next = phase != LOAD and phase != PROJECTION
            slot.next = now
            column.next = row[column_bits:]
        else:
            uses_ring.next = tapped
            slot.next = 0 if back[slot_bits] and not wrapped else back[slot_bits:]
            column.next = first + walk.place

    @always_comb
    def join() -> None:
        in_ring.next = concat(slot, column[response_bits:])
        operand.next = 0 if blank else stored

    @always(clk.posedge)
    def access() -> None:
        address.next = concat(True, ring_at) if uses_ring else concat(False, vector_at)
        write.next = store
        data.next = value
        resting.next = rests and back[slot_bits] and not wrapped
        blank.next = resting

    return (
        named("taps", look_up(tap, walk.span, [span.tap or 0 for span in spans])),
        named("firsts", look_up(first, walk.span, [span.first for span in spans])),
        named("rings", look_up(tapped, walk.span, [span.tap is not None for span in spans])),
        named("rest", look_up(rests, walk.span, [span.rests for span in spans])),
        named("time", ring_position(now, wrapped, clk, rst, frame_ends, 1 << slot_bits)),
        named("ring", extend(ring_at, in_ring)),
        named("vector", extend(vector_at, column)),
        named("memory", single_port_ram(stored, clk, address, write, data)),
        named("rows", partly_read(row)),
        look_back,
        locate,
        join,
        access,
    )
