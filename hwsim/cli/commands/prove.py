"""`hwsim prove`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gen.command_line import CHECK_FAILED, Arch, Bits, Json, Pipeline, report
from gen.progress import progress_bar
from hwsim.cli.arguments import ModelSource
from hwsim.cli.terminal import table

if TYPE_CHECKING:
    from gen.verilog import Core
    from hwsim.proof import Counterexample, Proof


def prove(
    source: ModelSource,
    arch: Arch = None,
    pipeline: Pipeline = None,
    bits: Bits = None,
    folder: Annotated[
        Path | None,
        typer.Option("--core", help="Prove the Verilog in this emitted folder, not a fresh one."),
    ] = None,
    timeout: Annotated[float, typer.Option(help="Give up after this many seconds.")] = 300,
    as_json: Json = False,
) -> None:
    """Prove a model's Verilog equal to a plain specification, for all inputs."""
    from gen.verilog import core_for
    from hwsim.proof import prove_core
    from software_ref.catalogue import load_model, model_name
    from software_ref.network import require_network

    model = load_model(source)
    require_network(model, "a proof")
    core = core_for(
        model, model_name(source), arch=arch, pipeline=pipeline, bits=bits, folder=folder
    )
    with progress_bar("Proving"):
        proof = prove_core(core, timeout=timeout)

    checked = (folder or Path()) / core.source_name
    lines = [table([(claim.status, claim.name, claim.statement) for claim in proof.claims])]
    if proof.counterexample:
        lines += _shown(proof.counterexample, core)
    lines.append(f"{proof.verdict.upper()}: {checked} ({core.arch}): {_summary(proof, core)}")
    facts = {"source": checked, "arch": core.arch, "proved": proof.proved, **asdict(proof)}
    report(as_json, facts, "\n".join(lines))
    if not proof.proved:
        raise typer.Exit(CHECK_FAILED)


def _shown(counterexample: "Counterexample", core: "Core") -> list[str]:
    lines = []
    if counterexample.frames:
        read = sorted(core.model.bins_read)
        codes = " ".join(f"s{number}={counterexample.frames[0][number - 1]}" for number in read)
        lines.append(f"Counterexample to `{counterexample.claim}`, in codes: {codes}")
    if counterexample.mismatch:
        lines.append(f"On Icarus, against the reference: {counterexample.mismatch}")
    return lines


def _summary(proof: "Proof", core: "Core") -> str:
    if proof.proved:
        inputs = f"all {core.model.coding.bits}-bit inputs"
        if core.arch == "stream":
            inputs += " and all timings; a short or long frame's own class is not specified"
        return f"right for {inputs} ({proof.lemmas} lemmas, {proof.seconds:.1f} s)"
    return proof.reason or "it differs from its model"
