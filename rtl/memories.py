"""Memories with a registered output, in the forms that synthesis maps to block RAM.

Each takes its result first. An address has just the bits that the depth needs: see `counter`.
"""

from collections.abc import Sequence

from myhdl import always, block

from rtl.signals import Block, Shape, Signal

SPRAM_MACRO = "ICE40_SPRAM"
_WORDS_A_LINE = 4


@block
def rom(result: Signal, clk: Signal, address: Signal, words: Sequence[int]) -> Block:
    """`result` is words[address], one clock later."""
    shape, depth = Shape.of(result), _depth(address, len(words))
    if not shape.low <= min(words) <= max(words) <= shape.high:
        raise ValueError(f"{shape} cannot hold {min(words)} to {max(words)}")
    contents = [int(word) for word in words] + [0] * (depth - len(words))

    @always(clk.posedge)
    def read() -> None:
        result.next = contents[int(address) % depth]

    entries = [
        f"${{result}}_rom[{at}] = {'-' * (word < 0)}{shape.bits}'d{abs(word)};"
        for at, word in enumerate(contents)
    ]
    lines = (" ".join(entries[at : at + _WORDS_A_LINE]) for at in range(0, depth, _WORDS_A_LINE))
    # One block for each line: Yosys takes quadratic time over a long one.
    rom.verilog_code = (
        f"reg [{shape.bits - 1}:0] ${{result}}_rom [0:{depth - 1}];\n"
        + "".join(f"initial begin {line} end\n" for line in lines)
        + "always @(posedge $clk) $result <= ${result}_rom[$address];"
    )
    _mark(result, clk, address)
    return read


@block
def ram(
    result: Signal,
    clk: Signal,
    read_at: Signal,
    write: Signal,
    write_at: Signal,
    data: Signal,
    depth: int,
) -> Block:
    """Reads and writes on the same clock. Reading the word that is being written is undefined."""
    depth = _depth(read_at, depth)
    contents = [0] * (1 << len(read_at))

    @always(clk.posedge)
    def access() -> None:
        result.next = contents[int(read_at)]
        if write:
            contents[int(write_at)] = int(data)

    ram.verilog_code = f"""\
(* no_rw_check *) reg [{len(result) - 1}:0] ${{result}}_ram [0:{depth - 1}];
always @(posedge $clk) begin
    if ($write) ${{result}}_ram[$write_at] <= $data;
    $result <= ${{result}}_ram[$read_at];
end"""
    _mark(result, clk, read_at, write, write_at, data)
    return access


@block
def single_port_ram(
    result: Signal, clk: Signal, address: Signal, write: Signal, data: Signal
) -> Block:
    """Reads on every clock that does not write; after a write `result` must not be relied on.

    It goes into an UltraPlus's SPRAM where the macro ICE40_SPRAM is defined.
    """
    contents = [0] * (1 << len(address))

    @always(clk.posedge)
    def access() -> None:
        if write:
            contents[int(address)] = int(data)
        else:
            result.next = contents[int(address)]

    single_port_ram.verilog_code = f"""\
`ifdef {SPRAM_MACRO}
(* ram_style = "huge" *)
`endif
reg [{len(result) - 1}:0] ${{result}}_ram [0:{len(contents) - 1}];
always @(posedge $clk) begin
    if ($write) ${{result}}_ram[$address] <= $data;
    else $result <= ${{result}}_ram[$address];
end"""
    _mark(result, clk, address, write, data)
    return access


def _depth(address: Signal, words: int) -> int:
    """At least `words`, and enough that every bit of the address is needed."""
    if words > 1 << len(address):
        raise ValueError(f"{len(address)} bits cannot address {words} words")
    return max(words, (1 << len(address) >> 1) + 1)


def _mark(result: Signal, *sources: Signal) -> None:
    result.driven = "reg"
    for source in sources:
        source.read = True
