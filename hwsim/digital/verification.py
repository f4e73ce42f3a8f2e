"""Check emitted Verilog against the reference, frame by frame."""

import os
from dataclasses import dataclass
from pathlib import Path

from gen.stimulus import Stimulus, corner_frames, random_frames
from gen.verilog import Core
from gen.verilog.folder import write_core_folder
from hwsim.digital.diagnosis import Mismatch, explain
from hwsim.digital.simulation import run_benches
from software_ref.data import Spectra
from software_ref.errors import InputError

GENERATED_FRAMES = 4000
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
    stimulus = frames + corner_frames(model)
    source = {} if verilog is None else {core.source_name: verilog}
    files = core.files(stimulus) | source
    bins_driven = model.front_end.bins if core.arch == "stream" else len(core.netlist.inputs)
    shares = min(os.cpu_count() or 1, len(stimulus) * bins_driven // _CODES_WORTH_A_SIMULATOR)
    parts = stimulus.split(1 if waves else max(shares, 1))
    folders = [files] if len(parts) == 1 else [core.files(part) | source for part in parts]
    run = run_benches(folders, timeout or 60 + len(stimulus) / 20, waves)

    failure = run.failure
    if failure is None and not len(frames):
        failure = "the data has no frames, so nothing was compared"
    elif failure is None and run.compared != len(stimulus):
        failure = f"the bench compared {run.compared} of {len(stimulus)} frames"
    waveform = None
    if output is not None:
        files["bench.log"] = run.log
        if run.waveform is not None:
            waveform = Path(output, f"{core.top}.fst")
            files[waveform.name] = run.waveform
        write_core_folder(Path(output), files)
    return Verification(
        passed=failure is None and not run.mismatches,
        frames=min(run.compared, len(frames)),
        corners=max(run.compared - len(frames), 0),
        generated=data is None,
        mismatches=run.mismatches,
        first_mismatches=[explain(found, core, stimulus) for found in run.first],
        failure=failure,
        waveform=waveform,
    )
