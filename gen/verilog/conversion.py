"""Run MyHDL's converter, and lay its output out for a reader."""

import copy
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from myhdl import SignalType, toVerilog
from myhdl._extractHierarchy import _UserVerilogCode

from rtl.constants import comment
from rtl.signals import Block, Shape, Signal
from software_ref.outputs.temporary import scratch_folder

_TABLE = re.compile(r'(\$readmemh\(")(\w+\.hex)(", \w+\);) /\* holds\n(.*?\n)\*/', re.S)
_CONSTANT = re.compile(r"^localparam (\w+) = .*\n", re.M)


def convert(design: Block, top: str, ports: Mapping[str, Signal], header: str = "") -> str:
    """The design as a Verilog-2001 module below the comment `header`, and then its own modules.

    The file of each ROM is named after its module, and stands in a comment until `split_tables`.
    """
    body, inner = _body(design, top)
    return "\n".join([_module(top, ports, body, header), *inner])


def _body(design: Block, top: str) -> tuple[str, list[str]]:
    """All that follows the list of ports, and the text of each module within."""
    inner = [text for part in _modules_in(design) for text in _detach(part, design, top)]
    with scratch_folder() as folder:
        # `design.convert` would elaborate the design a second time.
        toVerilog.name, toVerilog.directory = top, str(folder)
        toVerilog.no_testbench = toVerilog.no_myhdl_header = True
        try:
            toVerilog(design)
        finally:
            toVerilog.directory = None
        converted = Path(folder, f"{top}.v").read_text()
    body = converted.partition("\n);\n")[2].removesuffix("endmodule\n")
    return _TABLE.sub(lambda table: table[0].replace(table[1], f"{table[1]}{top}_"), body), inner


def _module(top: str, ports: Mapping[str, Signal], body: str, header: str) -> str:
    # MyHDL declares ports in the 1995 style, which some tools refuse under `default_nettype none`.
    declarations = []
    for name, signal in ports.items():
        kinds = _old_style(name).findall(body)
        body = _old_style(name).sub("", body)
        direction, net = kinds if len(kinds) == 2 else (kinds[0], "wire")
        declarations.append(port_declaration(name, signal, direction, net))
    return module_text(top, declarations, _tidy(body), header)


def _old_style(port: str) -> re.Pattern[str]:
    return re.compile(rf"^(input|output|wire|reg) (?:signed )?(?:\S+ )?{port};\n", re.M)


def _modules_in(design: Block) -> Iterator[Block]:
    for part in getattr(design, "subs", ()):
        yield from [part] if hasattr(part, "remake") else _modules_in(part)


def _detach(part: Block, parent: Block, top: str) -> list[str]:
    """Convert `part` alone, on signals of its own, and leave its instance in `parent`."""
    outer: dict[int, Signal] = {}

    def fresh(argument: Any) -> Any:
        if isinstance(argument, SignalType):
            own = Shape.of(argument).signal()
            own.read, outer[id(own)] = True, argument
            return own
        members = getattr(argument, "__dict__", {})
        if signals := {k: fresh(v) for k, v in members.items() if isinstance(v, SignalType)}:
            argument = copy.copy(argument)
            vars(argument).update(signals)
        return argument

    alone, name = part.remake(*map(fresh, part.args)), f"{top}_{part.name}"
    body, inner = _body(alone, name)
    ports = {}
    for port in alone.argnames:
        if not _is_used(port, body):
            body = _old_style(port).sub("", body)
            continue
        ports[port] = alone.argdict[port]
        net = outer[id(ports[port])]
        net.read = True
        net._markUsed()
        if "output" in _old_style(port).findall(body):
            net.driven = "wire"
        if not any(net is known for known in parent.sigdict.values()):
            parent.sigdict[port if port not in parent.sigdict else f"{part.name}_{port}"] = net
    nets = {port: outer[id(signal)] for port, signal in ports.items()}
    joins = ",\n".join(f"    .{port}(${port})" for port in ports)
    instance = f"{comment(part.__doc__.splitlines()[0])}\n{name} {part.name}_unit (\n{joins}\n);"
    part.verilog_code = _UserVerilogCode(instance, nets, part.name, part.func, "", 0)
    part.subs, part.sigdict = [], {}
    return [_module(name, ports, body, ""), *inner]


def _is_used(name: str, body: str) -> bool:
    """Whether the code names it anywhere but in its declaration."""
    return len(re.findall(rf"(?<![\w.]){name}\b", re.sub(r"//.*", "", body))) > 1


def split_tables(converted: str) -> tuple[str, dict[str, bytes]]:
    """The Verilog without the contents of its ROMs, and those as files by name."""
    tables = {table[2]: table[4].encode() for table in _TABLE.finditer(converted)}
    return _TABLE.sub(r"\1\2\3", converted), tables


def port_declaration(name: str, signal: Signal, direction: str, net: str) -> str:
    """One line of a module's ports; `net` is wire or reg."""
    return f"    {direction:<6} {net:<4} {vector_range(Shape.of(signal)):<14}{name}"


def module_text(top: str, declarations: Sequence[str], body: str, header: str) -> str:
    """A whole module, below the comment `header`."""
    above = "".join(f"// {line}".rstrip() + "\n" for line in header.splitlines())
    return (
        f"{above}\n`timescale 1ns/1ps\n`default_nettype none\n\n"
        f"module {top} (\n" + ",\n".join(declarations) + "\n);\n\n"
        f"{body}\n\nendmodule\n\n`default_nettype wire\n"
    )


def vector_range(shape: Shape) -> str:
    """Such as `signed [7:0]`; nothing for one bit."""
    return "" if shape.bits == 1 else f"{'signed ' if shape.signed else ''}[{shape.bits - 1}:0]"


def _tidy(body: str) -> str:
    """One blank line between paragraphs, and none within a run of assignments."""
    body = _CONSTANT.sub(lambda line: line[0] * _is_used(line[1], body), body)
    body = re.sub(r"\n\s*\n", "\n\n", body.strip()).replace("// \n", "//\n")
    # A comment stands with what follows it.
    body = re.sub(r"^(//(?! verilator).*\n)\n(?=assign |always )", r"\1", body, flags=re.M)
    body = re.sub(r"^(end|\w.*;)\n(?=//(?! verilator))", r"\1\n\n", body, flags=re.M)
    # MyHDL lists what a process reads in an order that changes from run to run.
    body = re.sub(r"^always @\((?!posedge).*\)", "always @*", body, flags=re.M)
    body = re.sub(r"\[(\d+)-1:", lambda found: f"[{int(found[1]) - 1}:", body)
    return re.sub(r"^(assign .*\n)\n(?=assign )", r"\1", body, flags=re.M)
