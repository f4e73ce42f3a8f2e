"""The emitted Verilog of both architectures, simulated against the reference."""

from gen.verilog import build_core
from hwsim.digital.verification import Verification, verify_rtl
from hwsim.programs import IVERILOG, VVP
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


def verification(subject: Subject) -> Result:
    if missing := lacking(IVERILOG, VVP):
        return missing
    runs, repeats, notes = {}, [], list[Block]()
    for arch, most in MOST_FRAMES.items():
        core = build_core(subject.model, subject.name, arch=arch)
        affordable = len(subject.data) <= most
        runs[arch] = run = verify_rtl(core, subject.data if affordable else None)
        command = subject.on_data if affordable else subject.on_model
        facts = picked(run, "passed", "frames", "corners", "mismatches")
        repeats.append(Repeat(command("verify", "--arch", arch), facts))
        if not affordable:
            notes += [
                Paragraph(
                    f"The data's {len(subject.data):,} frames would take long on the {arch} core, "
                    "so it was given generated ones. This runs them all:"
                ),
                Listing([subject.on_data("verify", "--arch", arch)]),
            ]
        if faults := [*filter(None, [run.failure]), *map(str, run.first_mismatches)]:
            notes += [Paragraph(f"The {arch} core:"), Listing(faults)]
    rows = [
        (
            arch,
            _status(run),
            f"{run.frames:,}{' generated' * run.generated}",
            f"{run.corners:,}",
            f"{run.mismatches:,}",
        )
        for arch, run in runs.items()
    ]
    how = Paragraph(
        f"The emitted Verilog runs under cocotb on {versions(IVERILOG)}, and must equal the "
        "integer reference bit for bit. Frames of every class and split are used; corners are "
        "ties and extreme codes."
    )
    table = Table(["core", "result", "frames", "corners", "mismatches"], rows)
    summary = " ".join(f"{arch.capitalize()} core: {_outcome(run)}." for arch, run in runs.items())
    return Result(worst(map(_status, runs.values())), summary, [how, table, *notes], repeats)


def _status(run: Verification) -> Status:
    return "passed" if run.passed else "failed" if run.mismatches else "unfinished"


def _outcome(run: Verification) -> str:
    frames = counted(run.frames, "generated frame" if run.generated else "frame")
    return run.failure or f"{counted(run.mismatches, 'mismatch', 'es')} in {frames}"
