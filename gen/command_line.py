"""What every command shares: how it parses, prints and exits."""

import io
import json
import signal
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from software_ref.errors import InputError, name_options_as_flags

CHECK_FAILED = 1
BAD_INPUT = 2
BUILD = Path("build")

MODEL_HELP = "A shipped model (see `hwsim models`) or a model file."
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Arch = Annotated[
    Literal["parallel", "stream"] | None,
    typer.Option(
        help="parallel takes a frame a clock; stream takes a bin a clock, by AXI4-Stream. "
        "[default: parallel, but stream for `synth` and for --input pcm]"
    ),
]
Input = Annotated[
    Literal["codes", "pcm"] | None,
    typer.Option(
        "--input",
        case_sensitive=False,
        help="pcm puts the model's front end in the core, which then takes 16-bit samples. "
        "[default: codes, but pcm for a system]",
    ),
]
Bits = Annotated[int | None, typer.Option(help="Input width, 4 to 16. [default: the model's]")]
Pipeline = Annotated[
    int | None,
    typer.Option(help="Register stages of a parallel core; 0 is combinational. [default: 1]"),
]


def new_app(help_text: str | None = None) -> typer.Typer:
    return typer.Typer(
        help=help_text,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def report(as_json: bool, facts: Mapping[str, Any], text: str) -> None:
    print(json.dumps(facts, default=str) if as_json else text)


def run(app: typer.Typer, name: str) -> None:
    name_options_as_flags()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # class names may be in any script
    # Being killed then unwinds as Ctrl-C does, which stops simulators and removes scratch files.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) is signal.SIG_DFL:  # not nohup
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    try:
        app(prog_name=name)
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)
