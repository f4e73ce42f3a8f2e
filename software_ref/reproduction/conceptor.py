"""Rebuild the conceptor thesis's tables and figures into a folder."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from software_ref.compute.progress import Progress, no_progress
from software_ref.compute.workers import check_jobs
from software_ref.errors import InputError, option
from software_ref.outputs import check_files
from software_ref.reproduction import conceptor_published as published
from software_ref.reproduction.conceptor_corpus import ThesisSentences, load_corpus
from software_ref.reproduction.conceptor_figures import all_figures
from software_ref.reproduction.conceptor_results import (
    BIASED,
    MethodScores,
    ThesisResults,
    run_experiments,
)
from software_ref.reproduction.report import file_names, markdown_table, write_page

FILES = file_names("3.1", "4.1", "4.2", "4.3", "4.4", "A.1", "A.2", "A.3", "A.4")
SEEDS = 5
MAX_SEEDS = 100


def reproduce_conceptor(
    folder: str | Path,
    source: str | Path = "timit-sample",
    seeds: int = SEEDS,
    all_speakers: bool = False,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> ThesisResults:
    """Write report.md and the figures in `folder`, and return the numbers behind them.

    `source` is `timit-sample` or a folder of TIMIT, of which the men of DR1 are used unless
    `all_speakers`. Each method runs with `seeds` reservoirs, on `jobs` threads (None: every core).

    Example:
        results = reproduce_conceptor("build/thesis", seeds=1)
    """
    if not 1 <= seeds <= MAX_SEEDS:
        raise InputError(f"{option('seeds')} must be 1 to {MAX_SEEDS}, got {seeds}")
    check_jobs(jobs)
    check_files(Path(folder), FILES)
    results = run_experiments(load_corpus(source, all_speakers), seeds, jobs, progress)
    sections = tables(results), _group_table(results), _count_table(results.corpus)
    text = "\n\n".join(["# Chatterji's thesis, reproduced", *sections])
    write_page(Path(folder), FILES, text, all_figures(results))
    return results


def tables(results: ThesisResults) -> str:
    """Table 4.1, with and without the two sentences that every speaker reads."""
    diagnostics, without_sa = results.diagnostics, results.rows_without_sa
    return "\n\n".join(
        [
            _speakers_note(results.corpus),
            f"Table 4.1, in percent, with the thesis's figures in brackets. Seeds: "
            f"{len(results.rows[0].by_seed)}. ± is the deviation over seeds,\nand spans are over "
            'test speakers. Rows marked "ours" use standardised input and centred classes.',
            _accuracy_table(results.rows, with_published=True),
            *(
                ["Trained and tested without sa1 and sa2:", _accuracy_table(without_sa)]
                if without_sa
                else ["No run without sa1 and sa2: the data lacks them, or has too little else."]
            ),
            f"Under the thesis's recipe {diagnostics.saturated:.0%} of states are saturated and "
            f"{diagnostics.memberships_above_one:.0%} of memberships exceed 1.\nThe constant bias "
            f"has a mean eigenvalue of {diagnostics.mean_bias_eigenvalue:.4f}, and no bias has 1.",
        ]
    )


def _speakers_note(corpus: ThesisSentences) -> str:
    training, test = (len(np.unique(side.speakers)) for side in corpus.whole)
    who = (
        f"The men of DR1 ({option('all_speakers', True)} keeps the rest)"
        if corpus.thesis_subset
        else "All speakers"
    )
    drawn = "" if corpus.split_seed is None else f", drawn with seed {corpus.split_seed}"
    return (
        f"{who}: {training} for training and {test} for testing{drawn}.\nThe thesis had "
        f"{published.SPEAKERS[0]} and {published.SPEAKERS[1]} men of DR1."
    )


def _accuracy_table(rows: Sequence[MethodScores], with_published: bool = False) -> str:
    table = [["method", "accuracy", "without h#", "speakers", "control", "gain", "speakers' gain"]]
    for row in rows:
        spread = f" ± {100 * np.std(row.by_seed, ddof=1):.1f}" if len(row.by_seed) > 1 else ""
        whole, speech = f"{100 * row.accuracy:.1f}{spread}", _points(row.accuracy_without_silence)
        if with_published and row.published:
            whole += f" ({_points(row.published[0])})"
            speech += f" ({_points(row.published[1])})"
        table.append(
            [
                row.method,
                whole,
                speech,
                _span(row.by_speaker.values()),
                row.control or "",
                _points(row.gain, "+"),
                _span(row.gain_by_speaker.values(), "+") if row.gain_by_speaker else "",
            ]
        )
    return markdown_table(table)


def _points(share: float | None, sign: str = "") -> str:
    return "" if share is None else f"{100 * share:{sign}z.1f}"


def _span(shares: Iterable[float], sign: str = "") -> str:
    rising = sorted(shares)
    return f"{_points(rising[0], sign)} to {_points(rising[-1], sign)}"


def _group_table(results: ThesisResults) -> str:
    table = [["group", "phones", *published.OUTCOMES]]
    for group, changes in results.group_changes.items():
        means = np.mean([changes[method] for method in BIASED], axis=0)
        pairs = zip(means, published.GROUP_CHANGES[group], strict=True)
        cells = (f"{ours:+z.0f} ({theirs:+d})" for ours, theirs in pairs)
        table.append([group, " ".join(published.GROUPS[group]), *cells])
    return (
        "Table 4.2, with the mean change that the three biases make, in snippets. The thesis's "
        "false positives\nand false negatives are exchanged, as its own sums require.\n\n"
        + markdown_table(table)
    )


def _count_table(corpus: ThesisSentences) -> str:
    training, test = corpus.whole
    ours = dict(zip(training.classes, np.column_stack([training.counts, test.counts]), strict=True))
    rows = {
        phone: (ours.get(phone, (0, 0)), published.COUNTS.get(phone, (0, 0)))
        for phone in sorted({*ours, *published.COUNTS})
    }
    sums = np.sum(list(rows.values()), axis=0)
    table = [["phone", "training", "test"]] + [
        [phone, *(f"{a} ({b})" for a, b in zip(*counts, strict=True))]
        for phone, counts in [*rows.items(), ("all", sums)]
    ]
    return (
        "Table A.1: snippets wholly inside a phone. The thesis's text gives other totals than its "
        f"table, {published.SNIPPETS[0]} and {published.SNIPPETS[1]}.\n\n{markdown_table(table)}"
    )
