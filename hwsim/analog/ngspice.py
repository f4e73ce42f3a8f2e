"""Run a circuit's decks in ngspice."""

import json
import subprocess
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from hwsim import programs
from hwsim.analog import ngspice_worker
from hwsim.analog.transient import TRACE_TIMES, SimulationError, Transient
from software_ref.errors import InputError, option
from software_ref.outputs import write_files
from software_ref.outputs.temporary import scratch_folder
from spice.circuit import GROUND, Circuit
from spice.decks import INCLUDES, deck_files, probe, state_probes, supply_probes
from spice.drive import Drive
from spice.memristors import STATE_BIAS
from spice.subcircuits import Subcircuit

# ngspice holds every step of every probe, so this bounds its memory to a few gigabytes.
MAX_FRAMES_BY_ELEMENTS = 1_000_000


def expected_seconds(circuit: Circuit, frames: int) -> float:
    """A rough figure, for estimates and time limits."""
    counts = circuit.counts
    busy = counts["memristors"] + counts.get("transistors", 0) / 4
    return 0.5 + frames * (6e-4 * busy + 3e-5 * len(circuit.nodes))


def check_size(circuit: Circuit, frames: int, made_up: int = 0) -> None:
    """Refuse a run too long for memory. `made_up` frames come on top of `frames`."""
    most = MAX_FRAMES_BY_ELEMENTS // len(circuit.nodes) - made_up
    if frames > most:
        raise InputError(
            f"ngspice would take about {expected_seconds(circuit, frames) / 60:.0f} minutes and "
            f"too much memory for {frames} frames of this circuit; use "
            + (f"{option('frames', most)} or fewer" if most > 0 else "a smaller model")
        )


def run_ngspice(
    circuit: Circuit,
    drive: Drive,
    *,
    trace: bool = False,
    files: Mapping[str, str | bytes] | None = None,
) -> Transient:
    """Simulate `files`, which by default are the circuit's own decks."""
    check_size(circuit, len(drive))
    nodes, states = circuit.nodes[1:], state_probes(circuit, drive.chip)
    traced = circuit.outputs if trace else ()
    job = {
        "deck": f"hwsim\n{INCLUDES}",
        "frames": len(drive),
        "frame_time": drive.deck_frame(circuit),
        "nodes": [probe(circuit, node) for node in nodes],
        "states": list(states.values()),
        "supplies": supply_probes(circuit),
        "traced": traced,
        "trace_times": TRACE_TIMES.tolist(),
    }
    timeout = 60 + 50 * expected_seconds(circuit, len(drive))
    result = run_job(job, files or deck_files(circuit, drive), timeout, "frame time")

    travel = np.full(len(circuit.memristors), np.nan)
    if not isinstance(circuit.device, Subcircuit):
        share = circuit.device.share
        travel[:] = 0
        ends = result["states"] - STATE_BIAS
        travel[list(states)] = [share(high) - share(low) for low, high in ends]
    volts = {GROUND: np.zeros(len(drive)), **dict(zip(nodes, result["volts"], strict=True))}
    traces = dict(zip(traced, result["traces"], strict=True))
    return Transient(
        volts, result["watts"] * drive.frame_time, travel, traces, float(result["seconds"])
    )


def run_job(
    job: Mapping[str, Any], files: Mapping[str, str | bytes], timeout: float, setting: str
) -> dict[str, Any]:
    """The worker's arrays. `setting` is what a user may change if the run fails."""
    # -P keeps this package's modules from shadowing libraries of the same name.
    command = [sys.executable, "-P", ngspice_worker.__file__, programs.LIBNGSPICE.require()]
    with scratch_folder() as folder:
        write_files(folder, {**files, ngspice_worker.JOB: json.dumps(job)})
        try:
            ended = programs.run(command, folder, timeout)
        except subprocess.TimeoutExpired:
            raise SimulationError(
                f"ngspice did not finish in {timeout:.0f} s; try a shorter run or another {setting}"
            ) from None
        if not ended.returncode and (folder / ngspice_worker.RESULT).is_file():
            with np.load(folder / ngspice_worker.RESULT) as stored:
                return dict(stored)
    said = [line.strip()[:200] for line in ended.stdout.splitlines() if line.strip()]
    kept = [line for line in dict.fromkeys(said) if not line.startswith("Note:")][-8:]
    raise SimulationError(
        f"ngspice gave no result; check the device and the deck, or try another {setting}. "
        f"It ended with status {ended.returncode}:\n  " + "\n  ".join(kept)
    )
