"""From scores to events."""

from myhdl import always, always_comb, block

from rtl.arithmetic import greater_in_pairs
from rtl.axis import Axis, bits, counter, flag, named, partly_read
from rtl.constants import Constant, localparams
from rtl.signals import Block, Signal


@block
def trigger(
    clk: Signal,
    rst: Signal,
    s_axis: Axis,
    m_axis: Axis,
    threshold: int,
    patience: int,
    hold_off: int,
) -> Block:
    """One beat for each rise of a score over `threshold`, with the class of its peak.

    The tap `ticks` has a beat for each frame of scores: 1 if it ends in an event.
    """
    peak, index = bits(len(s_axis.tdata)), bits(len(m_axis.tdata))
    waited = counter(max(patience, hold_off) + 1)
    risen, holding, tick, higher, taken, sent = (flag() for _ in range(6))
    ticks_tdata, ticks_tvalid = flag(), flag()
    lowest_peak = Constant("THRESHOLD", threshold, "that a score must be over")
    rising_ticks = Constant("PATIENCE", patience, "ticks from the highest score to its event")
    quiet_ticks = Constant("HOLD_OFF", hold_off, "quiet ticks before there can be another")

    @always_comb
    def handshake() -> None:
        s_axis.tready.next = not tick
        taken.next = s_axis.tvalid and not tick
        m_axis.tvalid.next = tick and risen and waited == rising_ticks

    @always_comb
    def result() -> None:
        sent.next = m_axis.tvalid and m_axis.tready
        ticks_tdata.next = m_axis.tvalid

    @always(clk.posedge)
    def follow() -> None:
        """The highest score since the last event, and its class."""
        if rst or tick:
            index.next = 0
        elif taken:
            index.next = index + 1

        if rst or holding:
            peak.next = lowest_peak
            m_axis.tdata.next = 0
        elif taken and higher:
            peak.next = s_axis.tdata
            m_axis.tdata.next = index

    @always(clk.posedge)
    def control() -> None:
        """`tick` follows each frame of scores, and lasts until a clock after any event is taken.

        `waited` counts ticks from the last rise or event. After an event the trigger is `holding`.
        """
        tick.next = not rst and (m_axis.tvalid or (taken and s_axis.tlast))
        ticks_tvalid.next = not rst and taken and s_axis.tlast
        risen.next = not rst and not sent and (risen or (taken and higher and not holding))
        holding.next = not rst and (sent or (holding and not (tick and waited == quiet_ticks)))
        if sent or (taken and higher):
            waited.next = 0
        elif tick and not m_axis.tvalid:
            waited.next = waited + 1

    return (
        named("constants", localparams(clk, lowest_peak, rising_ticks, quiet_ticks)),
        named("comparison", greater_in_pairs(higher, s_axis.tdata, peak)),
        handshake,
        result,
        follow,
        control,
        named("event", partly_read(ticks_tdata)),
        named("tick", partly_read(ticks_tvalid)),
    )
