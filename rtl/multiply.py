"""A multiplier and its accumulator, in the form that synthesis maps to a DSP block."""

from myhdl import always, block

from rtl.axis import flag, named
from rtl.signals import Block, Shape, Signal


@block
def multiply(result: Signal, clk: Signal, left: Signal, right: Signal) -> Block:
    """The signed product, one clock later. `result` must be able to hold it."""
    if not all(Shape.of(signal).signed for signal in (result, left, right)):
        raise ValueError("a multiplier's signals must all be signed")

    @always(clk.posedge)
    def reg() -> None:
        """The product, in a DSP block where there is one."""
        result.next = left * right

    return reg


@block
def multiply_accumulate(
    total: Signal,
    clk: Signal,
    left: Signal,
    right: Signal,
    wanted: Signal,
    clear: Signal,
    start: int = 0,
) -> Block:
    """Operands that come with `wanted` are in `total` two clocks later. All are signed.

    `clear` makes it `start` one clock later, and drops a product that was due then. The caller
    shows from its intervals that `total` holds every partial sum.
    """
    product, due = Shape.of(total).signal(), flag()

    @always(clk.posedge)
    def accumulate() -> None:
        """Add each wanted product, a clock after it is made."""
        due.next = wanted
        if clear:
            total.next = start
        elif due:
            total.next = total + product

    return named("multiplier", multiply(product, clk, left, right)), accumulate
