"""Every layer's arithmetic, on one multiplier: sum, shift, round, add the offset, saturate."""

from myhdl import always, always_comb, block, concat

from rtl.arithmetic import extend
from rtl.axis import bits, flag, named, partly_read
from rtl.conceptor.layout import CENTRES, LOW, PHASE_BITS, WAIT, WAYS, WEIGHT, WORD_BITS, CoreLayout
from rtl.conceptor.parts import look_up
from rtl.conceptor.sequencer import Walk
from rtl.multiply import multiply_accumulate
from rtl.signals import Block, Shape, Signal

LATENCY = 5  # from the walk's step LOW to `ready`
_WORD = Shape(WORD_BITS, signed=True)


class RomRow:
    """The row that has just been read. `word` and `phase` hold until the next one has been."""

    def __init__(self) -> None:
        self.word, self.phase = bits(WORD_BITS), bits(PHASE_BITS)
        self.is_transition = flag()  # for one clock, as a transition's word arrives
        self.result, self.ready = bits(WORD_BITS), flag()


def sum_shape(layout: CoreLayout) -> Shape:
    """That of a row's accumulator."""
    return Shape.holding(*layout.sums).join(_WORD)


def level_shape(layout: CoreLayout) -> Shape:
    """That of a row's shifted sum with its offset."""
    return Shape.holding(*layout.levels).join(_WORD)


@block
def rows(
    row: RomRow,
    clk: Signal,
    rst: Signal,
    walk: Walk,
    fetched: Signal,
    operand: Signal,
    layout: CoreLayout,
) -> Block:
    """`fetched` and `operand` come two clocks after the walk's step. A word is a flag above a
    signed offset of 15 bits. A centre saturates to 15 bits, and any other result to 8."""
    word, phase, result = row.word, row.phase, row.result
    total, size = sum_shape(layout).signal(), level_shape(layout).bits
    wide = Shape(max(len(total), max(layout.shifts.values()) + size), signed=True).signal()
    weight, value = (Shape(8, signed=True).signal() for _ in range(2))
    offset, wide_offset = Shape(15, signed=True).signal(), Shape(size, signed=True).signal()
    # These carry one bit below the point, so that the offset's adder also rounds.
    aligned, scaled, level = bits(len(wide) + 1), bits(size + 1), bits(size + 1)
    above, byte_fill, centre_fill = size + 1, (1 << size - 7) - 1, (1 << size - 14) - 1
    step_1, step_2, phase_1, phase_2 = bits(2), bits(2), bits(PHASE_BITS), bits(PHASE_BITS)
    shift, next_shift, before = bits(4), bits(4), bits(8)
    wanted, closing, adding, limiting = (flag() for _ in range(4))

    @always_comb
    def wiring() -> None:
        weight.next = fetched.signed()
        value.next = operand.signed()
        offset.next = word[15:].signed()
        wanted.next = step_2 == WEIGHT
        closing.next = step_2 == LOW
        aligned.next = concat(wide, False) >> shift

    @always(clk.posedge)
    def finish() -> None:
        step_1.next = walk.step
        step_2.next = step_1
        phase_1.next = walk.phase
        phase_2.next = phase_1
        shift.next = next_shift
        before.next = fetched
        if closing:
            word.next = concat(before, fetched)
            phase.next = phase_2
            scaled.next = aligned[above:]
        row.is_transition.next = closing and phase_2 == WAYS
        adding.next = closing and phase_2 != WAYS
        limiting.next = adding
        row.ready.next = limiting
        level.next = scaled + concat(wide_offset, True)
        result.next = level[17:1]
        if phase == CENTRES:
            if level[above:15] != 0 and level[above:15] != centre_fill:
                result.next = 0xC000 if level[size] else 0x3FFF
        elif level[above:8] != 0 and level[above:8] != byte_fill:
            result.next = 0xFF80 if level[size] else 0x007F
        if rst:
            step_1.next = WAIT
            step_2.next = WAIT
            row.is_transition.next = False
            adding.next = False
            limiting.next = False
            row.ready.next = False

    shifts = [layout.shifts.get(number, 0) for number in range(1 << PHASE_BITS)]
    return (
        named("shifts", look_up(next_shift, phase_1, shifts)),
        named("mac", multiply_accumulate(total, clk, weight, value, wanted, closing)),
        named("sum", extend(wide, total)),
        named("offsets", extend(wide_offset, offset)),
        named("high", partly_read(aligned)),
        named("fraction", partly_read(level)),
        wiring,
        finish,
    )
