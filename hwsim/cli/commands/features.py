"""`hwsim features`."""

from pathlib import Path
from typing import Annotated

import typer

from gen.command_line import BUILD, Json, report
from gen.progress import progress_bar
from hwsim.cli.audio_options import FrontEndName, Hop, Rate
from software_ref.errors import InputError


def features(
    audio: Annotated[Path, typer.Argument(metavar="AUDIO", help="An audio file.")],
    hop: Hop = None,
    kind: FrontEndName = None,
    rate: Rate = None,
    remove_dc: Annotated[
        bool, typer.Option("--remove-dc", help="Take out any DC offset, as training on audio does.")
    ] = False,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="The file. [default: build/AUDIO.csv]")
    ] = None,
    as_json: Json = False,
) -> None:
    """Write a recording's spectra as CSV, a row for each whole frame."""
    from software_ref.audio import write_features
    from software_ref.audio.recording import AUDIO_SUFFIXES
    from software_ref.front_end import named_front_end
    from software_ref.outputs import check_writable

    front_end = named_front_end(kind, rate, hop, remove_dc)
    output = output or BUILD / f"{audio.stem}.csv"
    if output.suffix.lower() in AUDIO_SUFFIXES:
        raise InputError(f"{output} is named as audio, and features are a table; end it in .csv")
    check_writable(output)
    with progress_bar("Reading") as progress:
        frames = write_features(audio, output, front_end, progress)
    report(
        as_json,
        {
            "file": output,
            "frames": frames,
            "bins": front_end.bins,
            "rate": front_end.rate,
            "hop": front_end.hop,
        },
        f"{frames} frames, {front_end.hop} samples apart: {front_end}\nWrote {output}",
    )
