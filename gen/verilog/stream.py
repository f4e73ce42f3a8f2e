"""A stream machine as a MyHDL design with AXI4-Stream ports."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from myhdl import delay

from gen.netlist import Node, Op
from gen.stream import Machine, wording
from gen.stream.interpreter import run_machine
from gen.stream.machine import DATA, Accumulator, HitCounter
from gen.stream.schedule import Control, counter_bits, truth_table
from gen.verilog.wiring import Wiring
from rtl import arithmetic, stream
from rtl.constants import comment, verbatim
from rtl.signals import BIT, Block, Shape, Signal
from software_ref.arrays import Integers


class StreamDesign(Wiring):
    """A machine behind AXI4-Stream ports, whose `tdata` is `whole_bytes` or as narrow as can be."""

    latency = 1

    def __init__(self, machine: Machine, whole_bytes: bool = True) -> None:
        super().__init__()
        self.machine = machine
        self._add_handshake(whole_bytes)
        state = machine.state
        self._add_controls(state.controls)
        for total in state.accumulators:
            addend = machine.logic[machine.logic.outputs[f"{total.name}_addend"]].interval
            self._declare(total.name, Shape.holding(*total.interval).join(Shape.holding(*addend)))
        for node in machine.logic.inputs.values():
            if node.name not in self.nets:
                self._declare(node.name, Shape.holding(*node.interval))
        self._add_logic(machine.logic)
        for register in state.registers:
            step = self._step_when(register.enable)
            source = self._output(f"{register.name}_next", self._shapes[register.name])
            self._note(register.name, wording.of_register(register))
            self._drive(register.name, stream.latch, self.nets["clk"], step, source)
        for accumulator in state.accumulators:
            self._add_accumulator(accumulator)
        for tally in state.tallies:
            self._add_tally(tally)
        # A threshold beyond every score fixes the class, and then no bit of the input is read.
        if "code" in self.nets or all(node.name != DATA for node in machine.logic.nodes):
            port = self.ports[DATA]  # linters know what the next name means
            self._add("unused_tdata", Shape.of(port), arithmetic.wire, port).read = True
        answer = self._output("class", self._shapes["m_axis_tdata"])
        self._drive(
            "m_axis_tdata",
            stream.offer,
            *self._all("m_axis_tvalid", "clk", "s_axis_tready"),
            answer,
            self.nets["owed"],
        )

    @property
    def summary(self) -> str:
        """What it is made of, in one line."""
        state = self.machine.state
        counts = {
            "accumulator": len(state.accumulators),
            "running extremum": len(state.registers),
            "count of bins": len(state.tallies),
        }
        parts = [f"{count} x {name}" for name, count in counts.items() if count]
        return f"{self.machine.bins} beats a frame; {', '.join(parts) or 'no state'}"

    @property
    def comment(self) -> str:
        """What its header says of its timing, size and ports."""
        return f"""\
Latency: 1 (the class is offered on the clock after the tlast beat, and held until it is taken).
Size: {self.summary}. No frame is stored.

Ports (AXI4-Stream):
  clk, rst       rising edge; rst is synchronous, active high, and drops the frame in progress
  s_axis_tdata   one bin's code a beat, in the low bits, from bin 1 to bin {self.machine.bins};
                 frames may be back to back
  s_axis_tlast   high on a frame's last bin. A short or long frame gives one meaningless class,
                 and the next frame is right
  s_axis_tready  low only while a class waits to be taken
  m_axis_tdata   the class index

