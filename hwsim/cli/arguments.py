"""Arguments that several commands take."""

import csv
from typing import Annotated

import typer

from gen.command_line import MODEL_HELP
from software_ref.errors import InputError

DATA_HELP = (
    "Labelled audio (a folder, a table of clips, or one recording), spectra (a table, .npz or "
    ".npy), `esl` or `timit-sample`."
)

ModelSource = Annotated[str, typer.Argument(metavar="MODEL", help=MODEL_HELP)]
DataSource = Annotated[str, typer.Argument(metavar="DATA", help=DATA_HELP)]


def class_names(listed: str | None) -> list[str] | None:
    """`--classes` is a row of CSV, so that a name with a comma can be quoted."""
    return None if listed is None else next(csv.reader([listed.replace("\n", " ")]), [""])


def refuse(reason: str, **options: object) -> None:
    """Name the first of these options that was given."""
    for name, value in options.items():
        if value is not None and value is not False:
            raise InputError(f"--{name.replace('_', '-')} {reason}")
