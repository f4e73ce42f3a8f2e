"""Explain a mismatch by the first node where the Verilog leaves its netlist."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gen.verilog import Core
from gen.verilog.playback import Playback
from hwsim.digital.simulation import VectorBatch, simulate
from software_ref.arrays import Integers


@dataclass(frozen=True)
class Mismatch:
    """One place where a core left the reference."""

    run: str  # the name of what was being played
    stream: str  # the first, along the core, to differ in this run
    frame: int | str  # its name if it has one, or else its number in the run, from 1
    port: str | None  # for a parallel or a stream core, and for a fault of timing
    expected: int | str
    got: int | str  # in words where it is not a plain number
    text: str
    beat: int | None = None
    node: str | None = None  # the first net of a network to be wrong
    cause: str | None = None

    def __str__(self) -> str:
        return "; ".join(filter(None, [self.text, self.cause]))


def mismatches_of(
    batch: VectorBatch, core: Core | None, design: dict[str, bytes]
) -> list[Mismatch]:
    """The batch's first mismatches. Given a `core` with a netlist, Icarus plays each wrong frame
    of `design` again by itself, and the first wrong node is named."""
    mismatches, frames = [], {}
    for number, found in enumerate(map(dict, batch.report["first"])):
        playback, row = batch.playbacks[found.pop("run_index")], found.pop("row", None)
        mismatches.append(Mismatch(**found))
        if row is not None and row < len(playback.given.values):
            frames[number] = playback.given.values[row]
    if core and core.design and frames:
        for number, nets in zip(frames, _nets(core, design, list(frames.values())), strict=True):
            mismatches[number] = _explained(mismatches[number], core, frames[number], nets)
    return mismatches


def _nets(core: Core, design: dict[str, bytes], frames: Sequence[Integers]) -> list[dict[str, str]]:
    """Every net's bits on each frame's last beat, or with that frame in every parallel stage."""
    copies = (core.latency or 0) + 1 if core.arch == "parallel" else 1
    probes = [
        Playback("probe", np.tile(own, (copies, 1)), cut_after=copies * core.clocks, read_nets=True)
        for own in frames
    ]
    (batch,) = simulate(core.bench, design, [probes])
    return list(batch.report["nets"])


def _explained(found: Mismatch, core: Core, frame: Integers, nets: Mapping[str, str]) -> Mismatch:
    assert core.design
    due = {name: int(values[0]) for name, values in core.design.trace(frame[None]).items()}
    for name, value in due.items():
        # A stream core's answer reaches its port only after the last beat.
        got: int | str = value if name == "m_axis_tdata" else nets.get(name, value)
        if isinstance(got, str) and not got.strip("01"):
            negative = got[0] == "1" and (core.design.nets[name].min or 0) < 0
            got = int(got, 2) - (negative << len(got))
        if got != value:
            cause = f"the first node to differ is {name} ({got}, expected {value})"
            return replace(found, node=name, cause=cause)
    if isinstance(found.expected, int) and due[found.port or ""] != found.expected:
        return replace(found, cause="the Verilog follows its netlist, which hwsim built wrongly")
    cause = "every node is right for this frame alone, so a register is missing, stale or mistimed"
    return replace(found, cause=cause)
