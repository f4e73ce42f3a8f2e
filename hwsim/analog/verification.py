"""Judge a model's emitted decks, in ngspice, against the integer reference."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gen.folders import check_folder
from gen.lowering import reference_outputs
from gen.spice import AnalogCore
from gen.spice.bench import LEAST_AGREEMENT, SCORE_TOLERANCE
from gen.spice.core import MANIFEST, emitted_decks
from hwsim.analog import measures
from hwsim.analog.frames import frames_of
from hwsim.analog.ngspice import check_size, run_ngspice
from hwsim.analog.transient import SWITCHED
from software_ref.data.spectra import Spectra
from software_ref.errors import InputError
from software_ref.front_end import Table
from software_ref.outputs import write_files
from spice.decks import CORE, PARTS
from spice.drive import SPEECH_FRAME


@dataclass(frozen=True)
class AnalogVerification:
    passed: bool
    frames: int
    generated: bool
    flips: int  # frames whose class is not the reference's
    flipped_frames: list[int]  # from 1
    agreement: float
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
    data: Spectra | None = None,
    *,
    folder: Path | None = None,
    frames: int | None = None,
    output: Path | None = None,
) -> AnalogVerification:
    """Drive the test frames through one after another, with device state carried over.

    `folder` holds emitted decks to check in place of fresh ones; `output` keeps what was run.
    """
    model, circuit, design = core.model, core.circuit, core.design
    codes = frames_of(model, data, "test", frames).codes
    check_size(circuit, len(codes))
    files = core.files(codes) | (emitted_decks(folder, PARTS, CORE) if folder else {})
    if output:
        if folder and output.resolve() == folder.resolve():
            raise InputError(f"-o would replace the bench in {folder}; choose another folder")
        check_folder(output, MANIFEST, files)
        write_files(output, files)
    run = run_ngspice(circuit, core.drive(codes), trace=True, files=files)

    expected = reference_outputs(model, codes)
    flipped = np.flatnonzero(core.classes(run.volts) != expected["class"])
    agreement = 1 - len(flipped) / len(codes)
    wanted = {node: scale.volts(expected[name]) for name, (node, scale) in core.scores.items()}
    errors = measures.errors_in_volts(run, wanted)
    faults = measures.faults(circuit, run.volts, design.swing)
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
        passed=bool(works and agreement >= LEAST_AGREEMENT),
        frames=len(codes),
        generated=data is None,
        flips=len(flipped),
        flipped_frames=(flipped + 1).tolist(),
        agreement=agreement,
        max_error_volts=float(errors.max()),
        rms_error_volts=float(np.sqrt(np.mean(errors**2))),
        volts_per_log_unit=core.volts_per_log_unit,
        faults=faults,
        dead_memristors=dead,
        memristors=len(circuit.memristors),
        never_switched=run.never_switched,
        untested_memristors=int(np.sum(~exercised)),
        frame_seconds=design.frame_time,
        settling_seconds=settling,
        energy_joules=float(run.energy.mean()),
        real_time_frame_seconds=hop,
        real_time_speedup=speedup,
        real_time_switching_seconds=tau / speedup if tau and speedup else None,
        ngspice_seconds=run.seconds,
    )
