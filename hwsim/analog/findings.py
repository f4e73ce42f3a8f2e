"""An analog verification in words, for the command and the report alike."""

from gen.spice import AnalogCore
from gen.spice.bench import LEAST_AGREEMENT, SCORE_TOLERANCE
from gen.spice.quantities import in_units
from hwsim.analog.verification import AnalogVerification
from software_ref.errors import option
from spice.memristors import Vteam

_FAULTS_SHOWN = 5


def figures(result: AnalogVerification) -> list[tuple[str, str]]:
    """What was measured, as rows of a name and its value."""
    frame = in_units(result.frame_seconds, "s")
    rows = [
        (
            "made-up frames",
            f"{result.made_up_frames}, at each threshold and for what the others lack; "
            f"{result.made_up_flips} of them flipped",
        ),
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


def findings(core: AnalogCore, result: AnalogVerification) -> list[str]:
    """What is wrong or was not tested, a line for each."""
    lines = [str(fault) for fault in result.faults[:_FAULTS_SHOWN]]
    if len(result.faults) > _FAULTS_SHOWN:
        lines.append(f"... and {len(result.faults) - _FAULTS_SHOWN} more faults")
    gates, device = core.circuit.gates, core.design.device
    if gates and sum(fault.acts_as in ("min", "max") for fault in result.faults) == len(gates):
        lines.append("Every gate is upside down: swap the device's two pins.")
    if result.never_switched:
        cause = "they are stuck, the frames are too short, or their inputs never differ"
        if isinstance(device, Vteam):
            cause = (
                f"the signal stays below their thresholds ({abs(device.v_on):g} V on, "
                f"{abs(device.v_off):g} V off), or past them too briefly; raise {option('swing')}"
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
    if flips := result.unexplained_flips:
        lines.append(
            f"{len(flips)} frames, first frame {flips[0]}, have a wrong class that no error in "
            "their scores explains: a threshold, a comparator or the classes' wiring is wrong."
        )
    if result.untested:
        lines.append(f"No frame could be found for, so not tested: {', '.join(result.untested)}.")
    return lines
