"""Arguments that several commands take."""

from typing import Annotated

import typer

from gen.command_line import MODEL_HELP

DATA_HELP = (
    "Labelled audio (a folder, a table of clips, or one recording), spectra (a table, .npz or "
    ".npy), `esl` or `timit-sample`."
)

ModelSource = Annotated[str, typer.Argument(metavar="MODEL", help=MODEL_HELP)]
DataSource = Annotated[str, typer.Argument(metavar="DATA", help=DATA_HELP)]
