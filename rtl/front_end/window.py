"""Pre-emphasis and a symmetric window, on one multiplier."""

from collections.abc import Sequence

from myhdl import always, always_comb, block, concat

from rtl.axis import Axis, bits, flag, named, partly_read
from rtl.constants import Constant, localparams
from rtl.memories import rom
from rtl.multiply import multiply_accumulate
from rtl.signals import Block, Shape, Signal

CLOCKS_A_BEAT = 4


@block
def window(
    clk: Signal,
    rst: Signal,
    s_axis: Axis,
    m_axis: Axis,
    weights: Sequence[Sequence[int]],
    shift: int,
) -> Block:
    """Each row of `weights` is a sample's own, or that of the sample before and then its own.

    With two, a frame starts one beat early. The total is rounded by `shift` bits.
    """
    length, emphasis = len(weights), len(weights[0]) == 2
    # The place counts through a power of two at the window's middle, so that inverting it folds
    # the table. A window of odd length has no such middle, and stays below it.
    kept = length if length % 2 else length // 2
    fold = max((kept - 1).bit_length(), 2)
    first_place = 0 if length % 2 else (1 << fold) - kept
    start = Constant("FIRST_PLACE", first_place, "in the table, of a frame's first weight")
    folded = Constant("FOLDED", fold, "the bit of the place that is set in the second half")
    words = [word for row in [weights[0]] * start + list(weights[:kept]) for word in row]
    place, row, address = bits(fold + 1), bits(fold), bits(fold + emphasis)
    sample, weight = (Shape(16, signed=True).signal() for _ in range(2))
    total = Shape(32, signed=True).signal()
    top = shift + len(m_axis.tdata)
    early, starting, own, adding, wanted, clear = (flag() for _ in range(6))

    @always_comb
    def handshake() -> None:
        starting.next = s_axis.tvalid and s_axis.tready and not early
        row.next = ~place[fold:] if place[folded] else place[fold:]
        m_axis.tdata.next = total[top:shift]
        clear.next = early or (m_axis.tvalid and m_axis.tready) or rst

    if emphasis:

        @always_comb
        def operands() -> None:
            address.next = concat(row, starting)
            wanted.next = (starting or own) and not rst

    else:

        @always_comb
        def operands() -> None:
            address.next = row
            wanted.next = own and not rst

    @always(clk.posedge)
    def control() -> None:
        """Take a sample, multiply it by its own weight, add, and send."""
        own.next = starting
        adding.next = own
        if s_axis.tvalid and s_axis.tready:
            sample.next = s_axis.tdata
            m_axis.tuser.next = s_axis.tuser
            m_axis.tlast.next = s_axis.tlast
            s_axis.tready.next = early
            early.next = False
        if own:
            place.next = place + 1
            if m_axis.tlast:
                place.next = start
        if adding:
            m_axis.tvalid.next = True
        if m_axis.tvalid and m_axis.tready:
            m_axis.tvalid.next = False
            s_axis.tready.next = True
            early.next = m_axis.tlast and emphasis
        if rst:
            own.next = False
            adding.next = False
            m_axis.tvalid.next = False
            s_axis.tready.next = True
            early.next = emphasis
            place.next = start

    half = 1 << shift >> 1
    meaning = f"The window from row {first_place}, with {shift} bits of fraction."
    meaning += " A row is the weight of the sample before, and then its own." * emphasis
    meaning += " The second half is the first, read backwards." * (kept < length)
    return (
        named("constants", localparams(clk, start, folded)),
        named("weights", rom(weight, clk, address, words, meaning)),
        named("mac", multiply_accumulate(total, clk, sample, weight, wanted, clear, half)),
        named("fraction", partly_read(total)),
        handshake,
        operands,
        control,
    )
