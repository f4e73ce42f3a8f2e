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
from software_ref.model_file import QuantileModel

BUDGET_SECONDS = 30  # by an estimate, not by the clock, so that the page is repeatable
FEWEST_FRAMES = 100  # with fewer, a single flip would be under the least agreement
_FAULTS_SHOWN = 10


def analog(subject: Subject) -> Result:
    model = subject.model
    if not isinstance(model, QuantileModel):
        return not_run("Only pairs and networks have a memristor circuit.")
    if missing := lacking(LIBNGSPICE):
        return missing
    try:
        core = build_circuit(model)
    except InputError as error:
        return not_run(f"There is no circuit: {error}.")
    labels = subject.data.labels[subject.data.chosen("test", model.classes)]
    available = len(labels)
    start, one = (expected_seconds(core.circuit, frames) for frames in (0, 1))
    affordable = max(int(BUDGET_SECONDS / (one - start)), FEWEST_FRAMES)
    limit = None if 0 < available <= affordable else affordable
    run = verify_spice(core, subject.data if available else None, frames=limit)

    blocks: list[Block] = [
        Paragraph(
            f"{core.design}. The emitted decks run in ngspice, with the devices' state carried "
            f"from frame to frame. To pass, {LEAST_AGREEMENT:.0%} of decisions must be the "
            f"reference's, every score within {SCORE_TOLERANCE:.0%} of the swing, and no gate or "
            "device faulty."
        ),
        Table([], [("devices", core.summary), *_figures(run)], numeric=False),
    ]
    if run.frames < available:
        cut = f"To save time, only the first {run.frames:,} of {available:,} test frames were run"
        held = f"{len(set(labels[: run.frames]))} of the {len(model.classes)} classes"
        blocks.append(Paragraph(f"{cut}, which hold {held}; leave out --frames to run them all."))
    faults = [*map(str, run.faults), *(f"X{name} never switched" for name in run.dead_memristors)]
    if faults:
        blocks.append(Listing(faults[:_FAULTS_SHOWN]))
    command = subject.on_data if available else subject.on_model
    options = ("--frames", limit) if limit else ()
    facts = picked(run, "passed", "frames", "flips", "max_error_volts", "energy_joules")
    return Result(
        "passed" if run.passed else "failed",
        f"{counted(run.flips, 'flipped decision')} in {run.frames:,} "
        f"{'generated' if run.generated else 'test'} frames, with scores within "
        f"{in_units(run.max_error_volts, 'V')}.",
        blocks,
        [Repeat(command("verify", "--target", "spice", *options), facts)],
    )


def _figures(run: AnalogVerification) -> list[tuple[str, str]]:
    volts = (in_units(error, "V") for error in (run.max_error_volts, run.rms_error_volts))
    times = (in_units(time, "s") for time in (run.settling_seconds, run.frame_seconds))
    rows = [
        ("agreement", percent(run.agreement)),
        ("score error", "{} at most, {} rms".format(*volts)),
        ("faulty gates", str(len(run.faults))),
        ("dead memristors", f"{len(run.dead_memristors)}, with {run.untested_memristors} untested"),
        ("settling", "{} at most, of a frame's {}".format(*times)),
        ("energy", f"{in_units(run.energy_joules, 'J')} a decision"),
    ]
    if run.real_time_speedup:
        faster = f"{float(f'{run.real_time_speedup:.3g}'):,g}"
        rows.append(("real time", f"needs a device {faster} times as fast as this one"))
    return rows
