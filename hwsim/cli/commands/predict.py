"""`hwsim predict`."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from gen.command_line import BUILD, Json, report
from gen.progress import progress_bar
from hwsim.cli.arguments import ModelSource
from hwsim.cli.audio_options import Float, Hop
from hwsim.cli.terminal import table

if TYPE_CHECKING:
    from hwsim.labelling import Prediction

_SILENT = "(silent)"
_ROWS_SHOWN = 20


def predict(
    source: ModelSource,
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A recording, a folder of clips, or spectra.")
    ],
    layout: Annotated[
        Literal["csv", "audacity", "textgrid", "frames"] | None,
        typer.Option(
            "--format",
            case_sensitive=False,
            help="Timed labels, or `frames`: a CSV row for each frame, with its margin. "
            "[default: by the name of the output, else csv]",
        ),
    ] = None,
    in_float: Float = False,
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
    from hwsim import labelling
    from software_ref.audio.label_writing import SUFFIXES
    from software_ref.catalogue import load_model

    model = load_model(source)
    suffix = ".frames.csv" if layout == "frames" else f".labels{SUFFIXES[layout or 'csv']}"
    output = output or BUILD / f"{file.resolve().name if file.is_dir() else file.stem}{suffix}"
    with progress_bar("Labelling") as progress:
        found = labelling.predict(
            model,
            file,
            output,
            format=layout,
            form="float" if in_float else "integer",
            hop=hop,
            plot=plot,
            start=start,
            end=end,
            progress=progress,
        )
    lines = [*found.notes, table(_rows(found, model.classes))]
    if (clip := found.clip) and clip.answer:
        lines.append(f"As one clip: {clip.answer}, by {clip.share:.0%} of its audible frames.")
    elif clip:
        lines.append("As one clip: no answer, because it is silent.")
    if in_float:
        lines.append("These are the float form's answers, which no hardware computes.")
    lines.append(f"Wrote {output}{f' and {plot}' if plot else ''}")
    report(as_json, {"file": output, "plot": plot, **found.facts()}, "\n".join(lines))


def _rows(found: "Prediction", classes: Sequence[str]) -> list[tuple[object, ...]]:
    if found.clips is None:
        counts, frames = found.counts, found.counts.total()
        shown = [name for name in classes if counts[name] or len(classes) <= _ROWS_SHOWN]
        shares = ((name, counts[name], f"{counts[name] / frames:.1%}") for name in shown)
        return [("class", "frames", "share"), *shares]
    if len(found.clips) <= _ROWS_SHOWN:
        rows = ((n, c.answer or _SILENT, f"{c.share:.0%}") for n, c in found.clips.items())
        return [("file", "answer", "share"), *rows]
    tally = Counter(clip.answer or _SILENT for clip in found.clips.values())
    return [
        ("class", "clips"),
        *((name, tally[name]) for name in dict.fromkeys([*classes, *tally])),
    ]
