"""Blocks of a core that takes one bin a beat. Each takes its result first.

State moves when `step` is high, and returns to its start when `restart` is high too. That is the
shape of an iCE40 flip-flop, whose reset is gated by its enable, so neither costs logic.
"""

from collections.abc import Mapping

from myhdl import ConcatSignal, always, always_comb, block

from rtl.signals import Block, Shape, Signal


@block
def ready(result: Signal, m_valid: Signal, m_ready: Signal) -> Block:
    """A beat is taken unless a result is waiting."""

    @always_comb
    def logic() -> None:
        result.next = m_ready or not m_valid

    return logic


@block
def stepping(result: Signal, rst: Signal, s_valid: Signal, s_ready: Signal) -> Block:
    """High when state moves: on a beat, and in a reset."""

    @always_comb
    def logic() -> None:
        result.next = rst or (s_valid and s_ready)

    return logic


@block
def either(result: Signal, left: Signal, right: Signal) -> Block:
    """High while either is."""

    @always_comb
    def logic() -> None:
        result.next = left or right

    return logic


@block
def gated_step(result: Signal, step: Signal, restart: Signal, wanted: Signal) -> Block:
    """`step`, but only on a restart and on the beats that are `wanted`."""

    @always_comb
    def logic() -> None:
        result.next = step and (restart or wanted)

    return logic


@block
def owing(result: Signal, rst: Signal, s_valid: Signal, s_ready: Signal, s_last: Signal) -> Block:
    """Whether a class will be on offer after this clock."""

    @always_comb
    def logic() -> None:
        result.next = not rst and (not s_ready or (s_valid and s_last))

    return logic


@block
def offer(
    m_data: Signal, m_valid: Signal, clk: Signal, s_ready: Signal, answer: Signal, owed: Signal
) -> Block:
    """The output registers, which hold a class until it is taken."""

    @always(clk.posedge)
    def reg() -> None:
        """Offer the class, and hold it until it is taken."""
        m_valid.next = owed
        if s_ready:
            m_data.next = answer

    return reg


@block
def latch(result: Signal, clk: Signal, step: Signal, source: Signal) -> Block:
    """A register with an enable and no start value."""

    @always(clk.posedge)
    def reg() -> None:
        if step:
            result.next = source

    return reg


@block
def sticky_flag(result: Signal, clk: Signal, step: Signal, restart: Signal) -> Block:
    """Set by a step, and cleared by a restart."""

    @always(clk.posedge)
    def reg() -> None:
        if step:
            result.next = not restart

    return reg


@block
def look_up(result: Signal, table: Signal, index: Signal) -> Block:
    """One bit of a constant. Unlike a case statement, this never becomes block RAM."""

    @always_comb
    def logic() -> None:
        result.next = table[index]

    return logic


@block
def bit(result: Signal, source: Signal, position: int) -> Block:
    """One bit of the source, counted from the lowest."""

    @always_comb
    def logic() -> None:
        result.next = source[position]

    return logic


@block
def low_bits(result: Signal, source: Signal) -> Block:
    """As many of the source's lowest bits as the result has."""
    count = len(result)

    @always_comb
    def logic() -> None:
        result.next = source[count:]

    return logic


@block
def sticky_counter(result: Signal, clk: Signal, step: Signal, restart: Signal, start: int) -> Block:
    """Counts steps. Its top bit, once set, stays set while the others wrap."""
    top = 1 << (len(result) - 1)

    @always(clk.posedge)
    def reg() -> None:
        if step:
            if restart:
                result.next = start
            else:
                result.next = (result + 1) | (result & top)

    return reg


@block
def sequencer(
    flags: Signal,
    count: Signal,
    clk: Signal,
    step: Signal,
    restart: Signal,
    start: int,
    next_flags: Signal,
) -> Block:
    """A sticky count of bins from 1, and flags that are decoded from it one beat early.

    Registering the flags costs no cell. They are one process because simulators pay for each.
    """
    top = 1 << (len(count) - 1)

    @always(clk.posedge)
    def reg() -> None:
        """Count the bins from 1, with a top bit that sticks, and fetch the next bin's flags."""
        if step:
            if restart:
                count.next = 1
                flags.next = start
            else:
                count.next = (count + 1) | (count & top)
                flags.next = next_flags

    return reg


@block
def gather(result: Signal, flags: Mapping[str, Signal]) -> Block:
    """Named flags as one vector, the first lowest. MyHDL would convert it bit by bit."""
    vector = ConcatSignal(*reversed(list(flags.values())))

    @always_comb
    def logic() -> None:
        result.next = vector

    gather.verilog_code = f"assign $result = {{{', '.join(reversed(list(flags)))}}};"
    result.driven = "wire"
    for flag in flags.values():
        flag.read = True
    return logic


@block
def accumulator(
    result: Signal,
    clk: Signal,
    step: Signal,
    restart: Signal,
    start: int,
    addend: Signal,
    flip: Signal,
) -> Block:
    """Adds, and then inverts the total if `flip`.

    Since ~(~a + x) = a − x, what is added between two flips is subtracted. The inversion fits
    in the adder's own look-up tables, where negating the addend would take one more for each bit.
    """
    if Shape.of(addend) != Shape.of(result):
        raise ValueError("the addend must have the total's shape; widen it first")

    @always(clk.posedge)
    def reg() -> None:
        if step:
            if restart:
                result.next = start
            elif flip:
                result.next = ~(result + addend)
            else:
                result.next = result + addend

    return reg
