"""`hwsim reproduce`."""

import time
from pathlib import Path
from typing import Annotated, Literal

import typer

from gen.command_line import BUILD, Json, report
from gen.progress import progress_bar
from software_ref.errors import InputError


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
    with progress_bar("Reproducing") as progress:  # the imports take seconds too
        if paper == "quantile":
            from software_ref.reproduction import quantile
            from software_ref.reproduction.quantile_results import MAX_LEN

            length = MAX_LEN if max_len is None else max_len
            searched = quantile.reproduce_quantile(output, length, jobs, progress)
            facts, tables = searched.facts(), quantile.tables(searched)
        else:
            from software_ref.reproduction import conceptor

            source = "timit-sample" if data is None else data
            seeds = conceptor.SEEDS if seeds is None else seeds
            heard = conceptor.reproduce_conceptor(
                output, source, seeds, all_speakers, jobs, progress
            )
            facts, tables = heard.facts(), conceptor.tables(heard)
            slowest = min(heard.rows, key=lambda row: row.times_real_time)
            tables += (
                f"\nSlowest: {slowest.method}, at {slowest.times_real_time:.0f} times real time."
            )
    seconds = time.perf_counter() - started
    report(
        as_json,
        {"folder": output, **facts, "seconds": seconds},
        f"{tables}\n\nWrote the report and its figures to {output} in {seconds:.0f} s.",
    )
