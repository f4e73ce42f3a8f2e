"""Judge a model's emitted decks, in ngspice, against the integer reference."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gen.sample import covering_sample
from gen.spice import AnalogCore
from gen.spice.bench import LEAST_AGREEMENT, SCORE_TOLERANCE
from hwsim.analog import measures
from hwsim.analog.frames import DrivingFrames
from hwsim.analog.ngspice import check_size, run_ngspice
from hwsim.analog.transient import SWITCHED
from software_ref.data import Dataset
from software_ref.errors import InputError
from software_ref.front_end import Table
from software_ref.outputs import write_files
from spice.drive import SPEECH_FRAME


@dataclass(frozen=True)
class AnalogVerification:
    """What a circuit did in ngspice. Frames count from 1, in the order in which they were run."""

    passed: bool
    frames: int  # of the data, or generated ones
    generated: bool
    flips: int  # those of `frames` whose class is not the reference's
    flipped_frames: list[int]
    agreement: float
    made_up_frames: int  # that follow: at each threshold, and for what the others lack
    made_up_flips: int
    unexplained_flips: list[int]  # frames of either sort, whose scores were too exact to flip them
    untested: list[str]  # classes and outcomes of decisions that no frame could be found for
    max_error_volts: float  # of any score
    rms_error_volts: float
    volts_per_log_unit: float
    faults: list[measures.Fault]
    dead_memristors: list[str]  # that the frames should have switched, and did not
    memristors: int
    never_switched: int | None  # None for a user's subcircuit
    untested_memristors: int
    frame_seconds: float
    settling_seconds: float  # in the slowest frame
    energy_joules: float  # for each decision
    real_time_frame_seconds: float
    real_time_speedup: float | None  # on the device's speed, to settle in a real frame
    real_time_switching_seconds: float | None  # the τ that this leaves
    ngspice_seconds: float


def verify_spice(
    core: AnalogCore,
    data: Dataset | None = None,
    *,
    frames: int | None = None,
    output: str | Path | None = None,
) -> AnalogVerification:
    """Run a circuit's decks in ngspice on the test frames, with device state carried over.

    Parameters
    ----------
    core : from `emit_spice`, whose decks are read as they are on disk, or from `build_circuit`.
    data : labelled data; without it, frames are generated.
    frames : run only so many, chosen to cover every class and decision; it is raised if too low.
        Made-up frames follow, at each threshold and for whatever the data lacks.
    output : a folder that keeps what was run.

    Examples
    --------
    >>> hwsim.verify(hwsim.emit_spice(model, "build/words"), data).passed  # doctest: +SKIP
    """
    model, circuit, design = core.model, core.circuit, core.design
    sample = covering_sample(core.network, DrivingFrames(model, data).codes, frames)
    check_size(circuit, sample.given, sample.made_up)
    expected = core.expectation(sample)
    files = core.files(expected) | core.decks_on_disk()
    if output:
        if core.folder and Path(output).resolve() == core.folder.resolve():
            raise InputError(
                f"the output would replace the bench in {output}; choose another folder"
            )
        write_files(Path(output), files)
    run = run_ngspice(circuit, core.drive(sample.codes), trace=True, files=files)

    wanted = {node: scale.volts(expected.values[k]) for k, (node, scale) in core.scores.items()}
    wrong = core.classes(run.volts) != expected.values["class"]
    flipped = np.flatnonzero(wrong[: sample.given])
    unexplained = core.unexplained_flips(expected, run.volts)
    agreement = 1 - len(flipped) / sample.given
    errors = measures.errors_in_volts(run, wanted)
    faults = measures.faults(circuit, run.volts, design.swing)
    faults += measures.stray_references(circuit, run.volts, expected.reference_tolerance)
    # Beside one good memristor, a resistor near √(Ron · Roff) misses by only a few per cent.
    exercised = measures.exercised(circuit, run.volts, design.swing)
    dead = [circuit.memristors[k] for k in np.flatnonzero(exercised & (run.travel < SWITCHED))]
    works = not (faults or dead) and errors.max() <= SCORE_TOLERANCE * design.swing

    settling = float(measures.settling(run, wanted, design.swing).max()) * design.frame_time
    front_end = model.front_end
    hop = SPEECH_FRAME if isinstance(front_end, Table) else front_end.hop / front_end.rate
    # A circuit that settles on wrong voltages is not cured by a known speed.
    speedup = settling / hop if works and circuit.gates else None
    tau = design.switching_time
    return AnalogVerification(
        passed=bool(works and agreement >= LEAST_AGREEMENT and not len(unexplained)),
        frames=sample.given,
        generated=data is None,
        flips=len(flipped),
        flipped_frames=(flipped + 1).tolist(),
        agreement=agreement,
        made_up_frames=sample.made_up,
        made_up_flips=int(wrong[sample.given :].sum()),
        unexplained_flips=(unexplained + 1).tolist(),
        untested=sample.untested,
        max_error_volts=float(errors.max()),
        rms_error_volts=float(np.sqrt(np.mean(errors[: sample.given] ** 2))),
        volts_per_log_unit=core.volts_per_log_unit,
        faults=faults,
        dead_memristors=dead,
        memristors=len(circuit.memristors),
        never_switched=run.never_switched,
        untested_memristors=int(np.sum(~exercised)),
        frame_seconds=design.frame_time,
        settling_seconds=settling,
        energy_joules=float(run.energy[: sample.given].mean()),
        real_time_frame_seconds=hop,
        real_time_speedup=speedup,
        real_time_switching_seconds=tau / speedup if tau and speedup else None,
        ngspice_seconds=run.seconds,
    )
