"""Sums of power under overlapping triangles, with no multiplier."""

from collections.abc import Sequence

from myhdl import always, always_comb, block

from rtl.arithmetic import extend
from rtl.axis import Axis, bits, counter, flag, named, partly_read
from rtl.constants import Constant, localparams
from rtl.memories import rom
from rtl.signals import Block, Signal

_TURN = Constant("TURN", 8, "a step with this bit moves to the next band; others are a bin's share")
_SEND = Constant("SEND", 0, "bit of a turn: send the band that has ended")
_LAST = Constant("LAST", 1, "bit of a turn: it is the frame's last beat")
_TOTAL_NEXT = Constant("TOTAL_NEXT", 2, "bit of a turn: the frame's whole power is sent next")
_TOP_SHARE_BIT = Constant("TOP_SHARE_BIT", 7, "a share is added a bit at a time, up to this one")
_PROGRAM = "Each bin's share of its rising band, of 255. A word with bit TURN set ends a band."


def clocks(bins: int, beats: int) -> int:
    """The most clocks that a frame takes."""
    return 9 * bins + 2 * (beats + 1)


def _program(rising: Sequence[int], shares: Sequence[int], count: int, total: bool) -> list[int]:
    steps = []
    for band in range(count + 1 + total):
        steps += [share for own, share in zip(rising, shares, strict=True) if own == band]
        flags = {_TURN: True, _SEND: band > 0, _LAST: band == count + total}
        flags[_TOTAL_NEXT] = total and band == count
        steps.append(sum(high << position for position, high in flags.items()))
    return steps


@block
def bands(
    clk: Signal,
    rst: Signal,
    s_axis: Axis,
    m_axis: Axis,
    rising: Sequence[int],
    shares: Sequence[int],
    count: int,
    with_total: bool,
) -> Block:
    """Each bin gives its share of 255 to the band `rising`, and the rest to the band before.

    The rest is the share with its bits inverted, so each doubling of the power goes to one band
    or the other. The falling band is summed in tdata itself.
    """
    steps = _program(rising, shares, count, with_total)
    at, step, share, doublings = counter(len(steps)), bits(9), bits(8), bits(3)
    power, addend, next_band, successor = (bits(len(m_axis.tdata)) for _ in range(4))
    idle, fetching, adding, turn, restart = (flag() for _ in range(5))

    @always_comb
    def handshake() -> None:
        s_axis.tready.next = not (fetching or adding or step[_TURN])
        m_axis.tvalid.next = not (fetching or adding) and step[_TURN] and step[_SEND]
        m_axis.tlast.next = step[_LAST]
        turn.next = not (fetching or adding) and step[_TURN] and (m_axis.tready or not step[_SEND])

    @always_comb
    def ending() -> None:
        restart.next = rst or (turn and step[_LAST])

    @always(clk.posedge)
    def control() -> None:
        """Fetch a step, then add a bin to its two bands or turn to the next band."""
        # The first band may hold no bin, and must still wait for its frame.
        idle.next = restart or (idle and not s_axis.tvalid)
        fetching.next = turn or rst or (idle and not s_axis.tvalid)
        if idle:
            m_axis.tuser.next = s_axis.tuser
        addend.next = addend << 1
        share.next = share >> 1
        if adding:
            doublings.next = doublings + 1
            adding.next = doublings != _TOP_SHARE_BIT
            if share[0]:
                next_band.next = next_band + addend
            else:
                m_axis.tdata.next = m_axis.tdata + addend
        if s_axis.tvalid and s_axis.tready:
            addend.next = power
            share.next = step[8:]
            adding.next = True
        if turn or (s_axis.tvalid and s_axis.tready):
            at.next = at + 1
        if turn:
            m_axis.tdata.next = successor
            next_band.next = 0
        if restart:
            at.next = 0
            doublings.next = 0
            adding.next = False
            m_axis.tdata.next = 0
            next_band.next = 0

    if with_total:
        total = bits(len(m_axis.tdata))

        @always(clk.posedge)
        def add_all() -> None:
            if restart:
                total.next = 0
            elif adding:
                total.next = total + addend

        @always_comb
        def choose() -> None:
            successor.next = total if step[_TOTAL_NEXT] else next_band

        succession = [add_all, choose]
    else:
        succession = [named("successor", extend(successor, next_band))]

    constants = [_TURN, _SEND, _LAST, _TOP_SHARE_BIT] + [_TOTAL_NEXT] * with_total
    return (
        named("constants", localparams(clk, *constants)),
        named("program", rom(step, clk, at, steps, _PROGRAM)),
        named("power", extend(power, s_axis.tdata)),
        named("counted", partly_read(s_axis.tlast)),
        succession,
        handshake,
        ending,
        control,
    )
