"""`hwsim listen`."""

from pathlib import Path
from typing import Annotated

import typer

from gen.analog_options import AmplifierFile, Device, FanIn, Ratio, Swing, SwitchingTime, Threshold
from gen.command_line import BUILD, CHECK_FAILED, Json, report
from hwsim.cli.arguments import ModelSource
from hwsim.cli.audio_options import check_output
from hwsim.cli.terminal import progress_bar
from software_ref.errors import InputError


def listen(
    source: ModelSource,
    audio: Annotated[Path, typer.Argument(metavar="AUDIO", help="A recording.")],
    labels: Annotated[
        Path | None, typer.Option(help="Timed labels. [default: the file beside AUDIO, if any]")
    ] = None,
    no_labels: Annotated[bool, typer.Option("--no-labels", help="Read no labels.")] = False,
    start: Annotated[float | None, typer.Option(help="Where to start, in seconds.")] = None,
    end: Annotated[float | None, typer.Option(help="Where to end.")] = None,
    plot: Annotated[
        Path | None,
        typer.Option(help="A .png, .svg or .pdf file. [default: chain.png in the folder of -o]"),
    ] = None,
    folder: Annotated[
        Path | None,
        typer.Option("--core", help="Check what is in this emitted folder, not a fresh chain."),
    ] = None,
    threshold: Threshold = None,
    switching_time: SwitchingTime = None,
    device: Device = None,
    ratio: Ratio = None,
    swing: Swing = None,
    fan_in: FanIn = None,
    amplifiers: AmplifierFile = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", help="Keeps what was run. [default: build/MODEL-listen]"),
    ] = None,
    as_json: Json = False,
) -> None:
    """Play a recording to a cochlea model's analog circuit, and check its events."""
    from gen.folders import check_folder
    from gen.spice import Chain, ChainDesign, Design, build_circuit
    from gen.spice.core import MANIFEST
    from gen.spice.folder import emitted_chain
    from hwsim.analog import listening
    from hwsim.analog.listening_plot import plot_listening
    from hwsim.cli.listen_report import facts, summary
    from software_ref.audio import Recording
    from software_ref.audio.label_reading import read_labels
    from software_ref.catalogue import load_quantile_model, model_name
    from software_ref.chain.excerpt import Excerpt, labels_beside
    from software_ref.outputs import write_file
    from software_ref.plots.images import image_bytes, image_format

    model = load_quantile_model(source)
    options = threshold, switching_time, device, ratio, swing, fan_in, amplifiers
    if folder is None:
        design = Design.from_options(device, ratio, None, swing, fan_in, None, amplifiers)
        timing = ChainDesign.from_options(threshold, switching_time)
        chain = Chain(build_circuit(model, design), timing)
    elif all(option is None for option in options):
        chain = emitted_chain(model, folder)
    else:
        raise InputError("the folder of --core fixes the device and the design; leave those out")
    if labels and no_labels:
        raise InputError("--labels and --no-labels contradict each other; give one")
    recording = Recording.open(audio)
    labels = None if no_labels else labels or labels_beside(audio)
    try:
        segments = read_labels(labels, recording) if labels else None
    except InputError as error:
        raise InputError(f"{error}; or give other --labels, or --no-labels") from error
    excerpt = Excerpt.of(model, recording, segments, start, end)
    output = output or BUILD / f"{model_name(source)}-listen"
    if plot is None:
        plot = output / "chain.png"
        check_folder(output, MANIFEST, [plot.name])
    kind = image_format(plot)
    check_output(plot, audio, source)

    with progress_bar("ngspice"):
        heard = listening.listen(chain, excerpt, folder=folder, output=output)
        write_file(plot, image_bytes(plot_listening(heard), kind))
    places = {"folder": output, "plot": plot, "labels": labels}
    report(as_json, facts(heard) | places, summary(heard, labels, f"Wrote {output} and {plot}"))
    if not heard.passed:
        raise typer.Exit(CHECK_FAILED)
