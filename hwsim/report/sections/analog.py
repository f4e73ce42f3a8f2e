"""The memristor circuit in ngspice, against the reference."""

from gen.spice import build_circuit
from gen.spice.bench import LEAST_AGREEMENT, SCORE_TOLERANCE
from gen.spice.quantities import in_units
from hwsim.analog.ngspice import expected_seconds
from hwsim.analog.verification import AnalogVerification, verify_spice
from hwsim.programs import LIBNGSPICE
from hwsim.report.content import (
    Block,
    Listing,
    Paragraph,
    Repeat,
    Result,
    Table,
    counted,
    lacking,
    not_run,
    percent,
    picked,
)
from hwsim.report.subject import Subject
from software_ref.errors import InputError
from software_ref.front_end import Cochlea
from software_ref.model_file import QuantileModel

BUDGET_SECONDS = 15  # by an estimate, not by the clock, so that the page is repeatable
FEWEST_FRAMES = 100  # with fewer, a single flip would be under the least agreement
_FAULTS_SHOWN = 10


def run(subject: Subject) -> Result:
    model = subject.model
    if not isinstance(model, QuantileModel):
        return not_run("Only pairs and networks have a memristor circuit.")
    if missing := lacking(LIBNGSPICE):
        return missing
    try:
        core = build_circuit(model)
    except InputError as error:
        return not_run(f"There is no circuit: {error}.")
    labels = subject.spectra.labels[subject.spectra.chosen("test", model.classes)]
    available = len(labels)
    start, one = (expected_seconds(core.circuit, frames) for frames in (0, 1))
    affordable = max(int(BUDGET_SECONDS / (one - start)), FEWEST_FRAMES)
    limit = None if 0 < available <= affordable else affordable
    outcome = verify_spice(core, subject.spectra if available else None, frames=limit)

    blocks: list[Block] = [
        Paragraph(
            f"{core.design}. The emitted decks run in ngspice, with the devices' state carried "
            f"from frame to frame. To pass, {LEAST_AGREEMENT:.0%} of decisions must be the "
            f"reference's, every score within {SCORE_TOLERANCE:.0%} of the swing, and no gate or "
            "device faulty."
        ),
        Table([], [("devices", core.summary), *_figures(outcome)], numeric=False),
    ]
    if outcome.frames < available:
        cut = (
            f"To save time, only the first {outcome.frames:,} of {available:,} test frames were run"
        )
        held = f"{len(set(labels[: outcome.frames]))} of the {len(model.classes)} classes"
        blocks.append(Paragraph(f"{cut}, which hold {held}; leave out --frames to run them all."))
    if isinstance(model.front_end, Cochlea):
        why = "The cochlea was not run: the circuit was given the reference's levels."
        blocks.append(Paragraph(f"{why} This plays a recording through the whole chain:"))
        blocks.append(Listing([subject.on_model("listen", "AUDIO")]))
    faults = [
        *map(str, outcome.faults),
        *(f"X{name} never switched" for name in outcome.dead_memristors),
    ]
    if faults:
        blocks.append(Listing(faults[:_FAULTS_SHOWN]))
    command = subject.on_data if available else subject.on_model
    options = ("--frames", limit) if limit else ()
    facts = picked(outcome, "passed", "frames", "flips", "max_error_volts", "energy_joules")
    return Result(
        "passed" if outcome.passed else "failed",
        f"{counted(outcome.flips, 'flipped decision')} in {outcome.frames:,} "
        f"{'generated' if outcome.generated else 'test'} frames, with scores within "
        f"{in_units(outcome.max_error_volts, 'V')}.",
        blocks,
        [Repeat(command("verify", "--target", "spice", *options), facts)],
    )


def _figures(outcome: AnalogVerification) -> list[tuple[str, str]]:
    volts = (in_units(error, "V") for error in (outcome.max_error_volts, outcome.rms_error_volts))
    times = (in_units(time, "s") for time in (outcome.settling_seconds, outcome.frame_seconds))
    rows = [
        ("agreement", percent(outcome.agreement)),
        ("score error", "{} at most, {} rms".format(*volts)),
        ("faulty gates", str(len(outcome.faults))),
        (
            "dead memristors",
            f"{len(outcome.dead_memristors)}, with {outcome.untested_memristors} untested",
        ),
        ("settling", "{} at most, of a frame's {}".format(*times)),
        ("energy", f"{in_units(outcome.energy_joules, 'J')} a decision"),
    ]
    if outcome.real_time_speedup:
        faster = f"{float(f'{outcome.real_time_speedup:.3g}'):,g}"
        rows.append(("real time", f"needs a device {faster} times as fast as this one"))
    return rows
