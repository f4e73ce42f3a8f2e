"""`hwsim predict`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from gen.command_line import BUILD, Json, report
from hwsim.cli.arguments import ModelSource
from hwsim.cli.audio_options import Hop, check_output, check_tables_take_none
from hwsim.cli.terminal import progress_bar, table
from software_ref.errors import InputError

if TYPE_CHECKING:
    from software_ref.model import Model

_LONGEST_CLIP = 60  # seconds; a longer recording gets timed labels alone
_ROWS_SHOWN = 20


def predict(
    source: ModelSource,
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A recording, a folder of clips, or spectra.")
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
    """Label a recording, each clip in a folder, or the rows of a table of spectra."""
    from software_ref.audio.label_writing import SUFFIXES, format_of
    from software_ref.audio.recording import AUDIO_SUFFIXES
    from software_ref.catalogue import load_model
    from software_ref.data.array_files import ARRAY_SUFFIXES
    from software_ref.outputs import write_file
    from software_ref.prediction import Labeller, label_clip, label_table
    from software_ref.text.delimited import TABLE_SUFFIXES

    model = load_model(source)
    form = form or (format_of(output) if output else "csv")
    suffix = ".frames.csv" if form == "frames" else f".labels{SUFFIXES[form]}"
    output = output or BUILD / f"{file.resolve().name if file.is_dir() else file.stem}{suffix}"
    check_output(output, file, source)
    if output.suffix.lower() in AUDIO_SUFFIXES:
        raise InputError(f"{output} is named as audio, and labels are text; end it in .csv")
    if plot is None and (start, end) != (None, None):
        raise InputError("--start and --end choose what is plotted; add --plot FILE.png")
    if file.is_dir():
        if form != "csv" or plot:
            raise InputError(
                f"{file} is a folder, whose clips get a row each in a .csv file; for timed labels, "
                "frames or a plot, name one recording"
            )
        _predict_folder(model, file, hop, output, as_json)
        return
    seconds = clip = None
    if file.suffix.lower() in TABLE_SUFFIXES + ARRAY_SUFFIXES:
        check_tables_take_none(file, hop=hop, plot=plot)
        if form not in ("csv", "frames"):
            raise InputError(f"{file} holds spectra, which have no times; write the labels as .csv")
        with progress_bar("Labelling"):
            counts = label_table(model, file, output)
    else:
        labeller, image = Labeller(model, file, hop), None
        if plot is not None:
            from software_ref.plots.images import image_bytes, image_format
            from software_ref.plots.prediction import plot_prediction

            check_output(plot, file, source, output)
            kind = image_format(plot)
            with progress_bar("Drawing"):
                image = image_bytes(plot_prediction(labeller, start, end), kind)
        with progress_bar("Labelling") as progress:
            if form == "frames":
                labeller.write_frames(output, progress)
            else:
                labeller.write_labels(output, form, progress)
        if plot and image:
            write_file(plot, image)
        counts, seconds = labeller.counts, labeller.recording.seconds
        clip = label_clip(model, file, hop) if seconds <= _LONGEST_CLIP else None
    frames = counts.total()
    shown = [name for name in model.classes if counts[name] or len(model.classes) <= _ROWS_SHOWN]
    shares = [(name, counts[name], f"{counts[name] / frames:.1%}") for name in shown]
    facts = {"file": output, "plot": plot, "frames": frames, "seconds": seconds, "counts": counts}
    whole = (
        f"As one clip: {clip.answer}, by {clip.share:.0%} of its audible frames.\n" if clip else ""
    )
    report(
        as_json,
        facts | {"answer": clip and clip.answer},
        f"{table([('class', 'frames', 'share'), *shares])}\n{whole}"
        f"Wrote {output}{f' and {plot}' if plot else ''}",
    )


def _predict_folder(
    model: "Model", folder: Path, hop: int | None, output: Path, as_json: bool
) -> None:
    from software_ref.prediction import label_clip, label_folder

    with progress_bar("Labelling") as progress:
        clips = label_folder(lambda path: label_clip(model, path, hop), folder, output, progress)
    answers = {name: clip.answer for name, clip in clips.items()}
    counts = {name: sum(clip.counts[name] for clip in clips.values()) for name in model.classes}
    tally = Counter(answers.values())
    rows: list[tuple[object, ...]] = [("class", "clips"), *((n, tally[n]) for n in model.classes)]
    if len(clips) <= _ROWS_SHOWN:
        rows = [("file", "answer", "share")]
        rows += [(name, clip.answer, f"{clip.share:.0%}") for name, clip in clips.items()]
    facts = {"file": output, "frames": sum(counts.values()), "counts": counts}
    report(
        as_json, facts | {"clips": len(clips), "answers": answers}, f"{table(rows)}\nWrote {output}"
    )
