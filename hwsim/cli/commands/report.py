"""`hwsim report`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from gen import command_line
from gen.command_line import BUILD, CHECK_FAILED, Json
from hwsim.cli.arguments import DataSource, ModelSource
from hwsim.cli.steps import steps_shown
from hwsim.cli.terminal import table

_SECTIONS = "formulas, scores, robustness, netlist, verification, proof, synthesis, analog"


def report(
    source: ModelSource,
    data: DataSource,
    split: Annotated[Literal["test", "train", "all"], typer.Option(help="Rows to score.")] = "test",
    skip: Annotated[
        list[str] | None,
        typer.Option(metavar="LIST", help=f"Leave out these sections, of: {_SECTIONS}."),
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="LIST", help="Run these sections alone.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", help="The page. [default: build/MODEL-report.html]"),
    ] = None,
    as_json: Json = False,
) -> None:
    """Write one HTML page with a model's scores and every check of its hardware."""
    from hwsim.report import write_report
    from software_ref.catalogue import model_name

    output = output or BUILD / f"{model_name(source)}-report.html"
    with steps_shown() as progress:
        made = write_report(
            source, data, output, split=split, skip=skip or (), only=only, progress=progress
        )
    rows = [(key, result.status, result.summary) for key, result in made.results.items()]
    verdict = "" if made.passed else f"FAIL: {', '.join(made.faults)}\n"
    command_line.report(
        as_json, {"file": output, **made.facts()}, f"{table(rows)}\n{verdict}Wrote {output}"
    )
    if not made.passed:
        raise typer.Exit(CHECK_FAILED)
