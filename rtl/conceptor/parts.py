"""Small blocks that several parts of the core use. Each takes its result first."""

from collections.abc import Mapping

from myhdl import always, always_comb, block, concat

from rtl.axis import bits, counter, named, partly_read
from rtl.constants import Constant, comment, localparams
from rtl.signals import Block, Signal


@block
def look_up(result: Signal, index: Signal, entries: Mapping[Constant, int], meaning: str) -> Block:
    """A short table in logic, with no clock. An index that is left out gives 0."""
    table = {int(key): int(value) for key, value in entries.items()}

    @always_comb
    def logic() -> None:
        result.next = table.get(int(index), 0)

    cases = "".join(f"        {key}: $result = {abs(value)};\n" for key, value in entries.items())
    look_up.verilog_code = f"""\
{comment(meaning)}
always @* begin
    case ($index)
{cases}        default: $result = 0;
    endcase
end"""
    result.driven, index.read = "reg", True
    return logic


@block
def ring_position(
    slot: Signal, wrapped: Signal, clk: Signal, rst: Signal, advance: Signal, slots: int
) -> Block:
    """The time modulo `slots`. Until `wrapped`, that is the time itself."""
    last = slots - 1

    @always(clk.posedge)
    def count() -> None:
        """The ring's slot for this frame. Until it has wrapped, later slots hold nothing."""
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
    """Divides a state by the states of a class. `quotient` holds from BITS + 1 clocks on."""
    width = Constant("BITS", len(number), "of the number and of its quotient")
    divisor = Constant("DIVISOR", divisor, "the states of a class")
    top, size = width - 1, max(divisor.bit_length(), 2)
    left, remainder, trial, reduced = counter(width + 1), bits(size), bits(size + 1), bits(size + 1)

    @always_comb
    def bring_down() -> None:
        """The number leaves the top of `quotient` as the quotient enters below."""
        trial.next = concat(remainder, quotient[top])

    @always_comb
    def subtract() -> None:
        """Its top bit is set if the divisor does not go."""
        reduced.next = trial - divisor

    @always(clk.posedge)
    def step() -> None:
        """Long division, a bit of the quotient a clock."""
        if start:
            quotient.next = number
            remainder.next = 0
            left.next = width
        elif left != 0:
            quotient.next = concat(quotient[top:], not reduced[size])
            remainder.next = trial[size:] if reduced[size] else reduced[size:]
            left.next = left - 1

    constants = named("constants", localparams(clk, width, divisor))
    return constants, bring_down, subtract, step, named("digits", partly_read(quotient))
