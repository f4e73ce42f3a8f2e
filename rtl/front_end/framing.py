"""A ring of samples that is read out as frames."""

from myhdl import always, always_comb, block

from rtl.axis import Axis, bits, counter, flag, named
from rtl.memories import single_port_ram
from rtl.signals import Block, Shape, Signal


def clocks(span: int, hop: int) -> int:
    return 5 * span + hop + 4


@block
def framing(
    clk: Signal, rst: Signal, s_axis: Axis, m_axis: Axis, length: int, hop: int, lead: int
) -> Block:
    """Reads each frame twice: to find its loudest sample, then to send it shifted up to suit.

    Samples are 16 bits, and the shift is 7 - tuser. `lead` is 0 or 1: the sample before a frame.
    """
    span = lead + length
    spare = 4 + min(hop // 4, span)  # for the samples that arrive while a frame is being read
    depth = 1 << (span + spare - 1).bit_length()
    full, fresh_surplus, final, turn = depth - span, -length, span - 1, hop % depth
    # How many samples have come beyond the next frame's last.
    surplus = Shape.holding(-max(hop, length), max(hop, full)).signal()
    sign = len(surplus) - 1
    write_at, frame_at, index, address = (counter(depth) for _ in range(4))
    stored, sample, by_one, by_two, boosted = (bits(16) for _ in range(5))
    loudness = bits(7)  # the upper bits of every magnitude, ORed
    write, idle, scanning, reading, arrived, done, before_first = (flag() for _ in range(7))
    has_lead = bool(lead)

    @always_comb
    def accept() -> None:
        s_axis.tready.next = surplus != full and not reading and not done

    @always_comb
    def port() -> None:
        write.next = s_axis.tvalid and s_axis.tready
        address.next = frame_at + index if reading else write_at

    @always_comb
    def silence_before_start() -> None:
        sample.next = 0 if before_first and index == 0 else stored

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
        if idle:
            loudness.next = 0
        elif arrived and scanning:
            loudness.next = loudness | ~sample[15:8] if sample[15] else loudness | sample[15:8]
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
        reading.next = False
        done.next = False
        arrived.next = reading
        if write:
            write_at.next = write_at + 1
            surplus.next = surplus + 1
        if idle and not surplus[sign]:
            idle.next = False
            scanning.next = True
            reading.next = True
        if arrived:
            m_axis.tdata.next = boosted
            m_axis.tlast.next = index == final
            m_axis.tvalid.next = not scanning
            reading.next = scanning
            index.next = index + 1
            if index == final:
                index.next = 0
                scanning.next = False
        if m_axis.tvalid and m_axis.tready:
            m_axis.tvalid.next = False
            reading.next = not m_axis.tlast
            done.next = m_axis.tlast
        if done:
            idle.next = True
            before_first.next = False
            frame_at.next = frame_at + turn
            surplus.next = surplus - hop
        if rst:
            idle.next = True
            reading.next = False
            arrived.next = False
            done.next = False
            m_axis.tvalid.next = False
            before_first.next = has_lead
            index.next = 0
            frame_at.next = 0
            write_at.next = lead
            surplus.next = fresh_surplus

    ring = named("ring", single_port_ram(stored, clk, address, write, s_axis.tdata))
    shifts = shift_one, shift_two, shift_four
    return ring, accept, port, silence_before_start, shifts, measure, control
