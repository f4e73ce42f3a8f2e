"""Run the bench that travels with a staged core, on several batches of vectors side by side."""

import json
import shutil
import subprocess
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from gen.verilog.folder import Files
from hwsim import programs
from software_ref.outputs import write_files

ICARUS_CLOCKS_A_SECOND = 100_000  # against a core's bound on its clocks, which is generous
_BUILD_SECONDS = 900


class Stopped(Exception):
    """A simulator ended, or was ended, before it gave a verdict."""


class StagedBench:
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
            raise Stopped("the simulator could not compile the core")

    def play(self, batches: Iterable[Files], jobs: int) -> Iterator[tuple[Files, dict[str, Any]]]:
        """Each batch of vectors in order, with its report. Only the first leaves a waveform."""
        running: deque[tuple[Files, Path, subprocess.Popen[str]]] = deque()
        for number, vectors in enumerate(batches):
            place = self.scratch / f"batch-{number}"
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
            raise Stopped(f"the simulator hung, and was stopped after {seconds:.0f} s") from error

    def _finish(
        self, vectors: Files, place: Path, process: "subprocess.Popen[str]"
    ) -> tuple[Files, dict[str, Any]]:
        limits = sum(run["clocks"] for run in json.loads(vectors["runs.json"]))
        self._wait(process, 60 + 10 * limits / ICARUS_CLOCKS_A_SECOND)
        if self.waves and self.waveform is None:
            self.waveform = next(map(Path.read_bytes, self.scratch.glob("*/*.fst")), None)
        if not (place / "report.json").exists():
            raise Stopped("the simulator stopped before the bench finished")
        report = json.loads((place / "report.json").read_bytes())
        shutil.rmtree(place)
        return vectors, report
