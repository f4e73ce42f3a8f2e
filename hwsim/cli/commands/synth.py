"""`hwsim synth`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from gen.command_line import CHECK_FAILED, Arch, Bits, Input, Json, Pipeline, report
from gen.progress import progress_bar
from hwsim.cli.arguments import ModelSource
from hwsim.digital.targets import ARITHMETIC_TARGET, LOGIC_TARGET, TARGETS

if TYPE_CHECKING:
    from hwsim.digital.synthesis import Synthesis

_DEVICE_HELP = (
    f"The part. [default: {LOGIC_TARGET.name} for a pair or a network, else "
    f"{ARITHMETIC_TARGET.name}]"
)


def synth(
    source: ModelSource,
    arch: Arch = None,
    takes: Input = None,
    device: Annotated[
        str | None, typer.Option("--device", metavar="|".join(TARGETS), help=_DEVICE_HELP)
    ] = None,
    pipeline: Pipeline = None,
    bits: Bits = None,
    as_json: Json = False,
) -> None:
    """Report a core's cells, clock rate and fit on an FPGA.

    For a model of audio the size from samples comes first; --input codes skips it, and is quicker.
    """
    from gen.verilog import core_for
    from hwsim.digital.sizes import FROM_SAMPLES, measure_sizes
    from software_ref.catalogue import load_model, model_name

    model, name = load_model(source), model_name(source)
    with progress_bar("Synthesising"):
        core = core_for(
            model, name, arch=arch or "stream", takes=takes, pipeline=pipeline, bits=bits
        )
        sizes = measure_sizes(core, device, from_samples=takes is None and arch != "parallel")
    own, whole, lines = sizes.own, sizes.from_samples, []
    if whole and whole is not own:
        lines += [f"{FROM_SAMPLES}, on {whole.device}: {whole}.", *_verdict(whole), ""]
    if sizes.missing:
        lines += [sizes.missing, ""]
    scope = f"{sizes.scope}: " if sizes.scope else ""
    lines += [f"{scope}{core.top} ({core.arch}) on {own.device}: {own}.", *_verdict(own)]
    if own.fits and own.fmax_mhz is None:
        lines.append("No path runs between registers, so use --pipeline 2 or more to time it.")
    facts = {"arch": core.arch, **asdict(own), "input": core.takes}
    facts |= {"from_samples": whole and asdict(whole), "from_samples_missing": sizes.missing}
    report(as_json, facts, "\n".join(lines))
    if not own.fits:
        raise typer.Exit(CHECK_FAILED)


def _verdict(found: "Synthesis") -> list[str]:
    lines = [f"It {found.verdict}."]
    if found.way_out:
        lines.append(f"To make it fit, {found.way_out}.")
    if found.real_time_mhz:
        lines.append(
            f"A frame takes at most {found.clocks_a_frame} clocks, so real time needs "
            f"{found.real_time_mhz:.3g} MHz"
            + (f": a margin of {found.margin:.1f} times." if found.margin else ".")
        )
    return lines
