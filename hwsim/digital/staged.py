"""Check every stream of a staged core against the reference, on corners and on recordings."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from gen.verilog.folder import write_core_folder
from gen.verilog.staged import Run, StagedCore
from hwsim.digital.recorded_runs import RUN_FRAMES, count_frames, recorded_runs
from hwsim.digital.simulators import choose_simulator
from hwsim.digital.staged_bench import ICARUS_CLOCKS_A_SECOND, StagedBench, Stopped
from software_ref.audio.recording import Recording
from software_ref.errors import InputError
from software_ref.outputs import write_files
from software_ref.outputs.temporary import scratch_folder

_BATCH_CLOCKS = 20_000_000  # enough to make up for starting a simulator
_BATCH_FRAMES = 10_000
_REPORTED = 10


@dataclass(frozen=True)
class StreamMismatch:
    run: str
    stream: str  # the first, along the chain, to differ in this run
    frame: int
    beat: int
    expected: str
    got: str

    def __str__(self) -> str:
        return (
            f"{self.run}: the first stream to differ is {self.stream}, at frame {self.frame}, "
            f"beat {self.beat}: {self.got}, expected {self.expected}"
        )


@dataclass
class StagedVerification:
    simulator: str
    generated: bool
    passed: bool = False
    frames: int = 0  # classes compared on the recordings, or without any on the corners
    corners: int = 0
    streams: dict[str, int] = field(default_factory=dict)  # frames compared in each, in all
    clocks: int = 0  # that the runs behind `frames` took
    mismatches: int = 0  # frames in which any stream differs
    first_mismatches: list[StreamMismatch] = field(default_factory=list)
    failure: str | None = None  # why the comparison is incomplete
    waveform: Path | None = None

    def add(self, report: dict[str, Any], corners: bool) -> None:
        for run in report["runs"]:
            for name, count in run["frames"].items():
                self.streams[name] = self.streams.get(name, 0) + count
            *_, classes = run["frames"].values()
            self.corners += classes * corners
            if self.generated or not corners:
                self.frames, self.clocks = self.frames + classes, self.clocks + run["clocks"]
        self.mismatches += report["mismatches"]
        self.first_mismatches += [StreamMismatch(**found) for found in report["first"]]
        del self.first_mismatches[_REPORTED:]


def verify_staged(
    core: StagedCore,
    recordings: Sequence[Recording] | None = None,
    *,
    verilog: str | bytes | None = None,
    simulator: str | None = None,
    output: str | Path | None = None,
    waves: bool = False,
    progress: Callable[[float], None] = lambda done: None,
) -> StagedVerification:
    """Simulate the corners, and each recording after a reset of its own.

    `verilog` replaces the core's own source. `output` keeps the core, the log and the vectors of
    the first batch to fail, or else of the corners; `waves` adds a waveform of the corners.
    """
    frames = sum(count_frames(core, recording) for recording in recordings or ())
    runs = (run for recording in recordings or () for run in recorded_runs(core, recording))
    return verify_runs(
        core,
        None if recordings is None else runs,
        frames,
        verilog=verilog,
        simulator=simulator,
        output=output,
        waves=waves,
        progress=progress,
    )


def verify_runs(
    core: StagedCore,
    runs: Iterable[tuple[Run, int]] | None,
    frames: int,
    *,
    verilog: str | bytes | None = None,
    simulator: str | None = None,
    output: str | Path | None = None,
    waves: bool = False,
    progress: Callable[[float], None] = lambda done: None,
) -> StagedVerification:
    """As `verify_staged`, for any runs. Each comes with its count of frames, of `frames` in all."""
    if waves and output is None:
        raise InputError("a waveform needs an output folder to be kept in")
    corners = core.corners(core.corner_frames)
    clocks = (len(corners) * core.corner_frames + frames) * core.clocks
    jobs = os.cpu_count() or 1
    shares = min(jobs, 1 + frames // RUN_FRAMES)  # a run is not shared among simulators
    simulator = choose_simulator(simulator, clocks / ICARUS_CLOCKS_A_SECOND / shares, waves)
    result = StagedVerification(simulator, generated=runs is None)
    files = core.files(corners) | ({} if verilog is None else {core.source_name: verilog})
    batch_frames = min(_BATCH_CLOCKS // core.clocks, _BATCH_FRAMES, frames // jobs)
    batches = map(core.vectors, chain([corners], _batches(runs or (), batch_frames)))

    with ExitStack() as stack:
        scratch = stack.enter_context(scratch_folder())
        write_files(scratch, files)
        bench = StagedBench(stack, scratch, simulator, waves)
        try:
            bench.build()
            for number, (vectors, report) in enumerate(bench.play(batches, jobs)):
                if report["mismatches"] and not result.mismatches:
                    files |= vectors
                result.add(report, corners=number == 0)
                progress(result.frames / max(frames, result.frames, 1))
        except Stopped as stop:
            result.failure = str(stop)
    if result.failure is None and not (result.mismatches or all(result.streams.values())):
        result.failure = "a stream carried no frame, so it was not compared"
    elif result.failure is None and not (result.mismatches or result.frames):
        result.failure = "the recordings give no class, so none was compared"
    result.passed = result.failure is None and not result.mismatches
    if output is not None:
        files["bench.log"] = bench.log
        if bench.waveform is not None:
            result.waveform = Path(output, f"{core.top}.fst")
            files[result.waveform.name] = bench.waveform
        write_core_folder(Path(output), files)
    return result


def _batches(runs: Iterable[tuple[Run, int]], frames: int) -> Iterator[list[Run]]:
    batch, held = [], 0
    for run, count in runs:
        batch.append(run)
        held += count
        if held >= frames:
            yield batch
            batch, held = [], 0
    if batch:
        yield batch
