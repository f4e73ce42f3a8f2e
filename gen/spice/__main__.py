"""The command `python -m gen.spice`."""

from pathlib import Path
from typing import Annotated

import typer

from gen.analog_options import AmplifierFile, Device, FanIn, FrameTime, Level, Ratio, Swing
from gen.command_line import BUILD, MODEL_HELP, Bits, Json, new_app, report, run
from gen.spice import Design, emit_spice
from gen.spice.bench import BENCH
from gen.spice.quantities import in_units
from software_ref.catalogue import load_quantile_model, model_name
from spice.decks import CORE

app = new_app()


@app.command(no_args_is_help=True)
def emit(
    classifier: Annotated[str, typer.Option(metavar="MODEL", help=MODEL_HELP)],
    device: Device = None,
    ratio: Ratio = None,
    frame_time: FrameTime = None,
    swing: Swing = None,
    fan_in: FanIn = None,
    level: Level = None,
    amplifiers: AmplifierFile = None,
    bits: Bits = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="The folder. [default: build/MODEL-spice]")
    ] = None,
    as_json: Json = False,
) -> None:
    """Emit a model as a memristor circuit, with a bench that plain ngspice runs."""
    model = load_quantile_model(classifier)
    design = Design.from_options(device, ratio, frame_time, swing, fan_in, level, amplifiers)
    folder = output or BUILD / f"{model_name(classifier)}-spice"
    core = emit_spice(model if bits is None else model.with_bits(bits), folder, design)
    report(
        as_json,
        {"folder": folder, **core.manifest},
        f"{core.model}\n{design}; {in_units(core.volts_per_log_unit, 'V')} a log unit.\n"
        f"Wrote {folder / CORE}: {core.summary}.\nTest it with: ngspice -b {folder / BENCH}",
    )


if __name__ == "__main__":
    run(app, "python -m gen.spice")
