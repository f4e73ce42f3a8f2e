"""The last rounding and clipping, to unsigned codes."""

from collections.abc import Sequence

from myhdl import always, always_comb, block

from rtl.arithmetic import constant, extend
from rtl.axis import Axis, counter, named, partly_read
from rtl.constants import Constant, localparams
from rtl.memories import rom
from rtl.signals import Block, Shape, Signal

CLOCKS_A_BEAT = 2


@block
def quantiser(
    clk: Signal, rst: Signal, s_axis: Axis, m_axis: Axis, offsets: Sequence[int], shift: int
) -> Block:
    """(level + the beat's offset) >> shift, clipped to the codes that tdata holds."""
    levels, above = Shape.of(s_axis.tdata), shift + len(m_axis.tdata)
    low, high = levels.low + min(*offsets, 0), levels.high + max(*offsets, 0)
    shape = Shape.holding(min(low, -1), max(high, 1 << above))
    level, offset, total = (shape.signal() for _ in range(3))
    sign = Constant("SIGN", shape.bits - 1, "the bit that is set below code 0")
    largest = Constant("LARGEST_CODE", Shape.of(m_axis.tdata).high, "to which louder bins clip")

    @always_comb
    def add() -> None:
        total.next = level + offset
        s_axis.tready.next = not m_axis.tvalid

    @always(clk.posedge)
    def clip() -> None:
        """Clip each code, and hold it until it is taken."""
        if s_axis.tready:
            m_axis.tlast.next = s_axis.tlast
            if total[sign]:
                m_axis.tdata.next = 0
            elif total[sign:above] != 0:
                m_axis.tdata.next = largest
            else:
                m_axis.tdata.next = total[above:shift]
        m_axis.tvalid.next = s_axis.tvalid if s_axis.tready else not m_axis.tready
        if rst:
            m_axis.tvalid.next = False

    if len(set(offsets)) == 1:
        source = [named("offset", constant(offset, offsets[0]))]
    else:
        beat, meaning = counter(len(offsets)), "What is added to each bin's level, from bin 1 up."

        @always(clk.posedge)
        def count() -> None:
            if s_axis.tvalid and s_axis.tready:
                beat.next = 0 if s_axis.tlast else beat + 1
            if rst:
                beat.next = 0

        source = [named("offsets", rom(offset, clk, beat, offsets, meaning)), count]

    widened = named("level", extend(level, s_axis.tdata))
    constants = named("constants", localparams(clk, sign, largest))
    return constants, source, widened, named("fraction", partly_read(total)), add, clip
