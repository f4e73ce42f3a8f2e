"""Walks the ROM a byte a clock, and says what each byte is and which operand goes with it."""

from itertools import accumulate

from myhdl import always, always_comb, block

from rtl.axis import bits, counter, flag, named
from rtl.conceptor.layout import (
    ANSWER,
    CENTRES,
    FACTORS,
    HIGH,
    INPUTS,
    LOAD,
    LOW,
    PHASE_BITS,
    PROJECTION,
    RESERVOIR,
    WAIT,
    WAYS,
    WEIGHT,
    CoreLayout,
)
from rtl.conceptor.parts import look_up
from rtl.signals import Block, Signal


class Walk:
    """Where the walk is on this clock."""

    def __init__(self, layout: CoreLayout, rom_bytes: int) -> None:
        self.pointer, self.phase, self.step = counter(rom_bytes), bits(PHASE_BITS), bits(2)
        self.row = counter(max(layout.columns, layout.transitions, layout.rank))
        self.span = counter(sum(map(len, layout.spans.values())))
        self.place = counter(layout.columns)  # within the span


@block
def sequencer(
    walk: Walk,
    clk: Signal,
    rst: Signal,
    resume: Signal,
    last_code: Signal,
    asleep: Signal,
    layout: CoreLayout,
) -> Block:
    """`resume` ends a wait: for a code, for a result to be stored, or for the answer to be taken.

    A row whose result is stored waits for that, as the operands' RAM has one port. Transitions,
    factors and centres follow with no gap. `asleep`, with the last code, skips every row.
    """
    pointer, phase, step = walk.pointer, walk.phase, walk.step
    row, span, place = walk.row, walk.span, walk.place
    spans = layout.spans
    starts = dict(zip(spans, accumulate(map(len, spans.values()), initial=0), strict=False))
    counts = {
        WAYS: layout.transitions,
        INPUTS: layout.channels,
        RESERVOIR: layout.channels + layout.neurons,  # its rows count on from the channels
        PROJECTION: layout.dimensions,
        FACTORS: layout.rank,
        CENTRES: layout.states // layout.groups,
    }
    after_inputs = RESERVOIR if layout.neurons else PROJECTION
    successors = [WAYS, INPUTS, after_inputs, PROJECTION, FACTORS, CENTRES, FACTORS, LOAD]
    first_steps = [WAIT, HIGH, *[WEIGHT] * 5, WAIT]
    last_word = layout.walked_bytes - 2

    successor, following, first_step = bits(PHASE_BITS), bits(PHASE_BITS), bits(2)
    first_span, last_row, last_place = bits(len(span)), bits(len(row)), bits(len(place))
    last_span, on_last_row, on_last_word, phase_ends, row_ends = (flag() for _ in range(5))

    @always_comb
    def endings() -> None:
        phase_ends.next = last_code if phase == LOAD else on_last_row or phase == ANSWER
        if step == LOW:
            row_ends.next = phase == WAYS or phase >= FACTORS
        else:
            row_ends.next = step == WAIT and resume

    @always_comb
    def choose() -> None:
        if not phase_ends:
            following.next = phase
        elif (phase == LOAD and asleep) or (phase == CENTRES and on_last_word):
            following.next = ANSWER
        else:
            following.next = successor

    @always(clk.posedge)
    def advance() -> None:
        on_last_row.next = row == last_row
        on_last_word.next = pointer == last_word
        if step == WEIGHT:
            place.next = place + 1
            if place == last_place:
                place.next = 0
                span.next = span + 1
                if last_span:
                    step.next = HIGH
        elif step != WAIT:
            step.next = step + 1
        if phase == LOAD:
            pointer.next = 0
            place.next = 0
        elif step != WAIT:
            pointer.next = pointer + 1
        if row_ends:
            phase.next = following
            step.next = first_step
            span.next = first_span
            row.next = row + 1
            if phase_ends and following != RESERVOIR:
                row.next = 0
        if rst:
            phase.next = LOAD
            step.next = WAIT
            row.next = 0

    phases = range(1 << PHASE_BITS)
    lasts = [each.length - 1 for own in spans.values() for each in own]
    closing = [at == len(own) for own in spans.values() for at in range(1, len(own) + 1)]
    return (
        named("successors", look_up(successor, phase, successors)),
        named("last_rows", look_up(last_row, phase, [counts.get(n, 1) - 1 for n in phases])),
        named("first_steps", look_up(first_step, following, first_steps)),
        named("first_spans", look_up(first_span, following, [starts.get(n, 0) for n in phases])),
        named("last_places", look_up(last_place, span, lasts)),
        named("last_spans", look_up(last_span, span, closing)),
        endings,
        choose,
        advance,
    )
