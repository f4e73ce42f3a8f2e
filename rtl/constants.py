"""Constants that keep their names in Verilog, where MyHDL would write bare numbers."""

import textwrap
from typing import Self

from myhdl import always, block

from rtl.signals import Block, Signal


class Constant(int):
    """An integer that converts to `name`. The block that uses it returns `localparams` first."""

    name: str
    meaning: str

    def __new__(cls, name: str, value: int, meaning: str) -> Self:
        # MyHDL would spell other values out, and takes a final L for the suffix of a long integer.
        if not 0 <= value < 2**30 or name.endswith("L"):
            raise ValueError(f"a constant must be 0 to 2^30 and not end in L, got {name} = {value}")
        constant = super().__new__(cls, value)
        constant.name, constant.meaning = name, meaning
        return constant

    def __abs__(self) -> Self:
        return self  # MyHDL writes str(abs(value))

    def __str__(self) -> str:
        return self.name


@block
def verbatim(clk: Signal, text: str) -> Block:
    """Writes `text` into the Verilog, above whatever comes next. It makes no hardware."""

    @always(clk.posedge)
    def nothing() -> None:
        pass

    verbatim.verilog_code = text
    return nothing


@block
def localparams(clk: Signal, *constants: Constant) -> Block:
    """Declares those of the constants that the module uses, each with its meaning as a comment."""
    lines = (f"localparam {each.name} = {int(each)};  // {each.meaning}" for each in constants)
    return verbatim(clk, "\n".join(lines))


def comment(text: str) -> str:
    """Each line of `text` as a wrapped Verilog comment, for a block's `verilog_code`."""
    wrap = textwrap.TextWrapper(104, "// ", "// ", break_on_hyphens=False)
    return "\n".join(map(wrap.fill, text.replace("$", "$$").splitlines()))
