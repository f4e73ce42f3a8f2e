"""The `hwsim` command. Each command imports its machinery when run, so that help is instant."""

import importlib
import pkgutil
from typing import Annotated

import typer

from gen.command_line import new_app, run
from hwsim.cli import commands

app = new_app("From labelled sound to tiny, verified hardware.")
for module in pkgutil.iter_modules(commands.__path__):
    app.command()(
        getattr(importlib.import_module(f"{commands.__name__}.{module.name}"), module.name)
    )


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"hwsim {version('hwsim')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def main() -> None:
    """Run the `hwsim` command on this process's arguments."""
    run(app, "hwsim")
