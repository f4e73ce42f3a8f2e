"""Each state's evidence, from the rows of FACTORS and CENTRES."""

from myhdl import always, always_comb, block, concat

from rtl.axis import bits, flag, named, partly_read
from rtl.conceptor.layout import CENTRES, FACTORS, STATES, WORD_BITS
from rtl.conceptor.rows import RomRow
from rtl.constants import localparams
from rtl.multiply import multiply
from rtl.signals import Block, Shape, Signal

LATENCY = 1  # from a centre's `ready` to `valid`


@block
def evidence(result: Signal, valid: Signal, clk: Signal, rst: Signal, row: RomRow) -> Block:
    """Adds to each state's centre the signed squares of its group's factors.

    `result` holds until the next state's. A factor's flag says that its square is taken away.
    """
    factor, square = Shape(8, signed=True).signal(), Shape(16, signed=True).signal()
    term, curved = bits(WORD_BITS), bits(WORD_BITS)
    squared, negative, new_group = flag(), flag(), flag()

    @always_comb
    def wiring() -> None:
        """A square loses its lowest 5 bits."""
        factor.next = row.result[8:].signed()
        term.next = concat("00000", square[16:5])

    @always(clk.posedge)
    def add() -> None:
        """`curved` sums a group's squares, and each of its centres is then added to that."""
        squared.next = False
        valid.next = False
        negative.next = row.word[15]
        if squared and negative:
            curved.next = curved - term
        elif squared:
            curved.next = curved + term
        if row.ready and row.phase == FACTORS:
            squared.next = True
            new_group.next = False
            if new_group:
                curved.next = 0
        if row.ready and row.phase == CENTRES:
            result.next = row.result + curved
            valid.next = True
            new_group.next = True
        if rst:
            valid.next = False
            new_group.next = True

    return (
        named("constants", localparams(clk, *STATES)),
        named("squarer", multiply(square, clk, factor, factor)),
        named("fraction", partly_read(square)),
        named("offset", partly_read(row.word)),
        wiring,
        add,
    )
