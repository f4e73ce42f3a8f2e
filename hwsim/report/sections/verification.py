"""The emitted Verilog, simulated against the reference."""

from typing import NamedTuple

from gen.verilog import StagedCore, build_core, core_for
from hwsim.digital.staged import StagedVerification, verify_staged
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
from software_ref.model_file import QuantileModel

# About half a minute for each core. Past these, generated input stands in for the data.
MOST_CODES = {"parallel": 16_000_000, "stream": 8_000_000}  # frames × bins
MOST_SECONDS_OF_SOUND = 20


class Check(NamedTuple):
    core: str
    outcome: Verification | StagedVerification
    generated_command: str
    data_command: str

    @property
    def status(self) -> Status:
        outcome = self.outcome
        return "passed" if outcome.passed else "failed" if outcome.mismatches else "unfinished"


def run(subject: Subject) -> Result:
    if missing := lacking(IVERILOG, VVP):
        return missing
    model = subject.model
    if isinstance(model, QuantileModel):
        checks = [_on_frames(subject, model, arch) for arch in MOST_CODES]
    else:
        checks = [_on_recordings(subject)]
    simulators = [IVERILOG] * any(check.outcome.simulator == "icarus" for check in checks)
    simulators += [VERILATOR] * any(check.outcome.simulator == "verilator" for check in checks)
    blocks: list[Block] = [
        Paragraph(
            f"The emitted Verilog runs on {versions(*simulators)}, and must equal the integer "
            "reference bit for bit, whatever a frame's class. Corners are ties and extreme inputs."
        ),
        Table(["core", "result", "frames", "corners", "mismatches"], list(map(_row, checks))),
    ]
    repeats = []
    for core, outcome, generated_command, data_command in checks:
        facts = picked(outcome, "passed", "frames", "corners", "mismatches")
        repeats.append(Repeat(generated_command if outcome.generated else data_command, facts))
        if outcome.generated:
            why = f"The {core} core was not run on the data, which would take long. This does it:"
            blocks += [Paragraph(why), Listing([data_command])]
        if faults := [*filter(None, [outcome.failure]), *map(str, outcome.first_mismatches)]:
            blocks += [Paragraph(f"The {core} core:"), Listing(faults)]
    summary = " ".join(map(_sentence, checks))
    return Result(worst(check.status for check in checks), summary, blocks, repeats)


def _on_frames(subject: Subject, model: QuantileModel, arch: str) -> Check:
    data = subject.spectra if subject.spectra.values.size <= MOST_CODES[arch] else None
    outcome = verify_rtl(build_core(model, subject.name, arch=arch), data)
    words = "verify", "--arch", arch
    return Check(arch, outcome, subject.on_model(*words), subject.on_data(*words))


def _on_recordings(subject: Subject) -> Check:
    core = core_for(subject.model, subject.name)
    assert isinstance(core, StagedCore)
    recordings = [item.recording for item in subject.data.recordings("test")]
    short = 0 < sum(recording.seconds for recording in recordings) <= MOST_SECONDS_OF_SOUND
    outcome = verify_staged(core, recordings if short else None)
    on_data = subject.on_data("verify", "--split", "test" if recordings else "all")
    return Check(core.arch, outcome, subject.on_model("verify"), on_data)


def _row(check: Check) -> list[str]:
    outcome = check.outcome
    frames = f"{outcome.frames:,}{' generated' * outcome.generated}"
    return [check.core, check.status, frames, f"{outcome.corners:,}", f"{outcome.mismatches:,}"]


def _sentence(check: Check) -> str:
    outcome = check.outcome
    frames = counted(outcome.frames, "generated frame" if outcome.generated else "frame")
    found = outcome.failure or f"{counted(outcome.mismatches, 'mismatch', 'es')} in {frames}"
    return f"{check.core.capitalize()} core: {found}."
