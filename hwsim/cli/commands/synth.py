"""`hwsim synth`."""

from dataclasses import asdict
from typing import Annotated, Literal

import typer

from gen.command_line import CHECK_FAILED, Arch, Bits, Input, Json, Pipeline, report
from hwsim.cli.arguments import ModelSource
from hwsim.cli.terminal import progress_bar


def synth(
    source: ModelSource,
    arch: Arch = None,
    takes: Input = None,
    device: Annotated[
        Literal["hx8k", "up5k"] | None,
        typer.Option(
            case_sensitive=False, help="An iCE40 part. [default: hx8k, but up5k for conceptors]"
        ),
    ] = None,
    pipeline: Pipeline = None,
    bits: Bits = None,
    as_json: Json = False,
) -> None:
    """Report a core's cells, clock rate and fit on an iCE40."""
    from gen.verilog import core_for
    from hwsim.digital.conceptor_fit import default_device, way_out
    from hwsim.digital.synthesis import synthesise
    from software_ref.catalogue import load_model, model_name

    model, name = load_model(source), model_name(source)
    with progress_bar("Synthesising"):
        core = core_for(
            model, name, arch=arch or "stream", takes=takes, pipeline=pipeline, bits=bits
        )
        result = synthesise(core, device or default_device(model))
    if not result.fits:
        verdict = f"It does not fit: it needs {' and '.join(result.shortfalls)}."
        if advice := way_out(model, result.device, result.block_rams):
            verdict += f"\nTo make it fit, {advice}."
    elif result.fmax_mhz is None:
        verdict = "It fits. No path runs between registers, so use --pipeline 2 or more to time it."
    else:
        verdict = f"It fits, and runs at {result.fmax_mhz:.0f} MHz."
    if result.real_time_mhz:
        verdict += (
            f"\nA frame takes at most {result.clocks_a_frame} clocks, so real time needs "
            f"{result.real_time_mhz:.3g} MHz"
            + (f": a margin of {result.margin:.1f} times." if result.margin else ".")
        )
    blocks = {"block RAM": result.block_rams, "DSP": result.dsps, "SPRAM": result.sprams}
    used = "".join(
        f"{count} {kind}{'s' * (count > 1)}, " for kind, count in blocks.items() if count
    )
    report(
        as_json,
        {"arch": core.arch, **asdict(result)},
        f"{core.top} ({core.arch}) on {result.device}: {result.cells} cells, "
        f"{result.flip_flops} flip-flops, {used}{result.pins} pins.\n{verdict}",
    )
    if not result.fits:
        raise typer.Exit(CHECK_FAILED)
