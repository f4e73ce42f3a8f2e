"""Run MyHDL's converter, and lay its output out for a reader."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from myhdl import toVerilog

from rtl.signals import Block, Shape, Signal
from software_ref.outputs.temporary import scratch_folder

_TABLE = re.compile(r'(\$readmemh\(")(\w+\.hex)(", \w+\);) /\* holds\n(.*?\n)\*/', re.S)


def convert(design: Block, top: str, ports: Mapping[str, Signal], header: str = "") -> str:
    """The design as one Verilog-2001 module, below the comment `header`.

    The file of each ROM is named after the module, and stands in a comment until `split_tables`.
    """
    with scratch_folder() as folder:
        # `design.convert` would elaborate the design a second time.
        toVerilog.name, toVerilog.directory = top, str(folder)
        toVerilog.no_testbench = toVerilog.no_myhdl_header = True
        try:
            toVerilog(design)
        finally:
            toVerilog.directory = None
        converted = Path(folder, f"{top}.v").read_text()

    # MyHDL declares ports in the 1995 style, which some tools refuse under `default_nettype none`.
    body = converted.partition("\n);\n")[2].removesuffix("endmodule\n")
    declarations = []
    for name, signal in ports.items():
        old_style = re.compile(rf"^(input|output|wire|reg) (?:signed )?(?:\S+ )?{name};\n", re.M)
        kinds = old_style.findall(body)
        body = old_style.sub("", body)
        direction, net = kinds if len(kinds) == 2 else (kinds[0], "wire")
        declarations.append(port_declaration(name, signal, direction, net))
    body = _TABLE.sub(lambda table: table[0].replace(table[1], f"{table[1]}{top}_"), body)
    return module_text(top, declarations, _tidy(body), header)


def split_tables(converted: str) -> tuple[str, dict[str, bytes]]:
    """The Verilog without the contents of its ROMs, and those as files by name."""
    tables = {table[2]: table[4].encode() for table in _TABLE.finditer(converted)}
    return _TABLE.sub(r"\1\2\3", converted), tables


def port_declaration(name: str, signal: Signal, direction: str, net: str) -> str:
    """One line of a module's ports; `net` is wire or reg."""
    return f"    {direction:<6} {net:<4} {vector_range(Shape.of(signal)):<14}{name}"


def module_text(top: str, declarations: Sequence[str], body: str, header: str) -> str:
    """A whole module, below the comment `header`."""
    comment = "".join(f"// {line}".rstrip() + "\n" for line in header.splitlines())
    return (
        f"{comment}\n`timescale 1ns/1ps\n`default_nettype none\n\n"
        f"module {top} (\n" + ",\n".join(declarations) + "\n);\n\n"
        f"{body}\n\nendmodule\n\n`default_nettype wire\n"
    )


def vector_range(shape: Shape) -> str:
    """Such as `signed [7:0]`; nothing for one bit."""
    return "" if shape.bits == 1 else f"{'signed ' if shape.signed else ''}[{shape.bits - 1}:0]"


def _tidy(body: str) -> str:
    """One blank line between paragraphs, and none within a run of assignments."""
    body = re.sub(r"\n\s*\n", "\n\n", body.strip())
    # MyHDL lists what a process reads in an order that changes from run to run.
    body = re.sub(r"^always @\((?!posedge).*\)", "always @*", body, flags=re.M)
    body = re.sub(r"\[(\d+)-1:", lambda found: f"[{int(found[1]) - 1}:", body)
    return re.sub(r"^(assign .*\n)\n(?=assign )", r"\1", body, flags=re.M)
