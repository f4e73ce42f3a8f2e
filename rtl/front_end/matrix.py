"""A frame times a matrix, on one multiplier."""

from collections.abc import Sequence
from typing import TypeAlias

from myhdl import always, always_comb, block, concat

from rtl.arithmetic import extend
from rtl.axis import Axis, bits, counter, flag, named, partly_read
from rtl.constants import Constant, localparams
from rtl.memories import ram, rom
from rtl.multiply import multiply_accumulate
from rtl.signals import Block, Shape, Signal

Rows: TypeAlias = Sequence[tuple[int, int] | None]


def clocks(columns: int, rows: Rows) -> int:
    """The most clocks that a frame of `columns` values takes."""
    return columns * (1 + sum(row is not None for row in rows)) + 7 * len(rows)


@block
def matrix(
    clk: Signal,
    rst: Signal,
    s_axis: Axis,
    m_axis: Axis,
    columns: int,
    table: Sequence[int],
    rows: Rows,
    shift: int,
) -> Block:
    """Sums x[n] * table[(start + n * stride) mod its length], and rounds by `shift` bits.

    `rows` holds each beat's start and stride, or None for a beat of 0, which costs no products.
    """
    column, row, at = counter(columns), counter(len(rows)), counter(len(table))
    at_bits = len(at)
    constants = (
        size := Constant("TABLE_SIZE", len(table), "the table's address wraps here"),
        last_column := Constant("LAST_COLUMN", columns - 1, "of the values in a frame"),
        last_row := Constant("LAST_ROW", len(rows) - 1, "of the sums that are sent"),
        flag_bit := Constant(
            "COMPUTED", 2 * at_bits, "a plan's top bit, over its start and stride"
        ),
    )
    plans = [0 if own is None else 1 << flag_bit | own[0] << at_bits | own[1] for own in rows]
    plan, ahead, wrapped = bits(flag_bit + 1), bits(at_bits + 1), bits(at_bits + 1)
    source = Shape.of(s_axis.tdata)
    incoming, value = (Shape.holding(min(source.low, -1), source.high).signal() for _ in range(2))
    weight = Shape(16, signed=True).signal()
    top = shift + len(m_axis.tdata)
    total = Shape(top, signed=True).signal()
    write, fetching, planning, running, wanted, adding, settling = (flag() for _ in range(7))

    @always_comb
    def wiring() -> None:
        write.next = s_axis.tvalid and s_axis.tready
        ahead.next = concat(False, at) + concat(False, plan[at_bits:])
        m_axis.tdata.next = total[top:shift]
        m_axis.tlast.next = row == last_row

    @always_comb
    def wrap() -> None:
        wrapped.next = ahead - size

    @always(clk.posedge)
    def control() -> None:
        """Store the frame; then for each row fetch its plan, run along it, settle and send."""
        fetching.next = False
        planning.next = fetching
        wanted.next = running
        adding.next = False
        settling.next = adding
        if write or running:
            column.next = column + 1
            if column == last_column:
                column.next = 0
                s_axis.tready.next = False
                fetching.next = write
                running.next = False
                adding.next = running
        if running:
            at.next = ahead[at_bits:] if wrapped[at_bits] else wrapped[at_bits:]
        if planning:
            at.next = plan[flag_bit:at_bits]
            running.next = plan[flag_bit]
            settling.next = not plan[flag_bit]
        if settling:
            m_axis.tvalid.next = True
        if m_axis.tvalid and m_axis.tready:
            m_axis.tvalid.next = False
            row.next = 0 if m_axis.tlast else row + 1
            fetching.next = not m_axis.tlast
            s_axis.tready.next = m_axis.tlast
        if rst:
            s_axis.tready.next = True
            m_axis.tvalid.next = False
            fetching.next = False
            planning.next = False
            running.next = False
            adding.next = False
            settling.next = False
            column.next = 0
            row.next = 0

    exponent = []
    if hasattr(s_axis, "tuser"):

        @always(clk.posedge)
        def keep_exponent() -> None:
            if write:
                m_axis.tuser.next = s_axis.tuser

        exponent = [keep_exponent]

    half = 1 << shift >> 1
    return (
        named("constants", localparams(clk, *constants)),
        named("incoming", extend(incoming, s_axis.tdata)),
        named("frame", ram(value, clk, column, write, column, incoming, columns)),
        named("plans", rom(plan, clk, row, plans, "Each sum's {COMPUTED, start, stride}.")),
        named("table", rom(weight, clk, at, table, "The weights that the sums stride through.")),
        named("mac", multiply_accumulate(total, clk, value, weight, wanted, planning, half)),
        named("fraction", partly_read(total)),
        named("counted", partly_read(s_axis.tlast)),
        exponent,
        wiring,
        wrap,
        control,
    )
