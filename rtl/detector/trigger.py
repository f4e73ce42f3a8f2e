"""From scores to events."""

from myhdl import always, always_comb, block

from rtl.arithmetic import greater_in_pairs
from rtl.axis import Axis, bits, counter, flag, named
from rtl.constants import Constant, localparams
from rtl.signals import Block, Signal

STATES = ARMED, RISEN, FIRED, HOLDING = (
    Constant("ARMED", 0, "state: no score has been over the threshold"),
    Constant("RISEN", 1, "state: waiting for a higher peak"),
    Constant("FIRED", 3, "state: the event is on offer"),
    Constant("HOLDING", 2, "state: waiting for the scores to stay down"),
)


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
    state, peak, index = bits(2), bits(len(s_axis.tdata)), bits(len(m_axis.tdata))
    waited = counter(max(patience, hold_off) + 1)  # ticks since the last rise, with that one
    higher, taken, ticks_tdata, ticks_tvalid = (flag() for _ in range(4))
    lowest_peak = Constant("THRESHOLD", threshold, "that a score must be over")
    rising_ticks = Constant("PATIENCE", patience, "ticks from the highest score to its event")
    quiet_ticks = Constant("HOLD_OFF", hold_off, "quiet ticks before there can be another")

    @always_comb
    def wiring() -> None:
        m_axis.tvalid.next = state == FIRED
        s_axis.tready.next = state != FIRED
        taken.next = s_axis.tvalid and state != FIRED
        ticks_tvalid.next = s_axis.tvalid and state != FIRED and s_axis.tlast
        ticks_tdata.next = state == RISEN and not higher and waited == rising_ticks

    @always(clk.posedge)
    def follow() -> None:
        if rst or ticks_tvalid:
            index.next = 0
        elif taken:
            index.next = index + 1

        if rst or state == FIRED:
            peak.next = lowest_peak
        elif taken and higher and state != HOLDING:
            peak.next = s_axis.tdata
            m_axis.tdata.next = index
        if rst:
            m_axis.tdata.next = 0

        if state == FIRED or (ticks_tvalid and higher):
            waited.next = 1
        elif taken and higher:
            waited.next = 0
        elif ticks_tvalid:
            waited.next = waited + 1

    @always(clk.posedge)
    def control() -> None:
        if state == ARMED:
            if taken and higher:
                state.next = RISEN
        elif state == RISEN:
            if ticks_tvalid and ticks_tdata:
                state.next = FIRED
        elif state == FIRED:
            if m_axis.tready:
                state.next = HOLDING
        elif ticks_tvalid and not higher and waited == quiet_ticks:
            state.next = ARMED
        if rst:
            state.next = ARMED

    return (
        named("constants", localparams(clk, *STATES, lowest_peak, rising_ticks, quiet_ticks)),
        named("comparison", greater_in_pairs(higher, s_axis.tdata, peak)),
        wiring,
        follow,
        control,
    )
