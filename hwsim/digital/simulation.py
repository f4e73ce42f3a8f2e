"""Run the bench that travels with a core, in a folder of its own, and read its verdict."""

import json
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path
from typing import Any

from gen.verilog.folder import Files
from hwsim import programs
from software_ref.outputs import write_files
from software_ref.outputs.temporary import scratch_folder


@dataclass(frozen=True)
class BenchRun:
    compared: int = 0
    mismatches: int = 0
    first: list[dict[str, Any]] = field(default_factory=list)  # the first few mismatches
    failure: str | None = None  # why there is no verdict
    log: str = ""
    waveform: bytes | None = None


def run_benches(folders: Sequence[Files], timeout: float, waves: bool = False) -> BenchRun:
    """Run the benches side by side, and report as if their vectors were one list."""
    programs.IVERILOG.require()
    programs.VVP.require()
    command = [sys.executable, "bench.py", *["--waves"] * waves]
    with ExitStack() as stack:
        scratch = stack.enter_context(scratch_folder())
        running = []
        for number, files in enumerate(folders):
            folder = scratch / str(number)
            write_files(folder, files)
            running.append((folder, stack.enter_context(programs.started(command, folder))))
        try:
            runs = [_read(folder, run.communicate(timeout=timeout)[0]) for folder, run in running]
        except subprocess.TimeoutExpired:
            return BenchRun(failure=f"the simulator hung, and was stopped after {timeout:.0f} s")
    return reduce(_joined, runs)


def run_bench(files: Files, timeout: float, waves: bool = False) -> BenchRun:
    return run_benches([files], timeout, waves)


def _read(folder: Path, printed: str) -> BenchRun:
    build = folder / "sim_build"
    waveform = next((path.read_bytes() for path in build.glob("*.fst")), None)
    if not (build / "report.json").exists():
        failure = "the simulator stopped before the bench finished"
        return BenchRun(failure=failure, log=printed, waveform=waveform)
    log = (build / "bench.log").read_text(errors="replace")
    return BenchRun(**json.loads((build / "report.json").read_bytes()), log=log, waveform=waveform)


def _joined(earlier: BenchRun, later: BenchRun) -> BenchRun:
    moved = [
        found if found["index"] is None else found | {"index": found["index"] + earlier.compared}
        for found in later.first
    ]
    failure = earlier.failure or later.failure
    return BenchRun(
        earlier.compared + later.compared,
        earlier.mismatches + later.mismatches,
        [] if failure else earlier.first or moved,
        failure,
        earlier.log + later.log,
    )
