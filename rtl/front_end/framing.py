"""A ring of samples that is read out as frames."""

from myhdl import always, always_comb, block, concat

from rtl.arithmetic import extend
from rtl.axis import Axis, bits, counter, flag, named, partly_read
from rtl.constants import Constant, localparams
from rtl.memories import single_port_ram
from rtl.signals import Block, Shape, Signal


def clocks(length: int, hop: int, lead: int, remove_dc: bool) -> int:
    """The most clocks that a frame takes."""
    summed = lead + (1 << (length - 1).bit_length()) if remove_dc else 0
    return 2 * summed + 5 * (lead + length) + hop + 4


@block
def _without_offset(
    centred: Signal, clk: Signal, stored: Signal, clear: Signal, add: Signal, count_bits: int
) -> Block:
    """`stored` less the mean of the 2^`count_bits` samples that came with `add`.

    `centred` has 17 bits, and then as many of the mean's fraction as it has room for.
    """
    fraction = len(centred) - 17
    level, total, addend = bits(16), bits(16 + count_bits), bits(16 + count_bits)
    widened = bits(len(centred))
    top, low = len(total), count_bits - fraction

    @always_comb
    def make_unsigned() -> None:
        level.next = concat(not stored[15], stored[15:])

    @always(clk.posedge)
    def accumulate() -> None:
        if clear:
            total.next = 0
        elif add:
            total.next = total + addend

    @always_comb
    def subtract() -> None:
        centred.next = (widened << fraction) - concat(False, total[top:low])

    copies = named("addend", extend(addend, level)), named("widened", extend(widened, level))
    return make_unsigned, copies, accumulate, subtract


