"""`hwsim report`."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer

from gen import command_line
from gen.command_line import BUILD, CHECK_FAILED, Json
from gen.progress import progress_bar
from hwsim.cli.arguments import DataSource, ModelSource
from hwsim.cli.audio_options import Background
from hwsim.cli.terminal import table

_SECTIONS = "formulas, scores, robustness, netlist, verification, proof, synthesis, analog"


def report(
    source: ModelSource,
    data: DataSource,
    split: Annotated[Literal["test", "train", "all"], typer.Option(help="Rows to score.")] = "test",
    background: Background = None,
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
    with _steps_shown() as progress:
        made = write_report(
            source,
            data,
            output,
            split=split,
            background=background or (),
            skip=skip or (),
            only=only,
            progress=progress,
        )
    rows = [(key, result.status, result.summary) for key, result in made.results.items()]
    verdict = "" if made.passed else f"FAIL: {', '.join(made.faults)}\n"
    command_line.report(
        as_json, {"file": output, **made.facts()}, f"{table(rows)}\n{verdict}Wrote {output}"
    )
    if not made.passed:
        raise typer.Exit(CHECK_FAILED)


@contextmanager
def _steps_shown() -> Iterator[Callable[[str, float], None]]:
    """Yields a function that takes the step under way, and the share of the whole job done."""
    with ExitStack() as bar:
        current: dict[str, Callable[[float], None]] = {}

        def show(step: str, done: float) -> None:
            if step not in current:
                bar.close()
                current.clear()
                current[step] = bar.enter_context(progress_bar(step))
            current[step](done)

        yield show
