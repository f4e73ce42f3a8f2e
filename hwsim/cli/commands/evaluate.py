"""`hwsim evaluate`."""

from dataclasses import replace
from typing import Annotated, Literal

import typer

from gen.command_line import Bits, Json, report
from hwsim.cli.arguments import DataSource, ModelSource
from hwsim.cli.audio_options import Centres, Dialect, Sentences, Sex, check_tables_take_none
from hwsim.cli.terminal import progress_bar, split_facts, split_note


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
    as_json: Json = False,
) -> None:
    """Score a model on labelled spectra or audio."""
    from hwsim.cli.score_text import score_text
    from software_ref import evaluation
    from software_ref.catalogue import load_quantile_model
    from software_ref.data import TimitFilter, load_data_for
    from software_ref.data.sources import is_audio_source

    model = load_quantile_model(source)
    model = model if bits is None else model.with_bits(bits)
    audio = is_audio_source(data)
    if not audio:
        check_tables_take_none(data, centres=centres)
    with progress_bar("Reading") as progress:
        spectra = load_data_for(
            model,
            data,
            seed=seed,
            only=TimitFilter(dialect, sex, sentences),
            classes=model.classes if audio else None,
            centres=centres,
            progress=progress,
        )
    if split != "all":
        spectra = replace(
            spectra, notes=spectra.notes + evaluation.other_data_notes(model, spectra)
        )
    result = evaluation.evaluate(model, spectra, split)
    hardware = (
        f"  At {model.coding.bits} bits, as in hardware: {result.integer_errors} errors, "
        f"accuracy {result.integer_accuracy:.2%}, and {result.accuracy_under_gain:.2%} under "
        "±12 dB of gain."
    )
    report(
        as_json,
        result.facts() | {"split": split, **split_facts(spectra)},
        f"{split_note(spectra) if split != 'all' else ''}{model}\n"
        + score_text(result, split, hardware),
    )
