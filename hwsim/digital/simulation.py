"""Run the bench that travels with a core, on several batches of vectors side by side."""

import json
import shutil
import subprocess
import sys
from collections import deque
from collections.abc import Generator, Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from gen.verilog.bench import Bench, Files
from gen.verilog.playback import Playback
from hwsim import programs
from software_ref.compute.machine import usable_cores
from software_ref.errors import InputError
from software_ref.outputs.temporary import scratch_folder

_BUILD_SECONDS = 900
_SLOWEST_BEATS_A_SECOND, _SLOWEST_CLOCKS_A_SECOND = 20, 10_000  # parallel, and other cores


class Stopped(Exception):
    """The core kept a simulator from giving a verdict."""

    def __init__(self, reason: str, log: str) -> None:
        super().__init__(reason)
        self.log = log


class Hung(Stopped):
    """A simulator ran out of time."""


class VectorBatch(NamedTuple):
    """What one simulator played, and what it found."""

    playbacks: Sequence[Playback]
    vectors: Files
    report: dict[str, Any]  # as bench.py writes it
    log: str
    waveform: bytes | None


def simulate(
    bench: Bench,
    design: dict[str, bytes],
    batches: Iterable[Sequence[Playback]],
    simulator: str = "icarus",
    waves: bool = False,
    timeout: float | None = None,
) -> Generator[VectorBatch]:
    """Build the bench once, and yield each batch in order.

    `design` holds the Verilog and then its tables, by name. With `waves`, the first batch leaves a
    waveform. `timeout` is in seconds for each batch. A fault of the machine is an InputError.
    """
    source, *tables = design
    search_path = programs.VERILATOR.search_path if simulator == "verilator" else None
    with ExitStack() as stack:
        scratch = stack.enter_context(scratch_folder())
        _write(scratch, {**design, **bench.files(bench.description(source, tables))})

        def start(*options: str) -> "subprocess.Popen[str]":
            command = [sys.executable, "bench.py", "--simulator", simulator, *options]
            return stack.enter_context(programs.started(command, scratch, search_path))

        def finish(
            playbacks: Sequence[Playback], vectors: Files, place: Path, run: "subprocess.Popen[str]"
        ) -> VectorBatch:
            runs = json.loads(vectors["runs.json"])
            limit = sum(own["clocks"] for own in runs) / _SLOWEST_CLOCKS_A_SECOND
            if bench.input.lanes:
                limit += sum(own["beats"] for own in runs) / _SLOWEST_BEATS_A_SECOND
            printed = _wait(run, timeout or 60 + limit)
            if not (place / "report.json").exists():
                raise _no_verdict(run, printed)
            report = json.loads((place / "report.json").read_bytes())
            log = (place / "bench.log").read_text(errors="replace") + printed
            waveform = next(map(Path.read_bytes, place.glob("*.fst")), None)
            shutil.rmtree(place)
            return VectorBatch(playbacks, vectors, report, log, waveform)

        build: subprocess.Popen[str] | None = start("--build-only")
        running: deque[tuple[Sequence[Playback], Files, Path, subprocess.Popen[str]]] = deque()
        for number, playbacks in enumerate(batches):
            place, vectors = scratch / f"batch-{number}", bench.vectors(playbacks)
            _write(place, vectors)
            if build:  # it ran while the first vectors were made
                printed = _wait(build, _BUILD_SECONDS)
                if build.returncode:
                    raise _no_verdict(build, printed)
                build = None
            if len(running) == usable_cores():
                yield finish(*running.popleft())
            options = ["--vectors", place.name, *["--waves"] * (waves and number == 0)]
            running.append((playbacks, vectors, place, start(*options)))
        while running:
            yield finish(*running.popleft())


def _write(folder: Path, files: Files) -> None:
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def _wait(process: "subprocess.Popen[str]", seconds: float) -> str:
    try:
        return process.communicate(timeout=seconds)[0]
    except subprocess.TimeoutExpired as error:
        raise Hung(f"the simulator hung, and was stopped after {seconds:.0f} s", "") from error


def _no_verdict(process: "subprocess.Popen[str]", printed: str) -> Exception:
    """bench.py's last line says whether the core or the machine is to blame."""
    *log, last = printed.strip().splitlines() or [""]
    if process.returncode == 1 and last.startswith("FAIL: "):
        return Stopped(last.removeprefix("FAIL: "), printed)
    reason = "the bench was killed" if process.returncode < 0 else last.removeprefix("error: ")
    return InputError(
        f"{reason}. That says nothing of the core; check the memory, the disk and `hwsim doctor`, "
        + "\n".join(["and run it again", *filter(None, log[-5:])])
    )
