"""The options of every command that makes a circuit. They live here to keep NumPy out of --help."""

from pathlib import Path
from typing import Annotated, Literal

import typer

DEVICE_HELP = (
    "biolek, biolek-2009, joglekar, vteam, a .toml or .json file of parameters, or a file with a "
    ".subckt. [default: biolek]"
)
RATIO_HELP = "Roff/Ron. [default: the device's]"
FRAME_TIME_HELP = "As 32ms, or in the device's switching times as 100tau. [default: 1000tau]"
SWING_HELP = "Volts from the lowest code to the highest. [default: 1]"
FAN_IN_HELP = "Inputs of the widest gate, 2 to 32. [default: 2]"

Device = Annotated[str | None, typer.Option("--device", metavar="DEVICE", help=DEVICE_HELP)]
Ratio = Annotated[str | None, typer.Option(metavar="NUMBER", help=RATIO_HELP)]
FrameTime = Annotated[str | None, typer.Option(metavar="TIME", help=FRAME_TIME_HELP)]
Swing = Annotated[str | None, typer.Option(metavar="VOLTS", help=SWING_HELP)]
FanIn = Annotated[int | None, typer.Option(help=FAN_IN_HELP)]
Level = Annotated[
    Literal["behavioural", "transistor"] | None,
    typer.Option(help="The form of the amplifiers. [default: behavioural]"),
]
AmplifierFile = Annotated[
    Path | None,
    typer.Option(help="A .toml file with the amplifiers' gain, offset, bandwidth and rails."),
]
Threshold = Annotated[
    float | None,
    typer.Option(help="The change, in log units, that makes a chain's event. [default: 0.6]"),
]
SwitchingTime = Annotated[
    str | None,
    typer.Option(
        metavar="TIME",
        help="The tau of the gates' memristors in a chain. [default: 1us, or theirs if shorter]",
    ),
]
