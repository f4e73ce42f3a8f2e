"""`hwsim predict`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from gen.command_line import BUILD, Json, report
from hwsim.cli.arguments import ModelSource
from hwsim.cli.audio_options import Hop, check_output, check_tables_take_none
from hwsim.cli.terminal import progress_bar, table
from software_ref.errors import InputError

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".data", ".dat")


def predict(
    source: ModelSource,
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A recording, or a table of spectra.")
    ],
    form: Annotated[
        Literal["csv", "audacity", "textgrid", "frames"] | None,
        typer.Option(
            "--format",
            case_sensitive=False,
            help="Timed labels, or `frames`: a CSV row for each frame, with its margin. "
            "[default: by the name of the output, else csv]",
        ),
    ] = None,
    hop: Hop = None,
    plot: Annotated[
        Path | None,
        typer.Option(help="Draw the discriminant, waveform and spectrogram: .png, .svg or .pdf."),
    ] = None,
    start: Annotated[float | None, typer.Option(help="Where the plot starts, in seconds.")] = None,
    end: Annotated[float | None, typer.Option(help="Where it ends. [default: 20 s later]")] = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", help="The file. [default: build/FILE.labels.csv]"),
    ] = None,
    as_json: Json = False,
) -> None:
    """Label a recording, or the rows of a table of spectra."""
    from software_ref.audio.label_writing import SUFFIXES, format_of
    from software_ref.audio.recording import AUDIO_SUFFIXES
    from software_ref.catalogue import load_quantile_model
    from software_ref.outputs import write_file
    from software_ref.prediction import Labeller, label_table

    model = load_quantile_model(source)
    form = form or (format_of(output) if output else "csv")
    suffix = ".frames.csv" if form == "frames" else f".labels{SUFFIXES[form]}"
    output = output or BUILD / f"{file.stem}{suffix}"
    check_output(output, file, source)
    if output.suffix.lower() in AUDIO_SUFFIXES:
        raise InputError(f"{output} is named as audio, and labels are text; end it in .csv")
    if plot is None and (start, end) != (None, None):
        raise InputError("--start and --end choose what is plotted; add --plot FILE.png")
    seconds = None
    if file.suffix.lower() in _TABLE_SUFFIXES:
        check_tables_take_none(file, hop=hop, plot=plot)
        if form not in ("csv", "frames"):
            raise InputError(f"{file} holds spectra, which have no times; write the labels as .csv")
        counts = label_table(model, file, output)
    else:
        labeller, image = Labeller(model, file, hop), None
        if plot is not None:
            from software_ref.prediction_plot import image_bytes, image_format, plot_prediction

            check_output(plot, file, source, output)
            kind = image_format(plot)
            image = image_bytes(plot_prediction(labeller, start, end), kind)
        with progress_bar("Labelling") as progress:
            if form == "frames":
                labeller.write_frames(output, progress)
            else:
                labeller.write_labels(output, form, progress)
        if plot and image:
            write_file(plot, image)
        counts, seconds = labeller.counts, labeller.recording.seconds
    frames = counts.total()
    shares = [(name, counts[name], f"{counts[name] / frames:.1%}") for name in model.classes]
    report(
        as_json,
        {"file": output, "plot": plot, "frames": frames, "seconds": seconds, "counts": counts},
        f"{table([('class', 'frames', 'share'), *shares])}\n"
        f"Wrote {output}{f' and {plot}' if plot else ''}",
    )
