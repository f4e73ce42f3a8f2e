"""`hwsim predict`."""

import json
import os
import signal
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from io import BufferedIOBase
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, cast

import typer

from gen.command_line import BUILD, Json, report
from gen.progress import progress_bar
from hwsim.cli.arguments import ModelSource
from hwsim.cli.audio_options import Float, Hop
from hwsim.cli.terminal import table
from software_ref.compute.progress import no_progress
from software_ref.errors import InputError
from software_ref.text.names import visible

if TYPE_CHECKING:
    from hwsim.labelling import Prediction
    from software_ref.detector import Event

_EVENTS_SHOWN = 200
_ROWS_SHOWN = 20


def predict(
    source: ModelSource,
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE",
            help="A recording, a folder of clips, or spectra. A detector also takes -, "
            "for WAV or 16-bit little-endian samples on standard input.",
        ),
    ],
    layout: Annotated[
        Literal["csv", "audacity", "textgrid", "frames"] | None,
        typer.Option(
            "--format",
            case_sensitive=False,
            help="Timed labels, or `frames`: a CSV row for each frame, with its margin or scores. "
            "[default: by the name of the output, else csv]",
        ),
    ] = None,
    in_float: Float = False,
    hop: Hop = None,
    plot: Annotated[
        Path | None,
        typer.Option(help="Draw the answers, waveform and spectrogram: .png, .svg or .pdf."),
    ] = None,
    start: Annotated[float | None, typer.Option(help="Where the plot starts, in seconds.")] = None,
    end: Annotated[float | None, typer.Option(help="Where it ends. [default: 20 s later]")] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "-o", "--output", help="The file. [default: build/FILE.labels.csv; none for -]"
        ),
    ] = None,
    rate: Annotated[
        int | None,
        typer.Option(help="The rate of raw standard input, in Hz. [default: the model's]"),
    ] = None,
    json_lines: Annotated[
        bool, typer.Option("--json-lines", help="Print only a JSON object for each event, at once.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Label a recording, each clip in a folder, or the rows of a table of spectra.

    A detector lists its events, and can listen to a microphone until Ctrl-C:

    \b
    arecord -f S16_LE -r 16000 | hwsim predict commands8 -
    """
    pipe = _standard_input() if str(file) == "-" else None
    from hwsim import labelling
    from software_ref.audio.label_writing import SUFFIXES
    from software_ref.catalogue import load_model

    model = load_model(source)
    suffix = ".frames.csv" if layout == "frames" else f".labels{SUFFIXES[layout or 'csv']}"
    if layout or not pipe:
        stem = "piped" if pipe else file.resolve().name if file.is_dir() else file.stem
        output = output or BUILD / f"{stem}{suffix}"
    if json_lines and (as_json or not model.gives_events or file.is_dir()):
        raise InputError(
            "--json-lines needs a detector and one recording, and no --json; leave it out"
        )
    at_once = json_lines or (pipe is not None and not as_json)
    with nullcontext(no_progress) if pipe or at_once else progress_bar("Labelling") as progress:
        found = labelling.predict(
            model,
            pipe or file,
            output,
            format=layout,
            form="float" if in_float else "integer",
            hop=hop,
            plot=plot,
            start=start,
            end=end,
            rate=rate,
            on_event=partial(_print_event, json_lines) if at_once else None,
            progress=progress,
        )
    if at_once:  # standard output has the events alone
        late = (
            f", and {len(found.events_after_end)} after the end" if found.events_after_end else ""
        )
        wrote = f" Wrote {output}" if output else ""
        print(
            f"Events in {found.seconds:.2f} s: {found.counts.total()}{late}.{wrote}",
            file=sys.stderr,
        )
        return
    lines = [*found.notes]
    lines += [table(_rows(found, model.classes))] if found.events is None else _event_lines(found)
    if (clip := found.clip) and found.of_detector:
        answer = clip.answer or "none of the classes"
        lines.append(f"As one clip: {answer}; the highest score is {clip.score}.")
    elif clip and clip.answer:
        lines.append(f"As one clip: {clip.answer}, by {clip.share:.0%} of its audible frames.")
    elif clip:
        lines.append("As one clip: no answer, because it is silent.")
    if in_float:
        lines.append("These are the float form's answers, which no hardware computes.")
    lines.append(f"Wrote {output}{f' and {plot}' if plot else ''}")
    report(as_json, {"file": output, "plot": plot, **found.facts()}, "\n".join(lines))


def _standard_input() -> BufferedIOBase:
    """Ctrl-C or a kill ends it as its writer would, so that no event or output is lost."""
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError(
            "- reads sound from standard input; pipe some in, as in "
            "`arecord -f S16_LE -r 16000 | hwsim predict MODEL -`"
        )

    def end(number: int, frame: object) -> None:
        signal.signal(number, signal.default_int_handler)
        os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, end)
    return cast(BufferedIOBase, sys.stdin.buffer)


def _print_event(as_json: bool, event: "Event") -> None:
    line = json.dumps(event._asdict()) if as_json else f"{event.time:.3f}\t{visible(event.label)}"
    print(line, flush=True)


def _event_lines(found: "Prediction") -> list[str]:
    events, late = found.events or [], found.events_after_end or []
    lines = [f"Events in {found.seconds:.2f} s: {len(events)}."]
    if len(events) > _EVENTS_SHOWN:
        lines.append(table([("class", "events"), *found.counts.items()]))
    elif events:
        lines.append(table([("time (s)", "class"), *((f"{t:.3f}", name) for t, name in events)]))
    for time, label in late:
        lines.append(f"If silence follows, there is also {visible(label)} at {time:.3f} s.")
    return lines


def _rows(found: "Prediction", classes: Sequence[str]) -> list[tuple[object, ...]]:
    if found.clips is None:
        counts, frames = found.counts, found.counts.total()
        shown = [name for name in classes if counts[name] or len(classes) <= _ROWS_SHOWN]
        shares = ((name, counts[name], f"{counts[name] / frames:.1%}") for name in shown)
        return [("class", "frames", "share"), *shares]
    none, figure = ("(none)", "score") if found.of_detector else ("(silent)", "share")
    if len(found.clips) <= _ROWS_SHOWN:
        rows = (
            (name, clip.answer or none, clip.score if found.of_detector else f"{clip.share:.0%}")
            for name, clip in found.clips.items()
        )
        return [("file", "answer", figure), *rows]
    tally = Counter(clip.answer or none for clip in found.clips.values())
    return [
        ("class", "clips"),
        *((name, tally[name]) for name in dict.fromkeys([*classes, *tally])),
    ]
