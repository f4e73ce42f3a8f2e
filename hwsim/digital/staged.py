"""Check every stream of a staged core against the reference, on corners and on recordings."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from gen.verilog.folder import Files, write_core_folder
from gen.verilog.staged import Run, StagedCore
from hwsim import programs
from hwsim.digital.simulators import choose_simulator
from software_ref.audio.features import stream_features
from software_ref.audio.recording import Recording
from software_ref.errors import InputError
from software_ref.front_end import AudioFrontEnd
from software_ref.integer_front_end import to_pcm
from software_ref.outputs import write_files

_ICARUS_CLOCKS_A_SECOND = 100_000  # against a core's bound on its clocks, which is generous
_RUN_FRAMES = 1500  # a longer recording is cut into several runs, to bound the memory
_BATCH_CLOCKS = 20_000_000  # enough to make up for starting a simulator
_BUILD_SECONDS = 900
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


class _Stopped(Exception):
    """A simulator ended, or was ended, before it gave a verdict."""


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
    if waves and output is None:
        raise InputError("a waveform needs an output folder to be kept in")
    corners = core.corners(core.corner_frames)
    frames = sum(_count_frames(core, recording) for recording in recordings or ())
    corner_clocks = len(corners) * core.corner_frames * core.clocks
    clocks = corner_clocks + frames * core.clocks
    simulator = choose_simulator(simulator, clocks / _ICARUS_CLOCKS_A_SECOND)
    result = StagedVerification(simulator, generated=recordings is None)
    files = core.files(corners) | ({} if verilog is None else {core.source_name: verilog})
    jobs = os.cpu_count() or 1
    runs = (run for recording in recordings or () for run in _runs(core, recording))
    batches = _batches(runs, min(_BATCH_CLOCKS // core.clocks, frames // jobs))

    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="hwsim-")))
        write_files(scratch, files)
        bench = _Bench(stack, scratch, simulator, waves)
        try:
            bench.build()
            for number, (vectors, report) in enumerate(bench.play(core, corners, batches, jobs)):
                if report["mismatches"] and not result.mismatches:
                    files |= vectors
                result.add(report, corners=number == 0)
                progress(result.frames / max(frames, result.frames, 1))
        except _Stopped as stop:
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


class _Bench:
    """The bench of the folder `scratch`, built once and run on many batches of vectors."""

    def __init__(self, stack: ExitStack, scratch: Path, simulator: str, waves: bool) -> None:
        self.stack, self.scratch, self.waves = stack, scratch, waves
        self.command = [sys.executable, "bench.py", "--simulator", simulator]
        self.search_path = programs.VERILATOR.search_path if simulator == "verilator" else None
        self.log = ""
        self.waveform: bytes | None = None

    def build(self) -> None:
        process = self._start("--build-only", *["--waves"] * self.waves)
        self._wait(process, _BUILD_SECONDS)
        if process.returncode:
            raise _Stopped("the simulator could not compile the core")

    def play(
        self, core: StagedCore, corners: list[Run], batches: Iterable[list[Run]], jobs: int
    ) -> Iterator[tuple[Files, dict[str, Any]]]:
        """The vectors and the report of each batch in order, the corners first."""
        running: deque[tuple[Files, Path, subprocess.Popen[str]]] = deque()
        for number, runs in enumerate(chain([corners], batches)):
            place, vectors = self.scratch / f"batch-{number}", core.vectors(runs)
            write_files(place, vectors)
            if len(running) == jobs:
                yield self._finish(*running.popleft())
            waves = ["--waves"] * (self.waves and number == 0)
            running.append((vectors, place, self._start("--vectors", place.name, *waves)))
        while running:
            yield self._finish(*running.popleft())

    def _start(self, *options: str) -> "subprocess.Popen[str]":
        started = programs.started([*self.command, *options], self.scratch, self.search_path)
        return self.stack.enter_context(started)

    def _wait(self, process: "subprocess.Popen[str]", seconds: float) -> None:
        try:
            self.log += process.communicate(timeout=seconds)[0]
        except subprocess.TimeoutExpired as error:
            raise _Stopped(f"the simulator hung, and was stopped after {seconds:.0f} s") from error

    def _finish(
        self, vectors: Files, place: Path, process: "subprocess.Popen[str]"
    ) -> tuple[Files, dict[str, Any]]:
        limits = sum(run["clocks"] for run in json.loads(vectors["runs.json"]))
        self._wait(process, 60 + 10 * limits / _ICARUS_CLOCKS_A_SECOND)
        if self.waves and self.waveform is None:
            self.waveform = next(map(Path.read_bytes, self.scratch.glob("*/*.fst")), None)
        if not (place / "report.json").exists():
            raise _Stopped("the simulator stopped before the bench finished")
        report = json.loads((place / "report.json").read_bytes())
        shutil.rmtree(place)
        return vectors, report


def _sound_front_end(core: StagedCore) -> AudioFrontEnd:
    front_end = core.model.front_end
    if not isinstance(front_end, AudioFrontEnd):
        raise InputError(f"the model takes {front_end}, not audio; leave out DATA")
    return front_end


def _count_frames(core: StagedCore, recording: Recording) -> int:
    front_end = _sound_front_end(core)
    return len(front_end.frame_starts(recording.samples_at(front_end.rate)))


def _runs(core: StagedCore, recording: Recording) -> Iterator[tuple[Run, int]]:
    """The recording's runs, which hold each of its frames once, and their counts of frames."""
    front_end, name = _sound_front_end(core), str(recording.path)
    starts = front_end.frame_starts(recording.samples_at(front_end.rate))
    if not starts:
        return
    if core.front_end:
        values = np.concatenate([to_pcm(block) for block in recording.blocks(front_end.rate)])
    else:
        spectra = stream_features(recording, front_end)
        values = np.concatenate([core.model.coding.encode(batch) for batch in spectra])
    for first in range(0, len(starts), _RUN_FRAMES):
        own = starts[first : first + _RUN_FRAMES]
        samples = slice(own[0], own[-1] + front_end.window_length)
        part = values[samples if core.front_end else slice(first, first + len(own))]
        yield Run(f"{name}, from frame {first + 1}" if first else name, part), len(own)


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
