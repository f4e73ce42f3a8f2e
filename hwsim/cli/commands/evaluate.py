"""`hwsim evaluate`."""

from dataclasses import replace
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from gen.command_line import Bits, Json, report
from gen.progress import progress_bar
from hwsim.cli.arguments import DataSource, ModelSource
from hwsim.cli.audio_options import (
    Background,
    Centres,
    Dialect,
    Float,
    Sentences,
    Sex,
    SplitBy,
    Tier,
)
from hwsim.cli.terminal import table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from software_ref.detector.event_scores import EventScores
    from software_ref.evaluation import Evaluation
    from software_ref.model import Model
    from software_ref.scores import Scores

_MAX_MATRIX_CLASSES = 12  # a wider confusion matrix does not fit a terminal
_MISTAKES_SHOWN = 3


def evaluate(
    source: ModelSource,
    data: DataSource,
    split: Annotated[Literal["test", "train", "all"], typer.Option(help="Rows to score.")] = "test",
    background: Background = None,
    bits: Bits = None,
    seed: Annotated[
        int | None,
        typer.Option(help="Draws the split for a model with no record of what it heard."),
    ] = None,
    split_by: SplitBy = None,
    tier: Tier = None,
    in_float: Float = False,
    centres: Centres = False,
    dialect: Dialect = None,
    sex: Sex = None,
    sentences: Sentences = None,
    plot: Annotated[
        Path | None,
        typer.Option(
            help="Draw the confusion matrix, or a detector's hits against its false alarms: "
            ".png, .svg or .pdf."
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Score a model's hardware answers on labelled spectra or audio."""
    from software_ref import evaluation
    from software_ref.catalogue import load_model
    from software_ref.data import TimitFilter, load_data_for
    from software_ref.outputs import check_writable
    from software_ref.plots.images import image_format, write_image

    model, only = load_model(source), TimitFilter(dialect, sex, sentences)
    model = model if bits is None else model.with_bits(bits)
    if in_float:
        model.label_in_float([])  # refuses a model that has no such form
    if plot:
        image_format(plot)
        check_writable(plot)
    with progress_bar("Reading") as progress:
        dataset = load_data_for(
            model,
            data,
            seed=seed,
            split_by=split_by,
            tier=tier,
            only=only,
            centres=centres,
            progress=progress,
        )
    with progress_bar("Scoring") as progress:
        result = evaluation.evaluate(model, dataset, split, progress, background=background or ())
    shown = replace(result, clips=result.float_clips) if in_float else result.integer
    facts = result.facts()
    if result.events:
        scores = _detector_text(result, result.events)
    else:
        scores = score_text(shown, split, _form_text(model, result, in_float))
    text = [*result.notes, str(model), scores]
    if plot:
        with progress_bar("Drawing"):
            write_image(plot, _figure(shown, result.events))
        facts["plot"] = plot
        text.append(f"Wrote {plot}")
    report(as_json, facts, "\n".join(text))


def _figure(scores: "Scores", events: "EventScores | None") -> "Figure":
    if events:
        from software_ref.plots.events import plot_hits

        return plot_hits(events)
    from software_ref.confusion_plot import plot_confusion

    return plot_confusion(scores.classes, scores.confusion)


def _detector_text(result: "Evaluation", events: "EventScores") -> str:
    lines = [_headline(result, "clips", result.split)]
    lines += [f"  {each.accuracy:.2%} {each.condition}." for each in result.conditions or ()]
    lines += ["", _by_class(result, "clips"), "", f"Events, at the threshold {events.threshold}:"]
    return "\n".join([*lines, indent(table(events.rows()), "  ")])


def _form_text(model: "Model", result: "Evaluation", in_float: bool) -> str:
    phones = result.accuracy_39_phones if in_float else result.integer_accuracy_39_phones
    lines = [] if phones is None else [f"  On the usual 39 phones: {phones:.2%}."]
    if in_float:
        lines.append(f"  This is the float form. Hardware scores {result.integer_accuracy:.2%}.")
    else:
        lines.append(
            f"  At {model.coding.bits} bits, as in hardware; {result.accuracy_under_gain:.2%} "
            "under ±12 dB of gain."
        )
        if model.has_float_form:
            lines.append(
                f"  The float form, which no hardware computes: {result.errors} errors, "
                f"accuracy {result.accuracy:.2%}."
            )
    return "\n".join(lines)


def score_text(scores: "Scores", split: str, note: str = "") -> str:
    """Headlines for frames and clips, then a row for each class. `note` is about the frames."""
    lines = [_headline(scores, "frames", split), note]
    if scores.clips:
        lines.append(_headline(scores.clips, "clips", split))
    classes = _by_class(scores.clips, "clips") if scores.clips else _by_class(scores, "frames")
    return "\n".join(filter(None, lines)) + "\n\n" + classes


def _headline(scores: "Scores", unit: str, split: str) -> str:
    text = (
        f"{scores.frames} {unit} ({split}): {scores.errors} errors, accuracy {scores.accuracy:.2%}"
    )
    if scores.accuracy_without_silence is not None:
        text += f", and {scores.accuracy_without_silence:.2%} without silence"
    text += f"\n  Mean over classes {scores.balanced_accuracy:.2%}."
    if scores.majority_accuracy is not None:
        text += (
            f" Always answering {scores.majority_class!r}, the commonest in training, "
            f"scores {scores.majority_accuracy:.2%}."
        )
    return text


def _by_class(scores: "Scores", unit: str) -> str:
    matrix = len(scores.classes) <= _MAX_MATRIX_CLASSES
    first, last = ("true \\ answer", scores.classes) if matrix else ("class", [])
    rows: list[list[object]] = [
        [first, *last, unit, "recall", "precision", "" if matrix else "mistaken for"]
    ]
    for index, (name, row) in enumerate(zip(scores.classes, scores.confusion, strict=True)):
        shares = map(_percent, (scores.recall[index], scores.precision[index]))
        if matrix:
            rows.append([name, *row, sum(row), *shares, ""])
        else:
            rows.append([name, sum(row), *shares, _mistakes(scores, index)])
    return table(rows)


def _mistakes(scores: "Scores", true: int) -> str:
    row = scores.confusion[true]
    wrong = [index for index, count in enumerate(row) if count and index != true]
    worst = sorted(wrong, key=lambda index: -row[index])[:_MISTAKES_SHOWN]
    return ", ".join(f"{scores.classes[index]} ({row[index]})" for index in worst)


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"
