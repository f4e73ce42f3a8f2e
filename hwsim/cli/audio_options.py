"""Options of the commands that read audio, and their shared checks."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from hwsim.cli.arguments import refuse
from software_ref.errors import InputError

FrontEndName = Annotated[
    Literal["log-periodogram", "equal-loudness", "constant-q", "mel-bands", "mfcc", "cochlea"]
    | None,
    typer.Option(
        "--front-end",
        case_sensitive=False,
        help="Features of audio. [default: log-periodogram; for conceptors, mel-bands]",
    ),
]
Rate = Annotated[
    int | None,
    typer.Option(
        help="Resample audio to this, in Hz. [default: 16000; in training, to suit the data]"
    ),
]
Hop = Annotated[
    int | None, typer.Option(help="Samples from frame to frame. [default: the front end's]")
]
Centres = Annotated[
    bool, typer.Option("--centres", help="One frame from each labelled segment of audio, as `esl`.")
]
Dialect = Annotated[str | None, typer.Option(help="Keep these TIMIT dialects, such as dr1,dr2.")]
Sex = Annotated[str | None, typer.Option(help="Keep TIMIT speakers of this sex: f or m.")]
Sentences = Annotated[
    str | None, typer.Option(help="Keep these TIMIT sentences, such as si,sx or sa1.")
]


def check_output(output: Path, *inputs: str | Path) -> None:
    """Fail before the work if `output` cannot be written, or is one of the inputs."""
    from software_ref.outputs import check_writable

    for source in inputs:
        if output.resolve() == Path(source).resolve():
            raise InputError(f"the output would replace {source}; name another file with -o")
    check_writable(output)


def check_tables_take_none(source: str | Path, **options: object) -> None:
    refuse(f"is for audio, and {source} holds spectra; leave it out", **options)
