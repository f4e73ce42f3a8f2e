"""The power of complex bins."""

from myhdl import always, always_comb, block

from rtl.axis import Axis, flag, named, partly_read
from rtl.multiply import multiply_accumulate
from rtl.signals import Block, Shape, Signal

CLOCKS_A_BIN = 5


@block
def power(clk: Signal, rst: Signal, s_axis: Axis, m_axis: Axis) -> Block:
    """Adds the squares of each two beats."""
    width = len(m_axis.tdata)
    part, total = Shape.of(s_axis.tdata).signal(), Shape(width + 1, signed=True).signal()
    second, squaring, adding, wanted, clear = (flag() for _ in range(5))

    @always_comb
    def wiring() -> None:
        m_axis.tdata.next = total[width:]
        wanted.next = squaring and not rst
        clear.next = rst or (m_axis.tvalid and m_axis.tready)

    @always(clk.posedge)
    def control() -> None:
        """Square the real part, then the imaginary, and send their sum."""
        part.next = s_axis.tdata
        squaring.next = s_axis.tvalid and s_axis.tready
        adding.next = squaring and not s_axis.tready
        if s_axis.tvalid and s_axis.tready:
            second.next = not second
            s_axis.tready.next = not second
            m_axis.tuser.next = s_axis.tuser
            m_axis.tlast.next = s_axis.tlast
        if adding:
            m_axis.tvalid.next = True
        if clear:
            second.next = False
            squaring.next = False
            adding.next = False
            s_axis.tready.next = True
            m_axis.tvalid.next = False

    return (
        named("mac", multiply_accumulate(total, clk, part, part, wanted, clear)),
        named("sign", partly_read(total)),
        wiring,
        control,
    )
