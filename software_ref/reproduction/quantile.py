"""Rebuild the quantile paper's tables and figures into a folder."""

from pathlib import Path

from software_ref.compute.progress import Progress, no_progress
from software_ref.data import TimitFilter, load_data
from software_ref.outputs import check_files
from software_ref.reproduction.quantile_figures import ranges, success_rates, word
from software_ref.reproduction.quantile_results import (
    ERROR_TOLERANCE,
    FISHER_TOLERANCE,
    MAX_LEN,
    PaperResults,
    PublishedRow,
    run_experiments,
)
from software_ref.reproduction.report import file_names, markdown_table, write_page

FILES = file_names("2", "3", "4")


def reproduce_quantile(
    folder: str | Path,
    max_len: int = MAX_LEN,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> PaperResults:
    """Write report.md and the figures in `folder`, and return the numbers behind them.

    Ranges have up to `max_len` bins, and are searched on `jobs` threads (None: every core).

    Example:
        results = reproduce_quantile("build/paper", max_len=13)
    """
    check_files(Path(folder), FILES)
    esl = load_data("esl").spectra()
    # Only the sample's male speakers are among the training rows of `esl`.
    example = word(load_data("timit-sample", only=TimitFilter(sex="f")).recordings())
    results = run_experiments(esl, max_len, jobs, progress)
    figures = [success_rates(results.z), ranges("ao-iy", results.z["ao-iy"]), example]
    text = f"# Šuch, Škvarek and Klimo, reproduced\n\n{tables(results)}"
    write_page(Path(folder), FILES, text, figures)
    return results


def tables(results: PaperResults) -> str:
    """Tables 1 and 2 as Markdown, with the published figures beside ours."""
    first = [["pair", "training", "test", "Z errors", "B errors"]]
    for row in results.table_1:
        scored = results.z[row.name][-1], results.b[row.name]
        first.append([*_cells(row), *(f"{s.train.errors}, {s.test.errors}" for s in scored)])
    second = [["method", "training %", "test %", "training Fisher", "test Fisher", "test % span"]]
    for row in results.table_2:
        span = results.test_error_spans.get(row.name)
        second.append([*_cells(row), f"{span[0]:.2f} to {span[1]:.2f}" if span else ""])
    return (
        f"Table 1: points that B gains over Z, with ranges of up to {len(results.z['aa-ao'])} "
        "bins. Published figures are in brackets,\nand ≠ marks a difference. Errors are counts of "
        f"training and test rows.\n\n{markdown_table(first)}\n\n"
        f"Table 2: dcl against iy, on bins 62 to 74 and bin 1. ≠ marks more than {ERROR_TOLERANCE} "
        f"points of error or {FISHER_TOLERANCE:.0%} of\nFisher score. The span is over thresholds "
        f"that treat every training row alike.\n\n{markdown_table(second)}"
    )


def _cells(row: PublishedRow) -> list[str]:
    figures = zip(row.ours, row.published, row.matches, strict=True)
    return [row.name, *(f"{a:.2f} ({b:g}){'' if same else ' ≠'}" for a, b, same in figures)]
