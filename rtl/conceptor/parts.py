"""Small blocks that several parts of the core use. Each takes its result first."""

from collections.abc import Sequence

from myhdl import always, always_comb, block, concat

from rtl.axis import bits, counter, named, partly_read
from rtl.signals import Block, Signal


@block
def look_up(result: Signal, index: Signal, entries: Sequence[int]) -> Block:
    """A short table in logic, with no clock."""
    table = (*map(int, entries), *[0] * (len(entries) < 1 << len(index)))

    @always_comb
    def logic() -> None:
        result.next = table[int(index)]

    return logic


@block
def ring_position(
    slot: Signal, wrapped: Signal, clk: Signal, rst: Signal, advance: Signal, slots: int
) -> Block:
    """The time modulo `slots`. Until `wrapped`, that is the time itself."""
    last = slots - 1

    @always(clk.posedge)
    def count() -> None:
        if advance:
            slot.next = slot + 1
            if slot == last:
                slot.next = 0
                wrapped.next = True
        if rst:
            slot.next = 0
            wrapped.next = False

    return count


@block
def divider(quotient: Signal, clk: Signal, start: Signal, number: Signal, divisor: int) -> Block:
    """Long division: `quotient` holds from len(number) + 1 clocks after `start`."""
    width = len(number)
    top, size = width - 1, max(divisor.bit_length(), 2)
    left, remainder, trial, reduced = counter(width + 1), bits(size), bits(size + 1), bits(size + 1)

    @always_comb
    def bring_down() -> None:
        trial.next = concat(remainder, quotient[top])

    @always_comb
    def subtract() -> None:
        reduced.next = trial - divisor

    @always(clk.posedge)
    def step() -> None:
        if start:
            quotient.next = number
            remainder.next = 0
            left.next = width
        elif left != 0:
            quotient.next = concat(quotient[top:], not reduced[size])
            remainder.next = trial[size:] if reduced[size] else reduced[size:]
            left.next = left - 1

    return bring_down, subtract, step, named("digits", partly_read(quotient))
