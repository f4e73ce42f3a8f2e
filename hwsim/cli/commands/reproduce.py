"""`hwsim reproduce`."""

import time
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import typer

from gen.command_line import BUILD, Json, report
from hwsim.cli.terminal import progress_bar
from software_ref.errors import InputError


class _Outcome(NamedTuple):
    facts: dict[str, Any]
    tables: str
    figures: str


def reproduce(
    paper: Annotated[
        Literal["quantile", "conceptor"],
        typer.Argument(
            metavar="PAPER",
            case_sensitive=False,
            help="quantile: Šuch, Škvarek and Klimo. conceptor: Chatterji's thesis.",
        ),
    ],
    data: Annotated[
        str | None,
        typer.Argument(
            metavar="[DATA]", help="conceptor: `timit-sample`, the default, or a folder of TIMIT."
        ),
    ] = None,
    max_len: Annotated[
        int | None,
        typer.Option(help="quantile: the longest range in Table 1 and Figures 2, 3. [default: 18]"),
    ] = None,
    seeds: Annotated[
        int | None, typer.Option(help="conceptor: how many reservoirs to draw. [default: 5]")
    ] = None,
    all_speakers: Annotated[
        bool, typer.Option("--all-speakers", help="conceptor: not only the men of DR1.")
    ] = False,
    jobs: Annotated[int | None, typer.Option(help="Threads. [default: every core]")] = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", help="The folder. [default: build/reproduce-PAPER]"),
    ] = None,
    as_json: Json = False,
) -> None:
    """Rebuild a paper's tables and figures, with its numbers beside ours."""
    foreign: dict[str, dict[str, object]] = {
        "quantile": {"DATA": data, "--seeds": seeds, "--all-speakers": all_speakers or None},
        "conceptor": {"--max-len": max_len},
    }
    for name, value in foreign[paper].items():
        if value is not None:
            raise InputError(f"`hwsim reproduce {paper}` takes no {name}; leave it out")
    output = output or BUILD / f"reproduce-{paper}"
    started = time.perf_counter()
    if paper == "quantile":
        outcome = _quantile(output, max_len, jobs)
    else:
        outcome = _conceptor(output, data, seeds, all_speakers, jobs)
    seconds = time.perf_counter() - started
    report(
        as_json,
        {"folder": output, **outcome.facts, "seconds": seconds},
        f"{outcome.tables}\n\nWrote the report and {outcome.figures} to {output} "
        f"in {seconds:.0f} s.",
    )


def _quantile(output: Path, max_len: int | None, jobs: int | None) -> _Outcome:
    from software_ref.reproduction.quantile import reproduce_quantile, tables
    from software_ref.reproduction.quantile_results import MAX_LEN

    with progress_bar("Searching") as progress:
        results = reproduce_quantile(
            output, MAX_LEN if max_len is None else max_len, jobs, progress
        )
    facts = {
        "table1": [asdict(row) for row in results.table_1],
        "table2": [asdict(row) for row in results.table_2],
    }
    return _Outcome(facts, tables(results), "Figures 2 to 4")


def _conceptor(
    output: Path, data: str | None, seeds: int | None, all_speakers: bool, jobs: int | None
) -> _Outcome:
    with progress_bar("Training and listening") as progress:  # the imports take seconds too
        from software_ref.reproduction.conceptor import SEEDS, reproduce_conceptor, tables

        source, seeds = "timit-sample" if data is None else data, SEEDS if seeds is None else seeds
        results = reproduce_conceptor(output, source, seeds, all_speakers, jobs, progress)
    training, test = results.corpus.whole
    facts = {
        "thesis_subset": results.corpus.thesis_subset,
        "training_snippets": int(training.counts.sum()),
        "test_snippets": int(test.counts.sum()),
        "methods": [asdict(row) for row in results.rows],
        "methods_without_sa": [asdict(row) for row in results.rows_without_sa],
        "groups": results.group_changes,
    }
    slowest = min(results.rows, key=lambda row: row.times_real_time)
    speed = f"Slowest: {slowest.method}, at {slowest.times_real_time:.0f} times real time."
    return _Outcome(facts, f"{tables(results)}\n{speed}", "Figures 3.1, 4.1 to 4.4 and A.1 to A.4")
