"""Proofs that the Verilog of both architectures equals the model, for all inputs."""

from gen.verilog import build_core
from hwsim.programs import YOSYS
from hwsim.proof import prove_core
from hwsim.proof.solver import ABC
from hwsim.report.content import (
    Block,
    Heading,
    Listing,
    Paragraph,
    Repeat,
    Result,
    Status,
    Table,
    lacking,
    not_run,
    picked,
    versions,
    worst,
)
from hwsim.report.subject import Subject
from software_ref.model_file import QuantileModel

_STATUSES: dict[str, Status] = {"proved": "passed", "refuted": "failed", "unproved": "unfinished"}


def proof(subject: Subject) -> Result:
    model = subject.model
    if not isinstance(model, QuantileModel):
        return not_run("Only pairs and networks have a specification to be proved against.")
    if missing := lacking(YOSYS, ABC):
        return missing
    blocks: list[Block] = [
        Paragraph(
            f"The emitted Verilog is read by {versions(YOSYS)}, and compared with a plain "
            f"specification for every {model.coding.bits}-bit input."
        )
    ]
    verdicts, repeats = {}, []
    for arch in ("parallel", "stream"):
        found = prove_core(build_core(model, subject.name, arch=arch))
        verdicts[arch] = found.verdict
        repeats.append(Repeat(subject.on_model("prove", "--arch", arch), picked(found, "verdict")))
        rows = [(claim.name, claim.status, claim.statement) for claim in found.claims]
        blocks += [
            Heading(f"The {arch} core"),
            Table(["claim", "result", "statement"], rows, numeric=False),
        ]
        if found.reason:
            blocks.append(Paragraph(f"It is unproved: {found.reason}."))
        if found.counterexample and found.counterexample.mismatch:
            blocks.append(Listing([str(found.counterexample.mismatch)]))
    summary = " ".join(f"{arch.capitalize()} core: {word}." for arch, word in verdicts.items())
    return Result(worst(_STATUSES[word] for word in verdicts.values()), summary, blocks, repeats)
