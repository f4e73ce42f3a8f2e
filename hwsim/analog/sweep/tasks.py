"""The work that a sweep hands out. Each result depends on its arguments alone."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from hwsim.analog import ngspice
from hwsim.analog.calibration import run_trimmed
from hwsim.analog.chips import Variation, draw_chip
from hwsim.analog.measures import errors_in_volts
from hwsim.analog.solver import can_solve, simulate, solve
from hwsim.analog.sweep.subjects import Trial
from spice.drive import Drive
from spice.memristors import Biolek

Row: TypeAlias = dict[str, float | int | None]


def expected_seconds(trial: Trial) -> float:
    """A rough figure for one chip on one core."""
    circuit, frames = trial.circuit, len(trial.inputs)
    if trial.calibration:
        frames += len(trial.calibration.inputs) + frames * (not can_solve(circuit))
    if not can_solve(circuit):
        return ngspice.expected_seconds(circuit, frames)
    a_device = 1.5e-6 if isinstance(circuit.device, Biolek) else 1e-5
    return 1e-3 + frames * (a_device * len(circuit.memristors) + 2e-8 * len(circuit.nodes))


def measure_chips(
    trial: Trial, variation: Variation, seed: int, point: int, numbers: Sequence[int]
) -> list[Row]:
    """A row of figures for each of the chips `numbers`."""
    return [{"point": point, "chip": n} | _measure(trial, variation, seed, n) for n in numbers]


def _measure(trial: Trial, variation: Variation, seed: int, number: int) -> Row:
    circuit, frames, frame_time = trial.circuit, len(trial.inputs), trial.design.frame_time
    chip = draw_chip(circuit, variation, frames, seed, number)
    drive = Drive(trial.inputs, frame_time, chip)
    run = simulate(circuit, drive)
    answers = {"": trial.answers(run.volts)}
    if calibration := trial.calibration:
        on_tester = draw_chip(circuit, variation, len(calibration.inputs), seed, number, session=1)
        tested = simulate(circuit, Drive(calibration.inputs, frame_time, on_tester))
        trims = calibration.trims(circuit, on_tester, tested.volts)
        answers["_recalibrated"] = trial.answers(run_trimmed(circuit, drive, run, trims))

    row: Row = {"frames": frames}
    for suffix, given in answers.items():
        flips = int(np.sum(given != trial.expected))
        row |= {f"flips{suffix}": flips, f"agreement{suffix}": (frames - flips) / frames}
        if trial.truth is not None:
            row[f"accuracy{suffix}"] = float(np.mean(given == trial.truth))
    return row | {
        "max_error_volts": float(errors_in_volts(run, trial.wanted).max()),
        "energy_joules": float(run.energy.mean()),
        "memristors": len(circuit.memristors),
        "never_switched": run.never_switched,
    }


def check_chip(trial: Trial, variation: Variation, seed: int, point: int, number: int) -> list[Row]:
    """The same chip, noise included, in both engines, on a sample that covers the model."""
    circuit, inputs = trial.circuit, trial.checked
    chip = draw_chip(circuit, variation, len(inputs), seed, number)
    drive = Drive(inputs, trial.design.frame_time, chip)
    fast, slow = solve(circuit, drive), ngspice.run_ngspice(circuit, drive)
    gaps = errors_in_volts(fast, {node: slow.volts[node] for node in trial.wanted})
    differing = trial.answers(fast.volts) != trial.answers(slow.volts)
    given = len(inputs) - trial.made_up
    return [
        {
            "point": point,
            "chip": number,
            "frames": given,
            "difference_volts": float(gaps.max()),
            "differing_decisions": int(differing[:given].sum()),
            "made_up_frames": trial.made_up,
            "made_up_differing": int(differing[given:].sum()),
        }
    ]
