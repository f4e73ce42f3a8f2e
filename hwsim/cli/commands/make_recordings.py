"""`hwsim make-recordings`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from gen.command_line import Json, report
from gen.progress import progress_bar


def make_recordings(
    output: Annotated[Path, typer.Argument(metavar="FOLDER", help="A new or empty folder.")],
    kind: Annotated[
        Literal["words", "birds", "machines"],
        typer.Option(case_sensitive=False, help="Each has four classes."),
    ] = "words",
    rate: Annotated[int, typer.Option(help="In Hz.")] = 16_000,
    channels: Annotated[int, typer.Option(help="1 to 8.")] = 1,
    sources: Annotated[int, typer.Option(help="Speakers, birds or machines: 1 to 12.")] = 8,
    takes: Annotated[int, typer.Option(help="Clips of each class from each source.")] = 4,
    seed: Annotated[int, typer.Option(help="Another gives other voices.")] = 0,
    as_json: Json = False,
) -> None:
    """Write a folder of synthetic, labelled clips to try hwsim on."""
    with progress_bar("Recording") as progress:
        from software_ref.data.synthetic import write_recordings

        clips = write_recordings(output, kind, rate, channels, sources, takes, seed, progress)
    report(as_json, {"folder": output, "clips": clips}, f"Wrote {clips} clips in {output}")
