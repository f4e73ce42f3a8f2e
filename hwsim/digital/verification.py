"""Check emitted Verilog against the reference, frame by frame."""

import os
from dataclasses import dataclass
from pathlib import Path

from gen.stimulus import Stimulus, corner_frames, random_frames
from gen.verilog import Core
from gen.verilog.folder import Files, joined_folders, write_core_folder
from gen.verilog.staged import Run, StagedCore
from gen.verilog.staged.quantile import quantile_stage
from hwsim.digital.diagnosis import Mismatch, explain
from hwsim.digital.recorded_runs import RUN_FRAMES
from hwsim.digital.simulation import BenchRun, run_benches
from hwsim.digital.simulators import choose_simulator
from hwsim.digital.staged import StagedVerification, verify_runs
from software_ref.arrays import Integers
from software_ref.data import Spectra
from software_ref.errors import InputError

GENERATED_FRAMES = 4000
_ICARUS_CODES_A_SECOND = 400_000
_CODES_WORTH_A_SIMULATOR = 200_000  # longer runs are shared among the cores


@dataclass(frozen=True)
class Verification:
    passed: bool
    frames: int  # compared frames of the data, or generated ones
    corners: int
    generated: bool
    mismatches: int
    first_mismatches: list[Mismatch]
    failure: str | None  # why the comparison is incomplete
    waveform: Path | None
    simulator: str = "icarus"  # that ran every frame


def verify_rtl(
    core: Core,
    data: Spectra | None = None,
    *,
    verilog: str | bytes | None = None,
    simulator: str | None = None,
    output: str | Path | None = None,
    waves: bool = False,
    timeout: float | None = None,
) -> Verification:
    """Simulate the core on every frame of `data`, or on generated frames, and on the corners.

    `verilog` replaces the core's own source, to check a file that was emitted earlier or edited.
    `output` keeps the checked core, its vectors and the log; `waves` adds a waveform to it.
    """
    if waves and output is None:
        raise InputError("a waveform needs an output folder to be kept in")
    model = core.model
    if data is None:
        frames = random_frames(model, GENERATED_FRAMES)
    else:
        model.front_end.check_source(data.front_end)
        frames = Stimulus.numbered("frame", model.encode(data.values))
    corners = corner_frames(model)
    stimulus = frames + corners
    bulk = None
    if _bulk_simulator(core, simulator, len(stimulus), waves) == "verilator":
        # Icarus then does what only its bench can: check each clock, see X, and name a wrong node.
        bulk, suspects = _play_on_verilator(core, stimulus, verilog)
        stimulus = suspects + corners
    files, run = _play_on_icarus(core, stimulus, verilog, timeout, waves)

    failure = run.failure or (bulk.failure if bulk else None)
    compared, mismatches = run.compared, run.mismatches
    if failure is None and not len(frames):
        failure = "the data has no frames, so nothing was compared"
    elif failure is None and compared != len(stimulus):
        failure = f"the bench compared {compared} of {len(stimulus)} frames"
    if bulk:
        compared, mismatches = bulk.frames, max(bulk.mismatches, mismatches)
    waveform = None
    if output is not None:
        files["bench.log"] = run.log
        if run.waveform is not None:
            waveform = Path(output, f"{core.top}.fst")
            files[waveform.name] = run.waveform
        write_core_folder(Path(output), files)
    return Verification(
        passed=failure is None and not mismatches,
        frames=min(compared, len(frames)),
        corners=max(compared - len(frames), 0),
        generated=data is None,
        mismatches=mismatches,
        first_mismatches=[explain(found, core, stimulus) for found in run.first],
        failure=failure,
        waveform=waveform,
        simulator=bulk.simulator if bulk else "icarus",
    )


def replay(
    core: Core, codes: Integers | None, verilog: str | bytes | None = None
) -> Mismatch | None:
    """The first mismatch on Icarus for these (frames × bins) codes, or else for the corners."""
    stimulus = corner_frames(core.model)
    if codes is not None:
        stimulus = Stimulus.numbered("counterexample frame", codes)
    _, run = _play_on_icarus(core, stimulus, verilog, 120, False)
    return explain(run.first[0], core, stimulus) if run.first else None


def _bulk_simulator(core: Core, asked: str | None, frames: int, waves: bool) -> str:
    if core.arch == "stream":
        seconds = frames * core.model.front_end.bins / _ICARUS_CODES_A_SECOND
        return choose_simulator(asked, seconds / (os.cpu_count() or 1), waves)
    if asked == "verilator":
        raise InputError("a parallel core runs on Icarus, which is quicker; leave out --simulator")
    return choose_simulator(asked or "icarus", 0)


def _play_on_icarus(
    core: Core, stimulus: Stimulus, verilog: str | bytes | None, timeout: float | None, waves: bool
) -> tuple[Files, BenchRun]:
    """The folder that holds every frame, and the verdict."""
    source = {} if verilog is None else {core.source_name: verilog}
    bins_driven = core.model.front_end.bins if core.arch == "stream" else len(core.netlist.inputs)
    shares = min(os.cpu_count() or 1, len(stimulus) * bins_driven // _CODES_WORTH_A_SIMULATOR)
    folders = [core.files(part) | source for part in stimulus.split(1 if waves else max(shares, 1))]
    return joined_folders(folders), run_benches(folders, timeout or 60 + len(stimulus) / 20, waves)


def _play_on_verilator(
    core: Core, stimulus: Stimulus, verilog: str | bytes | None
) -> tuple[StagedVerification, Stimulus]:
    """The verdict, and the first wrong frames. A stream core has the ports of a chain of one."""
    chain = StagedCore(
        core.model, core.top, None, (quantile_stage(core.model.as_network(), "classes"),)
    )
    starts = range(0, len(stimulus), RUN_FRAMES)
    parts = {f"frames from {start + 1}": start for start in starts}
    runs = (
        (Run(name, codes := stimulus.codes[start : start + RUN_FRAMES]), len(codes))
        for name, start in parts.items()
    )
    result = verify_runs(
        chain, runs, len(stimulus), verilog=verilog or core.verilog, simulator="verilator"
    )
    wrong = [
        min(parts[found.run] + found.frame, len(stimulus)) - 1
        for found in result.first_mismatches
        if found.run in parts
    ]
    return result, Stimulus([stimulus.names[index] for index in wrong], stimulus.codes[wrong])
