"""`hwsim synth`."""

from dataclasses import asdict
from typing import Annotated, Literal

import typer

from gen.command_line import CHECK_FAILED, Arch, Bits, Json, Pipeline, report
from hwsim.cli.arguments import ModelSource
from hwsim.cli.terminal import progress_bar


def synth(
    source: ModelSource,
    arch: Arch = "stream",
    device: Annotated[
        Literal["hx8k", "up5k"], typer.Option(case_sensitive=False, help="An iCE40 part.")
    ] = "hx8k",
    pipeline: Pipeline = None,
    bits: Bits = None,
    as_json: Json = False,
) -> None:
    """Report a core's cells, clock rate and fit on an iCE40."""
    from gen.verilog import build_core
    from hwsim.digital.synthesis import synthesise
    from software_ref.catalogue import load_quantile_model, model_name

    model = load_quantile_model(source)
    core = build_core(model, model_name(source), arch=arch, pipeline=pipeline, bits=bits)
    with progress_bar("Synthesising"):
        result = synthesise(core, device)
    if not result.fits:
        verdict = f"It does not fit: it needs {' and '.join(result.shortfalls)}."
    elif result.fmax_mhz is None:
        verdict = "It fits. No path runs between registers, so use --pipeline 2 or more to time it."
    else:
        verdict = f"It fits, and runs at {result.fmax_mhz:.0f} MHz."
    report(
        as_json,
        {"arch": arch, **asdict(result)},
        f"{core.top} ({arch}) on {device}: {result.cells} cells, {result.flip_flops} flip-flops, "
        f"{result.pins} pins.\n{verdict}",
    )
    if not result.fits:
        raise typer.Exit(CHECK_FAILED)
