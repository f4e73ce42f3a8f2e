"""`hwsim verify --target spice`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from gen.command_line import report
from gen.spice import AnalogCore, Design, build_circuit
from gen.spice.bench import LEAST_AGREEMENT, SCORE_TOLERANCE
from gen.spice.core import emitted_circuit
from gen.spice.quantities import in_units
from hwsim.analog.verification import AnalogVerification, verify_spice
from hwsim.cli.reading import read_spectra
from hwsim.cli.terminal import progress_bar, split_note, table
from software_ref.errors import InputError
from software_ref.model_file import QuantileModel
from spice.decks import CORE
from spice.memristors import Vteam

_FAULTS_SHOWN = 5


def check_spice(
    model: QuantileModel,
    data: str | None,
    design_options: dict[str, Any],
    *,
    bits: int | None,
    frames: int | None,
    folder: Path | None,
    output: Path,
    as_json: bool,
) -> bool:
    """Run, print, and return whether it passed."""
    if folder is None:
        design = Design.from_options(**design_options)
        core = build_circuit(model if bits is None else model.with_bits(bits), design)
    elif all(value is None for value in design_options.values()):
        core = emitted_circuit(model if bits is None else model.with_bits(bits), folder)
    else:
        raise InputError("the folder of --core fixes the device and the design; leave those out")
    spectra = read_spectra(model, data)
    with progress_bar("ngspice"):
        result = verify_spice(core, spectra, folder=folder, frames=frames, output=output)

    checked = (folder or output) / CORE
    source = "generated frames (no DATA was given)" if data is None else f"test frames of {data}"
    lines = [
        f"{split_note(spectra) if spectra else ''}{core.design}\n{core.summary}\n",
        table(_figures(result)) + "\n",
        *_findings(core, result),
        f"{'PASS' if result.passed else 'FAIL'}: {checked} on {result.frames} {source}: "
        f"{result.flips} flips, agreement {result.agreement:.2%}, "
        f"{len(result.faults)} faulty stars",
    ]
    report(as_json, {"target": "spice", "source": checked, **asdict(result)}, "\n".join(lines))
    return result.passed


def _figures(result: AnalogVerification) -> list[tuple[str, str]]:
    frame = in_units(result.frame_seconds, "s")
    rows = [
        (
            "score error",
            f"{in_units(result.max_error_volts, 'V')} at most, "
            f"{in_units(result.rms_error_volts, 'V')} rms; "
            f"an input moves {in_units(result.volts_per_log_unit, 'V')} a log unit",
        ),
        ("settling", f"{in_units(result.settling_seconds, 's')} at most, of a frame's {frame}"),
        (
            "energy",
            f"{in_units(result.energy_joules, 'J')} a decision, at "
            f"{in_units(result.energy_joules / result.frame_seconds, 'W')}",
        ),
    ]
    if result.real_time_speedup:
        tau = result.real_time_switching_seconds
        rows.append(
            (
                "real time",
                f"frames of {in_units(result.real_time_frame_seconds, 's')} need a device "
                f"{float(f'{result.real_time_speedup:.3g}'):,g} times as fast as this one"
                + (f" (tau = {in_units(tau, 's')})" if tau else ""),
            )
        )
    return rows


def _findings(core: AnalogCore, result: AnalogVerification) -> list[str]:
    lines = [str(fault) for fault in result.faults[:_FAULTS_SHOWN]]
    if len(result.faults) > _FAULTS_SHOWN:
        lines.append(f"... and {len(result.faults) - _FAULTS_SHOWN} more stars")
    gates, device = core.circuit.gates, core.design.device
    if gates and sum(fault.acts_as in ("min", "max") for fault in result.faults) == len(gates):
        lines.append("Every gate is upside down: swap the device's two pins.")
    if result.never_switched:
        cause = "they are stuck, the frames are too short, or their inputs never differ"
        if isinstance(device, Vteam):
            cause = (
                f"the signal stays below their thresholds ({abs(device.v_on):g} V on, "
                f"{abs(device.v_off):g} V off), or past them too briefly; raise --swing"
            )
        lines.append(
            f"{result.never_switched} of {result.memristors} memristors never switched: {cause}."
        )
    if dead := result.dead_memristors:
        names = ", ".join(f"X{name}" for name in dead[:_FAULTS_SHOWN])
        more = ", ..." * (len(dead) > _FAULTS_SHOWN)
        lines.append(f"Stuck, or not memristors, though their inputs crossed: {names}{more}")
    if result.untested_memristors:
        lines.append(
            f"These frames do not clearly turn {result.untested_memristors} of "
            f"{result.memristors} memristors both on and off, so a fault there may not show."
        )
    if result.max_error_volts > SCORE_TOLERANCE * core.design.swing:
        lines.append(f"A score is off by more than {SCORE_TOLERANCE:.0%} of the swing.")
    if result.agreement < LEAST_AGREEMENT:
        lines.append(f"Agreement is under {LEAST_AGREEMENT:.0%}.")
    return lines
