"""The emitted Verilog of both architectures, simulated against the reference."""

from gen.verilog import build_core
from hwsim.digital.verification import Verification, verify_rtl
from hwsim.programs import IVERILOG, VERILATOR, VVP
from hwsim.report.content import (
    Block,
    Listing,
    Paragraph,
    Repeat,
    Result,
    Status,
    Table,
    counted,
    lacking,
    picked,
    versions,
    worst,
)
from hwsim.report.subject import Subject

# About half a minute of Icarus for each core. Past it, generated frames stand in for the data.
MOST_FRAMES = {"parallel": 60_000, "stream": 30_000}


def run(subject: Subject) -> Result:
    if missing := lacking(IVERILOG, VVP):
        return missing
    outcomes, repeats, notes = {}, [], list[Block]()
    for arch, most in MOST_FRAMES.items():
        core = build_core(subject.model, subject.name, arch=arch)
        affordable = len(subject.spectra) <= most
        outcomes[arch] = outcome = verify_rtl(core, subject.spectra if affordable else None)
        command = subject.on_data if affordable else subject.on_model
        facts = picked(outcome, "passed", "frames", "corners", "mismatches")
        repeats.append(Repeat(command("verify", "--arch", arch), facts))
        if not affordable:
            notes += [
                Paragraph(
                    f"The data's {len(subject.spectra):,} frames would take long on the {arch} "
                    "core, so it was given generated ones. This runs them all:"
                ),
                Listing([subject.on_data("verify", "--arch", arch)]),
            ]
        if faults := [*filter(None, [outcome.failure]), *map(str, outcome.first_mismatches)]:
            notes += [Paragraph(f"The {arch} core:"), Listing(faults)]
    rows = [
        (
            arch,
            _status(outcome),
            f"{outcome.frames:,}{' generated' * outcome.generated}",
            f"{outcome.corners:,}",
            f"{outcome.mismatches:,}",
        )
        for arch, outcome in outcomes.items()
    ]
    used = {outcome.simulator for outcome in outcomes.values()}
    simulators = [IVERILOG, *[VERILATOR] * ("verilator" in used)]
    how = Paragraph(
        f"The emitted Verilog runs on {versions(*simulators)}, and must equal the "
        "integer reference bit for bit. Frames of every class and split are used; corners are "
        "ties and extreme codes."
    )
    table = Table(["core", "result", "frames", "corners", "mismatches"], rows)
    summary = " ".join(
        f"{arch.capitalize()} core: {_in_words(outcome)}." for arch, outcome in outcomes.items()
    )
    return Result(worst(map(_status, outcomes.values())), summary, [how, table, *notes], repeats)


def _status(outcome: Verification) -> Status:
    return "passed" if outcome.passed else "failed" if outcome.mismatches else "unfinished"


def _in_words(outcome: Verification) -> str:
    frames = counted(outcome.frames, "generated frame" if outcome.generated else "frame")
    return outcome.failure or f"{counted(outcome.mismatches, 'mismatch', 'es')} in {frames}"