A total starts from its threshold and only adds; inverting it turns what follows into subtraction.
Flags say what to do with each bin. Bit N of a flag's table is its value on bin N + 1, and is
whatever costs least where it makes no difference. Bins beyond a table repeat its upper half.
"""

    def trace(self, codes: Integers) -> dict[str, Integers]:
        """The totals, then the nodes behind the class, on the last beat of each frame of codes."""
        values = run_machine(self.machine, codes)
        return values | {"m_axis_tdata": values[self.machine.logic.outputs["class"]]}

    def simulate(self, codes: Integers) -> dict[str, Integers]:
        """Run frames of codes back to back in MyHDL's simulator, and return their classes."""
        ports = self.ports
        classes = []

        def clock() -> Iterator[Any]:
            for level in (False, True):
                ports["clk"].next = level
                yield delay(1)

        def drive() -> Iterator[Any]:
            ports["rst"].next = ports["m_axis_tready"].next = ports["s_axis_tvalid"].next = True
            yield from clock()
            ports["rst"].next = False
            for frame in codes.tolist():
                for number, code in enumerate(frame, 1):
                    ports[DATA].next, ports["s_axis_tlast"].next = code, number == len(frame)
                    yield from clock()
                    if ports["m_axis_tvalid"]:
                        classes.append(int(ports["m_axis_tdata"]))

        self._run(drive)
        return {"class": np.array(classes, np.int64)}

    def _block_for(self, node: Node, operands: Shape) -> Callable[..., Block]:
        short = node.op is Op.GREATER and not operands.signed and 2 < operands.bits <= 8
        fixed = any(name in self._constants for name in node.operands)
        in_pairs = partial(arithmetic.greater_in_pairs, fixed=fixed)
        return in_pairs if short else super()._block_for(node, operands)

    def _note(self, name: str, text: str) -> None:
        self._drivers[f"{name}_note"] = partial(verbatim, self.nets["clk"], comment(text))

    def _all(self, *names: str) -> list[Signal]:
        return [self.nets[name] for name in names]

    def _output(self, name: str, shape: Shape) -> Signal:
        return self._net(self.machine.logic.outputs[name], shape)

    def _add_handshake(self, whole_bytes: bool) -> None:
        code = Shape.holding(*self.machine.codes)
        shapes = {DATA: code, "m_axis_tdata": Shape.holding(0, self.machine.classes - 1)}
        if whole_bytes:
            shapes = {port: shape.in_bytes() for port, shape in shapes.items()}
        slave = (f"s_axis_t{part}" for part in ("data", "valid", "ready", "last"))
        master = (f"m_axis_t{part}" for part in ("data", "valid", "ready"))
        for name in ("clk", "rst", *slave, *master):
            self._declare(name, shapes.get(name, BIT), port=True)
        if shapes[DATA] != code:  # the logic then reads this net wherever it names the port
            self.nets[DATA] = self._add("code", code, stream.low_bits, self.ports[DATA])
            self._shapes[DATA], self.nets[DATA].read = code, True
        self._drive("s_axis_tready", stream.ready, *self._all("m_axis_tvalid", "m_axis_tready"))
        beat = self._all("rst", "s_axis_tvalid", "s_axis_tready")
        last = self.nets["s_axis_tlast"]
        self._add("owed", BIT, stream.owing, *beat, last)

    def _timing(self, enable: str | None = None) -> list[Signal]:
        """The clock, step and restart of state that moves on the beats where `enable` is high."""
        return [self.nets["clk"], self._step_when(enable), self._restart()]

    def _restart(self) -> Signal:
        if "restart" not in self.nets:
            self._add("restart", BIT, stream.either, *self._all("rst", "s_axis_tlast"))
        return self.nets["restart"]

    def _step_when(self, enable: str | None) -> Signal:
        name = "step" if enable is None else f"{enable}_step"
        if name in self.nets:
            return self.nets[name]
        if enable is None:
            beat = self._all("rst", "s_axis_tvalid", "s_axis_tready")
            return self._add(name, BIT, stream.stepping, *beat)
        operands = self._step_when(None), self._restart(), self._net(enable, BIT)
        return self._add(name, BIT, stream.gated_step, *operands)

    def _add_controls(self, controls: list[Control]) -> None:
        bits = counter_bits(controls, self.machine.bins)
        tables = {c.name: truth_table(c, bits, self.machine.bins) for c in controls}
        for name in [name for name, table in tables.items() if len(set(table)) == 1]:
            self._add(name, BIT, arithmetic.constant, int(tables.pop(name)[0]))
        if not tables:
            return
        count = self._declare("bin_number", Shape(bits, signed=False))
        early, meanings = {}, {control.name: wording.of_control(control) for control in controls}
        for name, table in tables.items():
            shape = Shape(len(table), signed=False)
            self._note(name, meanings[name])
            constant = self._add(f"{name}_table", shape, arithmetic.constant, _packed(table))
            early[f"{name}_next"] = self._add(f"{name}_next", BIT, stream.look_up, constant, count)
        start = _packed([table[0] for table in tables.values()])
        if len(tables) == 1:
            self._add(name, BIT, stream.sequencer, count, *self._timing(), start, *early.values())
            return
        shape = Shape(len(tables), signed=False)
        gathered = self._add("flags_next", shape, stream.gather, early)
        flags = self._add("flags", shape, stream.sequencer, count, *self._timing(), start, gathered)
        for position, name in enumerate(tables):
            self._add(name, BIT, stream.bit, flags, position)

    def _add_accumulator(self, accumulator: Accumulator) -> None:
        name = accumulator.name
        shape = self._shapes[name]
        start = (accumulator.start - shape.low) % (1 << shape.bits) + shape.low
        operands = start, self._output(f"{name}_addend", shape), self.nets[f"{name}_flip"]
        timing = self._timing(f"{name}_use")
        self._note(name, wording.of_accumulator(accumulator))
        self._drive(name, stream.accumulator, *timing, *operands)
        if f"{name}_negative" in self.nets:
            self._drive(f"{name}_negative", stream.bit, self.nets[name], shape.bits - 1)

    def _add_tally(self, tally: HitCounter) -> None:
        """The count starts so that its top bit sets on the hit that is needed."""
        timing = self._timing(self.machine.logic.outputs[f"{tally.name}_hit"])
        full, low_bits = f"{tally.name}_full", (tally.needed - 1).bit_length()
        self._note(tally.name, wording.of_tally(tally))
        if not low_bits:
            self._drive(full, stream.sticky_flag, *timing)
            return
        start = (1 << low_bits) - tally.needed
        shape = Shape(low_bits + 1, signed=False)
        count = self._add(tally.name, shape, stream.sticky_counter, *timing, start)
        self._drive(full, stream.bit, count, low_bits)


def _packed(flags: Sequence[bool]) -> int:
    return sum(flag << position for position, flag in enumerate(flags))
