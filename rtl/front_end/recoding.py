"""From one coding to another, by a table."""

from collections.abc import Sequence

from myhdl import always_comb, block

from rtl.axis import Axis, named, partly_read
from rtl.signals import Block, Signal


@block
def recoding(clk: Signal, rst: Signal, s_axis: Axis, m_axis: Axis, table: Sequence[int]) -> Block:
    """Each code's entry in `table`, on the same clock."""
    entries = tuple(table)

    @always_comb
    def look_up() -> None:
        m_axis.tdata.next = entries[int(s_axis.tdata)]

    @always_comb
    def wiring() -> None:
        m_axis.tvalid.next = s_axis.tvalid
        m_axis.tlast.next = s_axis.tlast
        s_axis.tready.next = m_axis.tready

    return look_up, wiring, named("clock", partly_read(clk)), named("reset", partly_read(rst))