@block
def framing(
    clk: Signal,
    rst: Signal,
    s_axis: Axis,
    m_axis: Axis,
    length: int,
    hop: int,
    lead: int,
    offset_fraction: int | None = None,
) -> Block:
    """Reads each frame to find its loudest sample, and again to send it shifted up to suit.

    Samples are 16 bits, and the shift is 7 - tuser. `lead` is 0 or 1: the sample before a frame.
    `surplus` counts the samples that have come beyond the next frame's last.
    Where DC is removed, a reading before these finds the frame's offset, to `offset_fraction` bits
    of fraction, and the frame is sent without it, halved.
    """
    span, count_bits = lead + length, (length - 1).bit_length()
    spare = 4 + min(hop // 4, span)  # for the samples that arrive while a frame is being read
    depth = 1 << (span + spare - 1).bit_length()
    constants = [
        final := Constant("LAST_SAMPLE", span - 1, "of a frame, counted from 0"),
        step := Constant("HOP", hop, "samples from one frame to the next"),
        turn := Constant("RING_HOP", hop % depth, "the same, round the ring"),
        full := Constant("MOST_SURPLUS", depth - span, "at which the ring is full"),
        window := Constant("WINDOW", length, "samples that the first frame waits for"),
    ]
    surplus = Shape.holding(-max(hop, length), max(hop, depth - span)).signal()
    surplus_sign = len(surplus) - 1
    write_at, frame_at, index, address = (counter(depth) for _ in range(4))
    width = 16 if offset_fraction is None else 17 + min(offset_fraction, count_bits)
    sign, upper, kept = width - 1, width - 8, width - 16
    stored = bits(16)
    sample, by_one, by_two, boosted = (bits(width) for _ in range(4))
    loudness = bits(7)  # the upper bits of every magnitude, ORed
    write, idle, scanning, reading, arrived, done, before_first, unmeasured = (
        flag() for _ in range(8)
    )
    has_lead = bool(lead)

    @always_comb
    def accept() -> None:
        s_axis.tready.next = surplus != full and not reading and not done

    @always_comb
    def take() -> None:
        write.next = s_axis.tvalid and s_axis.tready

    if offset_fraction is None:

        @always_comb
        def fetch() -> None:
            address.next = frame_at + index if reading else write_at
            sample.next = 0 if before_first and index == 0 else stored
            unmeasured.next = idle

        @always(clk.posedge)
        def walk() -> None:
            """Two readings: scanning for the peak, and sending."""
            if idle and not surplus[surplus_sign]:
                scanning.next = True
            if arrived:
                index.next = index + 1
                if index == final:
                    index.next = 0
                    scanning.next = False
            if rst:
                index.next = 0

        centring = []
    else:
        half = 1 << count_bits - 1
        constants += [
            head_end := Constant("HEAD_END", lead + half - 1, "the offset sums samples to here,"),
            tail_start := Constant("TAIL_START", span - half, "and then from here to the last"),
        ]
        summing, in_head, add = flag(), flag(), flag()

        @always_comb
        def fetch() -> None:
            """After a reset, the first sample also stands for the one before it."""
            address.next = frame_at + index if reading else write_at
            if before_first and reading and index == 0:
                address.next[0] = True
            unmeasured.next = summing
            add.next = arrived and summing and not (has_lead and index == 0)

        @always(clk.posedge)
        def walk() -> None:
            """Three readings: summing for the offset, scanning for the peak, and sending."""
            if idle:
                scanning.next = True
                summing.next = True
                in_head.next = True
            if arrived:
                index.next = index + 1
                if in_head and index == head_end:
                    index.next = tail_start
                    in_head.next = False
                if index == final:
                    index.next = 0
                    summing.next = False
                    scanning.next = summing
            if rst:
                index.next = 0

        centring = [
            named("offset", _without_offset(sample, clk, stored, idle, add, count_bits)),
            named("fraction", partly_read(boosted)),
        ]

    @always_comb
    def shift_one() -> None:
        by_one.next = sample if m_axis.tuser[0] else sample << 1

    @always_comb
    def shift_two() -> None:
        by_two.next = by_one if m_axis.tuser[1] else by_one << 2

    @always_comb
    def shift_four() -> None:
        boosted.next = by_two if m_axis.tuser[2] else by_two << 4

    @always(clk.posedge)
    def measure() -> None:
        """The exponent is the place of the highest bit that any magnitude has."""
        if unmeasured:
            loudness.next = 0
        elif arrived and scanning:
            if sample[sign]:
                loudness.next = loudness | ~sample[sign:upper]
            else:
                loudness.next = loudness | sample[sign:upper]
        if loudness[6]:
            m_axis.tuser.next = 7
        elif loudness[5]:
            m_axis.tuser.next = 6
        elif loudness[4]:
            m_axis.tuser.next = 5
        elif loudness[3]:
            m_axis.tuser.next = 4
        elif loudness[2]:
            m_axis.tuser.next = 3
        elif loudness[1]:
            m_axis.tuser.next = 2
        elif loudness[0]:
            m_axis.tuser.next = 1
        else:
            m_axis.tuser.next = 0

    @always(clk.posedge)
    def control() -> None:
        """Idle until a frame is whole; then each sample is read, arrives, and is used or sent."""
        reading.next = False
        done.next = False
        arrived.next = reading
        if write:
            write_at.next = write_at + 1
            surplus.next = surplus + 1
        if idle and not surplus[surplus_sign]:
            idle.next = False
            reading.next = True
        if arrived:
            m_axis.tdata.next = boosted[width:kept]
            m_axis.tlast.next = index == final
            m_axis.tvalid.next = not scanning
            reading.next = scanning
        if m_axis.tvalid and m_axis.tready:
            m_axis.tvalid.next = False
            reading.next = not m_axis.tlast
            done.next = m_axis.tlast
        if done:
            idle.next = True
            before_first.next = False
            frame_at.next = frame_at + turn
            surplus.next = surplus - step
        if rst:
            idle.next = True
            reading.next = False
            arrived.next = False
            done.next = False
            m_axis.tvalid.next = False
            before_first.next = has_lead
            frame_at.next = 0
            write_at.next = lead
            surplus.next = -window

    return (
        named("constants", localparams(clk, *constants)),
        named("ring", single_port_ram(stored, clk, address, write, s_axis.tdata)),
        (accept, take, fetch, centring, shift_one, shift_two, shift_four, measure, walk, control),
    )
