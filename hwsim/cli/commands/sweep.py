"""`hwsim sweep`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from gen import analog_options as shared
from gen.command_line import BUILD, CHECK_FAILED, MODEL_HELP, Bits, Json
from hwsim.cli.arguments import DATA_HELP
from software_ref.errors import InputError


def _axis(help_text: str) -> Any:
    return typer.Option(metavar="LIST", help=help_text)


def sweep(
    source: Annotated[str | None, typer.Argument(metavar="[MODEL]", help=MODEL_HELP)] = None,
    data: Annotated[
        str | None,
        typer.Argument(metavar="[DATA]", help=f"{DATA_HELP} [default: generated frames]"),
    ] = None,
    gate: Annotated[
        Literal["min", "max"] | None, typer.Option(help="Sweep one gate in place of a model.")
    ] = None,
    device: Annotated[list[str] | None, _axis(shared.DEVICE_HELP)] = None,
    ratio: Annotated[list[str] | None, _axis(shared.RATIO_HELP)] = None,
    frame_time: Annotated[list[str] | None, _axis(shared.FRAME_TIME_HELP)] = None,
    swing: Annotated[list[str] | None, _axis(shared.SWING_HELP)] = None,
    fan_in: Annotated[list[str] | None, _axis(shared.FAN_IN_HELP)] = None,
    spread: Annotated[list[str] | None, _axis("Device-to-device spread, as 0.1 or 10%.")] = None,
    cycle_spread: Annotated[list[str] | None, _axis("Cycle-to-cycle spread.")] = None,
    stuck: Annotated[list[str] | None, _axis("The chance that a device is stuck.")] = None,
    resistor_spread: Annotated[
        list[str] | None, _axis("Spread of the averagers' resistors.")
    ] = None,
    offset: Annotated[list[str] | None, _axis("Comparator offset, rms, as 5mV.")] = None,
    noise: Annotated[list[str] | None, _axis("Comparator noise, rms.")] = None,
    buffer_offset: Annotated[list[str] | None, _axis("Buffer offset, rms.")] = None,
    chips: Annotated[
        int | None, typer.Option(help="Chips at each point with any variation. [default: 100]")
    ] = None,
    target: Annotated[
        str, typer.Option(metavar="SHARE", help="The agreement that a good chip reaches.")
    ] = "99%",
    recalibrate: Annotated[
        bool, typer.Option(help="Also trim each chip's thresholds on training frames.")
    ] = True,
    checks: Annotated[int, typer.Option(help="Chips to run again in ngspice.")] = 3,
    frames: Annotated[int | None, typer.Option(help="Use only this many test frames.")] = None,
    level: shared.Level = None,
    amplifiers: shared.AmplifierFile = None,
    bits: Bits = None,
    seed: Annotated[int, typer.Option(help="Draws the chips.")] = 0,
    jobs: Annotated[int | None, typer.Option(help="Local cores. [default: all]")] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="The folder. [default: build/MODEL-sweep]")
    ] = None,
    as_json: Json = False,
) -> None:
    """Sweep a memristor circuit over devices, timing and variation.

    A LIST is 10,100,1k, or FIRST:LAST:COUNT. With no LIST, it sweeps Roff/Ron against frame time.
    If it is killed, the same command goes on from where it was.
    """
    if (source is None) == (gate is None):
        raise InputError("name a MODEL, or one gate with --gate max or --gate min, but not both")
    from gen.spice.quantities import quantity
    from hwsim.analog.sweep import GateSubject, ModelSubject, Sweep, run_sweep
    from hwsim.cli.reading import read_spectra
    from hwsim.cli.sweep_report import report_sweep
    from hwsim.cli.terminal import progress_bar, split_note
    from software_ref.catalogue import load_quantile_model, model_name

    axes = {
        "device": device,
        "ratio": ratio,
        "frame_time": frame_time,
        "swing": swing,
        "fan_in": fan_in,
        "spread": spread,
        "cycle_spread": cycle_spread,
        "stuck": stuck,
        "resistor_spread": resistor_spread,
        "offset": offset,
        "noise": noise,
        "buffer_offset": buffer_offset,
    }
    given = {axis: ",".join(lists) for axis, lists in axes.items() if lists}
    share = quantity(target, "--target")
    plan = Sweep(given, chips, seed, share, recalibrate, checks, level, amplifiers)
    subject: GateSubject | ModelSubject
    if source is None:
        assert gate
        subject = GateSubject(gate) if frames is None else GateSubject(gate, frames)
        name, heading = f"{gate}-gate", f"One {gate} gate on random inputs"
    else:
        model = load_quantile_model(source)
        spectra = read_spectra(model, data)
        subject = ModelSubject(model if bits is None else model.with_bits(bits), spectra, frames)
        name = model_name(source)
        heading = f"{name} on generated frames (no DATA was given)"
        if spectra:
            heading = f"{split_note(spectra)}{name} on the test frames of {data}"
    folder = output or BUILD / f"{name}-sweep"
    with progress_bar("sweep") as progress:
        result = run_sweep(subject, plan, folder, jobs=jobs, scheduler=scheduler, progress=progress)
    report_sweep(heading, plan, result, folder, as_json)
    if not result.engines_agree:
        raise typer.Exit(CHECK_FAILED)
