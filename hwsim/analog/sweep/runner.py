"""Run a sweep: size it, hand out what is not yet in the journal, check a sample, and write it."""

import hashlib
import json
import operator
from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass
from functools import lru_cache, partial
from importlib.metadata import version
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd

from gen.spice import Design
from hwsim import programs
from hwsim.analog import ngspice
from hwsim.analog.solver import can_solve
from hwsim.analog.sweep import plots, tables, tasks
from hwsim.analog.sweep.journal import open_journal
from hwsim.analog.sweep.plan import Sweep
from hwsim.analog.sweep.subjects import GateSubject, Subject, Trial
from hwsim.analog.sweep.workers import open_workers
from software_ref.compute.progress import Progress, no_progress
from software_ref.errors import InputError, option
from software_ref.outputs import check_files, write_files

MARKER = "sweep.json"
FILES = ("chips.csv", "points.csv", "checks.csv", "gate.png", "agreement.png", "yield.png", MARKER)
MAX_CHIPS = 1_000_000
MAX_CORE_HOURS = 200
CHECK_TOLERANCE = 0.005  # of the swing: past this, the solver's figures are not to be trusted
_TASK_SECONDS = 0.3


@dataclass(frozen=True, eq=False)
class SweepResult:
    """A sweep's tables: a row for each chip, each point, and each chip that ngspice checked."""

    chips: pd.DataFrame
    points: pd.DataFrame
    checks: pd.DataFrame
    resumed: int  # chips that an earlier run had finished
    sweep: Sweep

    @property
    def engines_agree(self) -> bool:
        """Whether ngspice confirmed the solver on every chip that it checked."""
        checks = self.checks
        return checks.empty or all(checks.difference_volts <= CHECK_TOLERANCE * checks.swing)


def run_sweep(
    subject: Subject,
    sweep: Sweep,
    folder: str | Path,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> SweepResult:
    """Write `FILES` into `folder`. Running the same sweep again after a kill goes on from there.

    It runs on `jobs` local cores, by default all, or on the Dask cluster at `scheduler`.
    """
    folder, points = Path(folder), sweep.points

    @lru_cache(maxsize=4)
    def trial_of(design: Design) -> Trial:
        return subject.trial(design, sweep.recalibrate)

    seconds = _seconds_a_chip(subject, sweep)
    check_files(folder, FILES)
    total = sum(point.chips for point in points)

    def measurements(done: set[tuple[int, int]]) -> Iterator[Callable[[], list[tasks.Row]]]:
        for index, point in enumerate(points):
            left = [number for number in range(point.chips) if (index, number) not in done]
            size = max(1, int(_TASK_SECONDS / seconds[index]))
            for start in range(0, len(left), size):
                job = trial_of(point.design), point.variation, sweep.seed
                yield partial(tasks.measure_chips, *job, index, left[start : start + size])

    journal_path = folder / f"unfinished-{_fingerprint(subject, sweep)}.sqlite"
    with open_workers(jobs, scheduler) as workers, open_journal(journal_path) as journal:
        done = journal.done()
        finished = len(done)
        for rows in workers.as_finished(operator.call, measurements(done)):
            journal.add(rows)
            finished += len(rows)
            progress(finished / total)
        chips = tables.with_settings(journal.rows(), points)
        again = (
            partial(
                tasks.check_chip,
                trial_of(points[k].design),
                points[k].variation,
                sweep.seed,
                k,
                chip,
            )
            for k, chip in sorted(_sample(chips, sweep))
        )
        checks = [row for (row,) in workers.map(operator.call, again)]
        summary = tables.summarise(chips, points, sweep.target)
        result = SweepResult(chips, summary, tables.with_settings(checks, points), len(done), sweep)
        write_files(folder, _files(subject, sweep, result))
    return result


def _seconds_a_chip(subject: Subject, sweep: Sweep) -> list[float]:
    """At each point. This also refuses, before any work, what cannot or should not run."""
    costs: dict[tuple[int, type], float] = {}
    seconds = []
    for point in sweep.points:
        kind = point.design.fan_in, type(point.design.device)
        if kind not in costs:
            trial = subject.trial(point.design, sweep.recalibrate)
            costs[kind] = tasks.expected_seconds(trial)
            if sweep.checks or not can_solve(trial.circuit):
                programs.LIBNGSPICE.require()
            if not can_solve(trial.circuit):
                ngspice.check_size(trial.circuit, len(trial.inputs))
        seconds.append(costs[kind])
    if isinstance(subject, GateSubject):
        for axis in ("resistor_spread", "offset", "noise", "buffer_offset"):
            if axis in sweep.values:
                raise InputError(f"a single gate has only memristors; leave out {option(axis)}")
    chips = [point.chips for point in sweep.points]
    hours = sum(count * cost for count, cost in zip(chips, seconds, strict=True)) / 3600
    if sum(chips) > MAX_CHIPS or hours > MAX_CORE_HOURS:
        raise InputError(
            f"this sweep has {sum(chips):,} chips and would take about {hours:,.1f} core-hours; "
            f"the limits are {MAX_CHIPS:,} chips and {MAX_CORE_HOURS} core-hours. "
            "Use fewer chips, values or frames"
        )
    return seconds


def _fingerprint(subject: Subject, sweep: Sweep) -> str:
    """Of everything that a chip's row depends on."""
    points = [(point.design, astuple(point.variation), point.chips) for point in sweep.points]
    settings = msgspec.json.encode([version("hwsim"), str(sweep.seed), sweep.recalibrate, points])
    return hashlib.sha256(settings + subject.identity).hexdigest()[:16]


def _sample(chips: pd.DataFrame, sweep: Sweep) -> list[tuple[int, int]]:
    """The chip with the largest error, and others at random, of those that the solver ran."""
    solved = chips[chips.engine == "solver"]
    if solved.empty:
        return []
    worst = int(np.argmax(solved.max_error_volts))
    others = np.random.default_rng(sweep.seed).permutation(len(solved))[: sweep.checks].tolist()
    picked = solved.iloc[list(dict.fromkeys([worst, *others]))[: sweep.checks]]
    return list(zip(picked.point.tolist(), picked.chip.tolist(), strict=True))


def _files(subject: Subject, sweep: Sweep, result: SweepResult) -> dict[str, str | bytes]:
    settings = {
        "generator": "hwsim",
        "terms": subject.terms,
        "axes": sweep.values,
        "seed": sweep.seed,
        "target": sweep.target,
        "level": sweep.points[0].design.level,
        "amplifiers": msgspec.to_builtins(sweep.points[0].design.amplifiers),
    }
    gate = subject if isinstance(subject, GateSubject) else GateSubject()
    return {
        MARKER: json.dumps(settings, indent=2) + "\n",
        "chips.csv": tables.csv_text(result.chips, subject.terms),
        "points.csv": tables.csv_text(result.points, subject.terms),
        "checks.csv": tables.csv_text(result.checks, subject.terms),
        **plots.images(sweep, gate, result.chips, result.points, subject.terms),
    }
