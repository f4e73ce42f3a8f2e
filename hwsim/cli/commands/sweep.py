"""`hwsim sweep`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from gen import analog_options as shared
from gen.command_line import BUILD, CHECK_FAILED, MODEL_HELP, Bits, Json, report
from gen.progress import progress_bar
from hwsim.cli.arguments import DATA_HELP
from hwsim.cli.terminal import table

if TYPE_CHECKING:
    import pandas as pd

    from hwsim.analog.sweep import SweepResult

_ROWS_SHOWN = 40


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
    frames: Annotated[
        int | None, typer.Option(help="Use only this many test frames, covering every class.")
    ] = None,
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
    from hwsim.analog.sweep import sweep_circuit
    from software_ref.catalogue import load_model, model_name
    from software_ref.data import load_data_for
    from software_ref.network import require_network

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
    given: dict[str, Any] = {axis: ",".join(lists) for axis, lists in axes.items() if lists}
    model, dataset = None, None
    name, heading = f"{gate}-gate", f"One {gate} gate on random inputs"
    if source is not None:
        model, name = load_model(source), model_name(source)
        require_network(model, "a sweep")  # before its data is read
        heading = f"{name} on generated frames (no DATA was given)"
    if model is not None and data is not None:
        with progress_bar("Reading") as progress:
            dataset = load_data_for(model, data, progress=progress)
        heading = "\n".join([*dataset.notes, f"{name} on the test frames of {data}"])
    folder = output or BUILD / f"{name}-sweep"
    with progress_bar("sweep") as progress:
        result = sweep_circuit(
            model,
            dataset,
            folder,
            gate=gate,
            chips=chips,
            target=target,
            recalibrate=recalibrate,
            checks=checks,
            frames=frames,
            level=level,
            amplifiers=amplifiers,
            bits=bits,
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
            **given,
        )
    _report(heading, result, folder, as_json)
    if not result.engines_agree:
        raise typer.Exit(CHECK_FAILED)


def _report(heading: str, result: "SweepResult", folder: Path, as_json: bool) -> None:
    from gen.spice.quantities import in_units
    from hwsim.analog.sweep.runner import CHECK_TOLERANCE, FILES

    sweep, points, checks = result.sweep, _records(result.points), result.checks
    frames = int(result.chips.frames.iloc[0])
    rows = [
        {axis.replace("_", " "): label for axis, label in point.labels.items()} | _figures(record)
        for point, record in zip(sweep.points[:_ROWS_SHOWN], points, strict=False)
    ]
    lines = [
        f"{heading}: {len(result.chips):,} chips at {len(points)} "
        f"point{'s' * (len(points) > 1)}, {frames} frames each. "
        f"A good chip agrees on {100 * sweep.target:g}%.",
        *([f"Resumed with {result.resumed:,} chips done."] if result.resumed else []),
        "",
        table([list(rows[0]), *(list(row.values()) for row in rows)]),
        *([f"... and {len(points) - len(rows)} more points"] if len(points) > len(rows) else []),
        "",
    ]
    if frozen := sum(0 < point["memristors"] == point["never_switched"] for point in points):
        lines.append(
            f"At {frozen} of {len(points)} points no memristor ever switched, and the gates only "
            "average: the signal is below the device's threshold, or the frame is too short."
        )
    if not points[0]["memristors"]:
        lines.append(
            "This model has only sums, and so no memristors: the device's axes do not change it. "
            "Its resistors vary with --resistor-spread."
        )
    difference = None if checks.empty else float(checks.difference_volts.max())
    if difference is not None:
        lines.append(
            f"ngspice ran {len(checks)} of the chips again, on {checks.frames.max()} frames and "
            f"{checks.made_up_frames.max()} made-up ones each: "
            f"{in_units(difference, 'V')} from the solver at most, and "
            f"{checks.differing_decisions.sum()} decisions differ."
        )
    if not result.engines_agree:
        lines.append(
            f"FAIL: that is over {CHECK_TOLERANCE:.1%} of the swing; see checks.csv, and confirm "
            "those points with `hwsim verify --target spice`."
        )
    lines.append(f"Wrote {folder}: {', '.join(FILES)}")
    facts = {
        "folder": folder,
        "chips": len(result.chips),
        "frames": frames,
        "resumed": result.resumed,
        "points": points,
        "checks": _records(checks),
        "max_difference_volts": difference,
        "engines_agree": result.engines_agree,
    }
    report(as_json, facts, "\n".join(lines))


def _records(frame: "pd.DataFrame") -> list[dict[str, Any]]:
    records: list[dict[str, Any]] = json.loads(frame.to_json(orient="records", double_precision=15))
    return records


def _figures(point: dict[str, Any]) -> dict[str, str]:
    from gen.spice.quantities import in_units

    def interval(column: str) -> str:
        low, high = point[f"{column}_low"], point[f"{column}_high"]
        return f"{point[column]:.1%}" + (f" ({low:.1%} to {high:.1%})" if low < high else "")

    figures = {"agreement": f"{point['agreement']:.2%}", "yield": interval("yield")}
    if "yield_recalibrated" in point:
        figures["yield, recalibrated"] = interval("yield_recalibrated")
    frozen = point["never_switched"]
    return figures | {
        "max error": in_units(point["max_error_volts"], "V"),
        "never switched": "unknown"
        if frozen is None
        else f"{frozen:.3g} of {point['memristors']:g}",
    }
