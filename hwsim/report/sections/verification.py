"""The emitted Verilog, simulated against the reference."""

from typing import NamedTuple

from gen.verilog import core_for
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
from software_ref.data.classes import listed
from software_ref.network import network_of

# About half a minute for each core. Past these, frames are drawn from all over the data.
MOST_CODES = {"parallel": 8_000_000, "stream": 4_000_000}  # frames × bins
MOST_CLOCKS = {"verilator": 16_000_000, "icarus": 1_000_000}
MOST_FRAMES_OF_SOUND = 2500
_EVENT_ALLOWANCE = 5  # times those clocks for a detector, whose small core simulates faster


class _CoreCheck(NamedTuple):
    arch: str
    given: str  # what the core was sent
    outcome: Verification
    command: str
    whole_command: str  # for every frame

    @property
    def status(self) -> Status:
        outcome = self.outcome
        return "passed" if outcome.passed else "failed" if outcome.mismatches else "unfinished"

    @property
    def played(self) -> str:
        outcome = self.outcome
        frames = counted(outcome.frames, "frame")
        if outcome.frames < outcome.available:
            frames = f"{outcome.frames:,} of {counted(outcome.available, 'frame')}"
        recordings = f", from {counted(outcome.recordings, 'recording')}"
        events = "" if outcome.events is None else f", with {counted(outcome.events, 'event')}"
        return frames + recordings * bool(outcome.recordings) + events


def run(subject: Subject) -> Result:
    """Verify each of the model's cores on the report's data."""
    if missing := lacking(IVERILOG, VVP):
        return missing
    checks = [
        _check(subject, arch) for arch in (MOST_CODES if network_of(subject.model) else [None])
    ]
    simulators = [IVERILOG] * any(check.outcome.simulator == "icarus" for check in checks)
    simulators += [VERILATOR] * any(check.outcome.simulator == "verilator" for check in checks)
    blocks: list[Block] = [
        Paragraph(
            f"The emitted Verilog runs on {versions(*simulators)}, and must equal the integer "
            "reference bit for bit, whatever a frame's class. Corners are generated: ties, extreme "
            "inputs, stalls and resets."
        ),
        Table(
            ["core", "result", "input", "of the data", "corners", "mismatches"],
            list(map(_row, checks)),
        ),
    ]
    repeats = []
    for arch, _, outcome, command, whole_command in checks:
        repeats.append(
            Repeat(command, picked(outcome, "passed", "frames", "corners", "mismatches"))
        )
        if command != whole_command:
            why = f"The {arch} core was run on a sample, as all would take long. This runs all:"
            blocks += [Paragraph(why), Listing([whole_command])]
        if outcome.passed and (unseen := outcome.unseen_classes):
            blocks.append(Paragraph(f"The {arch} core never had to answer {listed(unseen)}."))
        if faults := [*filter(None, [outcome.failure]), *map(str, outcome.first_mismatches)]:
            blocks += [Paragraph(f"The {arch} core:"), Listing(faults)]
    summary = " ".join(map(_sentence, checks))
    return Result(worst(check.status for check in checks), summary, blocks, repeats)


def _check(subject: Subject, arch: str | None) -> _CoreCheck:
    core = core_for(subject.model, subject.name, arch=arch)
    if arch:
        most, words = MOST_CODES[arch] // core.model.front_end.bins, ("--arch", arch)
        outcome = verify_rtl(core, subject.spectra, frames=most)
    else:
        clocks = MOST_CLOCKS["verilator" if VERILATOR.can_simulate else "icarus"]
        if core.model.gives_events:
            clocks *= _EVENT_ALLOWANCE
        most = min(clocks // core.clocks + 1, MOST_FRAMES_OF_SOUND)
        words = "--split", subject.split
        outcome = verify_rtl(core, subject.data, split=subject.split, frames=most)
    every = ("--frames", outcome.available) if core.model.gives_events else ()
    whole = subject.on_data("verify", *words, *every)
    command = (
        subject.on_data("verify", *words, "--frames", most) if most < outcome.available else whole
    )
    given = "16-bit samples" if core.takes == "pcm" else "codes, from the front end in software"
    return _CoreCheck(
        core.arch, given if subject.data.has_sound else "codes", outcome, command, whole
    )


def _row(check: _CoreCheck) -> list[str]:
    counts = check.outcome.corners, check.outcome.mismatches
    return [check.arch, check.status, check.given, check.played, *(f"{n:,}" for n in counts)]


def _sentence(check: _CoreCheck) -> str:
    mismatches = counted(check.outcome.mismatches, "mismatch", "es")
    found = check.outcome.failure or f"{mismatches} in {check.played}"
    return f"{check.arch.capitalize()} core: {found}."
