"""Scores that count votes."""

from myhdl import always, always_comb, block, concat

from rtl.arithmetic import extend
from rtl.axis import Axis, bits, counter, flag, named
from rtl.constants import Constant, localparams
from rtl.memories import ram
from rtl.signals import Block, Signal

CLOCKS_A_CLASS = 2


@block
def tally(
    clk: Signal, rst: Signal, s_axis: Axis, m_axis: Axis, classes: int, rise: int, fall: int
) -> Block:
    """For each vote, every class's count: up by `rise` if it is the vote, else down by `fall`."""
    width = len(m_axis.tdata)
    index, stored, count = counter(classes), bits(width), bits(width)
    vote, own = (bits(max(len(index), len(s_axis.tdata))) for _ in range(2))
    step, total = bits(width + 1), bits(width + 1)
    counting, voted, sent = flag(), flag(), flag()
    up = Constant("RISE", rise, "on a class's own vote")
    down = Constant("DROP", (2 << width) - fall, f"{-fall} on any other, in two's complement")
    largest = Constant("LARGEST", (1 << width) - 1, "at which a count stays")
    last_class = Constant("LAST_CLASS", classes - 1, "a higher vote is for none")

    @always_comb
    def conditions() -> None:
        voted.next = vote == own
        sent.next = m_axis.tvalid and m_axis.tready
        m_axis.tlast.next = index == last_class
        count.next = stored if counting else 0  # the RAM is not cleared by a reset

    @always_comb
    def wiring() -> None:
        step.next = up if voted else down
        s_axis.tready.next = sent and m_axis.tlast

    @always_comb
    def add() -> None:
        total.next = concat(False, count) + step

    @always_comb
    def clip() -> None:
        if not total[width]:
            m_axis.tdata.next = total[width:]
        elif voted:
            m_axis.tdata.next = largest
        else:
            m_axis.tdata.next = 0

    @always(clk.posedge)
    def control() -> None:
        m_axis.tvalid.next = s_axis.tvalid and not sent and not rst  # a clock to read each count
        if rst or s_axis.tready:
            index.next = 0
            counting.next = not rst
        elif sent:
            index.next = index + 1

    return (
        named("constants", localparams(clk, up, down, largest, last_class)),
        named("counts", ram(stored, clk, index, sent, index, m_axis.tdata, classes)),
        named("vote", extend(vote, s_axis.tdata)),
        named("own", extend(own, index)),
        conditions,
        wiring,
        add,
        clip,
        control,
    )
