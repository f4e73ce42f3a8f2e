"""Verilog text as gates and registers, as Yosys reads it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from hwsim import programs
from hwsim.proof import words
from hwsim.proof.logic import FALSE, TRUE, LogicGraph
from hwsim.proof.solver import Deadline
from hwsim.proof.words import Word, trimmed, unsigned
from software_ref.errors import InputError
from software_ref.outputs.temporary import scratch_folder

# Nothing here optimises, since an optimiser may give an X whichever value suits it. Buffers let
# `check` see every second driver. The commonest cells stay whole words, which is much quicker and
# gives hints for lemmas.
_SCRIPT = """
read_verilog design.v
hierarchy -check -top {top}
proc -noopt -norom
flatten
insbuf
check -assert
setattr -set keep 1 w:* w:$* %d
techmap {rest}
aigmap {rest}
opt_clean
write_json design.json
"""
_SOUND_TEXT = b"module sound(input a, input b, output y); assign y = a ^ b; endmodule"
_WHOLE = {"$mux": "SBA"} | dict.fromkeys(["$add", "$sub", "$gt", "$lt", "$shiftx"], "AB")
_GATES = {"$_NOT_": "A", "$_AND_": "AB", **_WHOLE}  # each with its input pins
_REST = " ".join(["t:*", *(f"t:{kind} %d" for kind in ["$dff", *_WHOLE])])


class UnreadableError(Exception):
    """The text is not a design that can be reasoned about; the message says why."""


class Net(NamedTuple):
    """A wire's literals, lowest bit first."""

    bits: tuple[int, ...]
    signed: bool = False


class Choice(NamedTuple):
    """A multiplexer's words."""

    result: Word
    yes: Word
    no: Word


class Module:
    """One clock's worth of a module: its outputs and next state, from its inputs and state."""

    def __init__(self, described: Mapping[str, Any]) -> None:
        self.circuit = LogicGraph()
        self._literals: dict[int | str, int] = {"0": FALSE, "1": TRUE}
        ports = described["ports"]
        self.inputs = {
            name: self._driven(port["bits"])
            for name, port in ports.items()
            if port["direction"] == "input"
        }
        cells = list(described["cells"].values())
        clock = ports["clk"]["bits"] if "clk" in self.inputs else None
        flip_flops = [cell["connections"] for cell in cells if _is_register(cell, clock)]
        stored = [self._driven(pins["Q"]) for pins in flip_flops]
        self.choices: list[tuple[tuple[int, ...], ...]] = []
        self._add_gates([cell for cell in cells if not _is_register(cell, clock)])

        self.state = tuple(bit for bits in stored for bit in bits)
        self.next_state = tuple(bit for pins in flip_flops for bit in self._read(pins["D"]))
        self.nets = {
            name: Net(self._read(net["bits"]), bool(net.get("signed")))
            for name, net in described["netnames"].items()
            if not net["hide_name"]
        }
        self.outputs = [name for name, port in ports.items() if port["direction"] == "output"]
        signed = {net.bits for net in self.nets.values() if net.signed}
        self.registers = [Net(bits, bits in signed) for bits in stored]

    def _driven(self, wires: Sequence[int | str]) -> tuple[int, ...]:
        bits = self.circuit.variables(len(wires))
        self._literals.update(zip(wires, bits, strict=True))
        return bits

    def _read(self, wires: Sequence[int | str]) -> tuple[int, ...]:
        """An X or a Z is a new variable, so what is proved holds whatever it turns out to be."""
        known = self._literals
        return tuple(known[wire] if wire in known else self.circuit.variable() for wire in wires)

    def _add_gates(self, cells: Sequence[Mapping[str, Any]]) -> None:
        if strange := {cell["type"] for cell in cells} - set(_GATES):
            raise UnreadableError(
                "it holds more than logic and registers on the rising edge of clk "
                f"(Yosys's {', '.join(sorted(strange))})"
            )
        drivers = {wire: k for k, cell in enumerate(cells) for wire in cell["connections"]["Y"]}
        pins = [[cell["connections"][pin] for pin in _GATES[cell["type"]]] for cell in cells]
        needs = {
            k: [drivers[wire] for pin in pins[k] for wire in pin if wire in drivers]
            for k in range(len(cells))
        }
        try:
            order = list(TopologicalSorter(needs).static_order())
        except CycleError as error:
            raise UnreadableError("its logic has a loop") from error
        for k in order:
            result = self._result(cells[k], [self._read(pin) for pin in pins[k]])
            wires = cells[k]["connections"]["Y"]
            self._literals.update(zip(wires, words.resized(result, len(wires)), strict=True))

    def _result(self, cell: Mapping[str, Any], pins: Sequence[tuple[int, ...]]) -> Word:
        circuit, kind = self.circuit, cell["type"]
        if kind == "$_NOT_":
            return (pins[0][0] ^ 1,)
        if kind == "$_AND_":
            return (circuit.both(pins[0][0], pins[1][0]),)
        if kind == "$mux":
            (flag,), yes, no = pins
            result = tuple(circuit.choose(flag, *pair) for pair in zip(yes, no, strict=True))
            self.choices.append((result, yes, no))
            return result
        signed = [int(cell["parameters"][f"{pin}_SIGNED"], 2) for pin in "AB"]
        if kind == "$shiftx":
            index = (trimmed if signed[1] else unsigned)(pins[1])
            places = range(len(cell["connections"]["Y"]))
            return tuple(words.look_up(circuit, pins[0], index, place) for place in places)
        left, right = map(trimmed if all(signed) else unsigned, pins)
        if kind in ("$add", "$sub"):
            return words.add(circuit, left, right, subtract=kind == "$sub")
        smaller, larger = (left, right) if kind == "$lt" else (right, left)
        return words.at_least(circuit, smaller, larger) ^ 1, FALSE

    def place(
        self,
        circuit: LogicGraph,
        inputs: Mapping[str, Sequence[int]],
        state: Sequence[int] | None = None,
    ) -> "ClockCycle":
        """Copy the module into `circuit`. Inputs and state that are left out may be anything."""
        given = {} if state is None else dict(zip(self.state, state, strict=True))
        for name in self.inputs.keys() & inputs.keys():
            given.update(zip(self.inputs[name], inputs[name], strict=True))
        copies = [FALSE, TRUE]
        for gate in self.circuit.gates[1:]:
            if gate is not None:
                copy = circuit.both(copies[gate[0]], copies[gate[1]])
            else:
                copy = given[len(copies)] if len(copies) in given else circuit.variable()
            copies += copy, copy ^ 1
        return ClockCycle(self, copies)


