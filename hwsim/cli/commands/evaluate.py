"""`hwsim evaluate`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from gen.command_line import Bits, Json, report
from hwsim.cli.arguments import DataSource, ModelSource, refuse
from hwsim.cli.audio_options import (
    Centres,
    Dialect,
    Sentences,
    Sex,
    check_output,
    check_tables_take_none,
)
from hwsim.cli.terminal import progress_bar, split_facts


def evaluate(
    source: ModelSource,
    data: DataSource,
    split: Annotated[Literal["test", "train", "all"], typer.Option(help="Rows to score.")] = "test",
    bits: Bits = None,
    seed: Annotated[
        int | None,
        typer.Option(help="Draws the split if the data states none. [default: as in training]"),
    ] = None,
    centres: Centres = False,
    dialect: Dialect = None,
    sex: Sex = None,
    sentences: Sentences = None,
    plot: Annotated[
        Path | None, typer.Option(help="Draw the confusion matrix: .png, .svg or .pdf.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Score a model on labelled spectra or audio."""
    from hwsim.cli.score_text import score_text
    from software_ref import evaluation
    from software_ref.catalogue import load_model
    from software_ref.data import TimitFilter, load_data_for, load_utterances_for
    from software_ref.data.sources import is_audio_source
    from software_ref.model_file import QuantileModel
    from software_ref.plots.images import image_format, write_image

    model, only = load_model(source), TimitFilter(dialect, sex, sentences)
    model = model if bits is None else model.with_bits(bits)
    if plot:
        image_format(plot)
        check_output(plot, source, data)
    if isinstance(model, QuantileModel):
        audio = is_audio_source(data)
        if not audio:
            check_tables_take_none(data, centres=centres)
        with progress_bar("Reading") as progress:
            spectra = load_data_for(
                model,
                data,
                seed=seed,
                only=only,
                classes=model.classes if audio else None,
                centres=centres,
                progress=progress,
            )
        with progress_bar("Scoring"):
            result = evaluation.evaluate(model, spectra, split)
        about_data, doubts = split_facts(spectra), evaluation.other_data_notes(model, spectra)
        notes = spectra.notes
    else:
        from software_ref.conceptor import scoring

        refuse("is for models of single frames; leave it out", centres=centres)
        with progress_bar("Opening") as progress:
            heard = load_utterances_for(model, data, seed=seed, only=only, progress=progress)
        with progress_bar("Listening") as progress:
            result = scoring.evaluate_recordings(model, heard, split, progress)
        about_data, doubts = split_facts(heard), scoring.other_recordings_notes(model, heard)
        notes = heard.notes
    facts = result.facts() | {"split": split, **about_data}
    lines = [
        f"  At {model.coding.bits} bits, as in hardware: {result.integer_errors} errors, "
        f"accuracy {result.integer_accuracy:.2%}, and {result.accuracy_under_gain:.2%} under "
        "±12 dB of gain."
    ]
    if "accuracy_39_phones" in facts:
        lines.insert(0, f"  On the usual 39 phones: {facts['accuracy_39_phones']:.2%}.")
    text = [str(model), score_text(result, split, "\n".join(lines))]
    if split != "all":
        facts["notes"] = notes + doubts
        text = [*notes, *doubts, *text]
    if plot:
        from software_ref.confusion_plot import plot_confusion

        with progress_bar("Drawing"):
            write_image(plot, plot_confusion(result.classes, result.confusion))
        facts["plot"] = plot
        text.append(f"Wrote {plot}")
    report(as_json, facts, "\n".join(text))
