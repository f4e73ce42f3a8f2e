"""Proofs that the Verilog of both architectures equals the model, for all inputs."""

from gen.verilog import core_for
from hwsim.programs import YOSYS
from hwsim.proof import Proof, prove_core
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
from software_ref.network import network_of

SECONDS = 90  # for each core


def run(subject: Subject) -> Result:
    """Prove both architectures, each within `SECONDS`."""
    model = subject.model
    if not network_of(model):
        return not_run("Only pairs and networks have a specification to be proved against.")
    if missing := lacking(YOSYS, ABC):
        return missing
    blocks: list[Block] = [
        Paragraph(
            f"The emitted Verilog is read by {versions(YOSYS)}, and compared with a plain "
            f"specification for every {model.coding.bits}-bit input."
        )
    ]
    found, repeats = {}, []
    for arch in ("parallel", "stream"):
        found[arch] = proof = prove_core(core_for(model, subject.name, arch=arch), timeout=SECONDS)
        repeats.append(Repeat(subject.on_model("prove", "--arch", arch), picked(proof, "verdict")))
        rows = [(claim.name, claim.status, claim.statement) for claim in proof.claims]
        blocks += [
            Heading(f"The {arch} core"),
            Table(["claim", "result", "statement"], rows, numeric=False),
        ]
        if proof.reason:
            blocks.append(Paragraph(f"It is unproved: {proof.reason}."))
        if proof.counterexample and proof.counterexample.mismatch:
            blocks.append(Listing([str(proof.counterexample.mismatch)]))
    summary = " ".join(f"{arch.capitalize()} core: {each.verdict}." for arch, each in found.items())
    return Result(worst(map(_status, found.values())), summary, blocks, repeats)


def _status(proof: Proof) -> Status:
    """Running out of time shows no fault, and no proof either."""
    if proof.verdict != "unproved":
        return "passed" if proof.proved else "failed"
    return "undecided" if proof.seconds >= SECONDS and not proof.counterexample else "unfinished"