@dataclass(frozen=True)
class ClockCycle:
    """A module's values just before one rising edge."""

    module: Module
    copies: list[int]  # by the module's own literals

    def bits(self, own: Sequence[int]) -> tuple[int, ...]:
        """The module's own literals, in this cycle."""
        return tuple(self.copies[bit] for bit in own)

    def word(self, net: Net) -> Word:
        """The net's value in this cycle."""
        return (trimmed if net.signed else unsigned)(self.bits(net.bits))

    def __getitem__(self, name: str) -> Word:
        return self.word(self.module.nets[name])

    def flag(self, name: str) -> int:
        """The literal of a one-bit net."""
        return self[name][0]

    @property
    def state(self) -> tuple[int, ...]:
        """The registers' bits before the edge."""
        return self.bits(self.module.state)

    @property
    def next_state(self) -> tuple[int, ...]:
        """The registers' bits after the edge."""
        return self.bits(self.module.next_state)

    @property
    def choices(self) -> list[Choice]:
        """Every multiplexer's words in this cycle."""
        return [
            Choice(*(unsigned(self.bits(bits)) for bits in choice))
            for choice in self.module.choices
        ]


def _is_register(cell: Mapping[str, Any], clock: list[int] | None) -> bool:
    return bool(
        cell["type"] == "$dff"
        and cell["connections"]["CLK"] == clock
        and int(cell["parameters"]["CLK_POLARITY"], 2)
    )


def elaborate(verilog: str | bytes, top: str, deadline: Deadline) -> Module:
    """Raises UnreadableError where the text is at fault, and InputError where Yosys is."""
    try:
        return _read(verilog.encode() if isinstance(verilog, str) else verilog, top, deadline)
    except UnreadableError:
        try:
            _read(_SOUND_TEXT, "sound", deadline)
        except UnreadableError as error:
            raise InputError(
                f"yosys fails even on a one-gate design ({error}); `hwsim doctor` shows its version"
            ) from error
        raise


def _read(verilog: bytes, top: str, deadline: Deadline) -> Module:
    with scratch_folder() as folder:
        (folder / "design.v").write_bytes(verilog)
        (folder / "read.ys").write_text(_SCRIPT.format(top=top, rest=_REST))
        ended = programs.run([programs.YOSYS.command, "-q", "read.ys"], folder, deadline.left())
        said = " ".join([line for line in ended.stdout.splitlines() if line[:1].strip()][-3:])
        if ended.returncode and "ERROR" in ended.stdout:
            raise UnreadableError(f"Yosys refuses it: {said}")
        if ended.returncode or not (folder / "design.json").is_file():
            raise InputError(
                f"yosys ended with status {ended.returncode} and no result; check that it runs, "
                f"and has memory enough. {said}".strip()
            )
        return Module(json.loads((folder / "design.json").read_bytes())["modules"][top])
