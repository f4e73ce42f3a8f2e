"""A ROM whose words lie in a commented file, which its Verilog reads with $readmemh."""

from collections.abc import Sequence
from typing import NamedTuple

from myhdl import always, block

from rtl.signals import Block, Signal


class RomFile(NamedTuple):
    """The words of a ROM, in rows that each have a comment."""

    name: str
    heading: str
    rows: Sequence[tuple[Sequence[int], str]]

    @property
    def words(self) -> list[int]:
        """From address 0 up."""
        return [word for words, _ in self.rows for word in words]

    @property
    def text(self) -> bytes:
        """What the file holds."""
        digits = len(f"{max(self.words):x}")
        lines = [f"// {line}".rstrip() for line in self.heading.splitlines()]
        for words, comment in self.rows:
            lines.append(" ".join(f"{word:0{digits}x}" for word in words) + f"  // {comment}")
        return "\n".join([*lines, ""]).encode()


@block
def file_rom(
    result: Signal, clk: Signal, address: Signal, file: RomFile, enable: Signal | None = None
) -> Block:
    """`result` is the word at `address`, one clock later. It stays while `enable` is low."""
    words, when = file.words, "" if enable is None else "if ($enable) "

    @always(clk.posedge)
    def read() -> None:
        if enable is None or enable:
            result.next = words[int(address) % len(words)]

    file_rom.verilog_code = f"""\
reg [{len(result) - 1}:0] ${{result}}_rom [0:{len(words) - 1}];
initial $$readmemh("{file.name}", ${{result}}_rom);
always @(posedge $clk) {when}$result <= ${{result}}_rom[$address];"""
    result.driven = "reg"
    for source in (clk, address, clk if enable is None else enable):
        source.read = True
    return read
