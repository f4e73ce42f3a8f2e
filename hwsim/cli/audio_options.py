"""Options of the commands that read audio."""

from pathlib import Path
from typing import Annotated

import typer

FrontEndName = Annotated[
    str | None,
    typer.Option(
        "--front-end",
        metavar="NAME",
        help="Features of audio, such as log-periodogram, equal-loudness, constant-q, mel-bands, "
        "mfcc, cochlea or filter-bank. [default: filter-bank for a detector, mel-bands for "
        "conceptors, else log-periodogram]",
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
SplitBy = Annotated[
    str | None,
    typer.Option(
        metavar="PART",
        help="The column or part of the path that names the speaker, such as actor, folder2 or "
        "name1; or `recording`. [default: found from the names and the sound]",
    ),
]
Background = Annotated[
    list[Path] | None,
    typer.Option(
        metavar="PATH",
        help="For a detector: a file or folder of sound in which no class occurs. May be repeated.",
    ),
]
Tier = Annotated[str | None, typer.Option(help="The TextGrid tier or column with the labels.")]
Float = Annotated[
    bool, typer.Option("--float", help="Use the float form, which no hardware computes.")
]
Dialect = Annotated[str | None, typer.Option(help="Keep these TIMIT dialects, such as dr1,dr2.")]
Sex = Annotated[str | None, typer.Option(help="Keep TIMIT speakers of this sex: f or m.")]
Sentences = Annotated[
    str | None, typer.Option(help="Keep these TIMIT sentences, such as si,sx or sa1.")
]
