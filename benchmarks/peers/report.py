"""The tables of every size of each peer, and the plot."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from benchmarks.peers.measure import Point, Score
from benchmarks.peers.ours import NAME as OURS
from benchmarks.peers.tasks import Task


@dataclass(frozen=True)
class Row:
    family: str
    point: Point
    others: list[Score]  # on the other splits

    @property
    def gains(self) -> np.ndarray:
        return 100 * np.array([score.under_gain for score in self.others])


@dataclass(frozen=True)
class Comparison:
    task: Task
    fronts: dict[str, list[Point]]
    rows: list[Row]  # ours first


def undominated(points: Sequence[Point]) -> list[Point]:
    """By rising cells, each better than the last in cross-validation. No test score has a say."""
    kept: list[Point] = []
    for point in sorted(points, key=lambda point: (point.cells, -point.validation)):
        if not kept or point.validation > kept[-1].validation:
            kept.append(point)
    return kept


def shown(points: Sequence[Point], budget: int) -> list[Point]:
    """A family's smallest, its best within the task's budget, and its best at any size."""
    front = undominated(points)
    return list(dict.fromkeys([front[0], *[p for p in front if p.cells <= budget][-1:], front[-1]]))


def _table(head: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    lines = [head, ["---"] * len(head), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def details(comparison: Comparison) -> str:
    rows = [
        (
            row.family,
            row.point.setting + (", by da4ml" if row.point.form == "da4ml" else ""),
            row.point.cells,
            *(f"{100 * accuracy:.1f}" for accuracy in row.point.score),
            *(f"{100 * mean:.1f}" for mean in np.mean(row.others, axis=0)),
        )
        for row in comparison.rows
    ]
    others = ("other splits, clean", "other splits, under gain")
    head = ("kind", "setting", "cells", "clean", "under gain", *others)
    return f"### {comparison.task.name}\n\n{_table(head, rows)}"


def summary(comparisons: Sequence[Comparison]) -> str:
    """Ours beside the peer that cross-validation prefers within the task's budget."""
    rows = []
    for comparison in comparisons:
        ours, *peers = comparison.rows
        fitting = [row for row in peers if row.point.cells <= comparison.task.budget]
        rival = max(fitting, key=lambda row: row.point.validation)
        lead = ours.gains - rival.gains
        rows.append(
            (
                comparison.task.name,
                comparison.task.budget,
                *(
                    f"{100 * row.point.score.under_gain:.1f}% in {row.point.cells}"
                    for row in (ours, rival)
                ),
                rival.family,
                f"{lead.mean():+.1f} ({', '.join(f'{each:+.1f}' for each in lead)})",
            )
        )
    head = (
        "task",
        "cells allowed",
        OURS,
        "best peer",
        "its kind",
        "our lead on other splits, points",
    )
    return _table(head, rows)


def plot(comparisons: Sequence[Comparison]) -> bytes:
    from matplotlib.figure import Figure
    from matplotlib.ticker import NullFormatter

    figure = Figure(figsize=(11, 3.9), layout="constrained")
    for axes, comparison in zip(figure.subplots(1, len(comparisons)), comparisons, strict=True):
        styles = zip(("#0072B2", "#E69F00", "#009E73", "#CC79A7"), "os^D", strict=True)
        best = 0.0
        for (family, points), (colour, mark) in zip(comparison.fronts.items(), styles, strict=True):
            front = undominated(points)
            accuracies = [100 * point.score.under_gain for point in front]
            ports = "with its handshake" if family == OURS else "bare ports"
            style = {"color": colour, "marker": mark, "ms": 4, "label": f"{family}, {ports}"}
            axes.plot([point.cells for point in front], accuracies, **style)
            best = max(best, *accuracies)
        star = comparison.rows[0].point
        style = {"ms": 15, "color": "#0072B2", "mec": "white", "label": "shipped network"}
        axes.plot(star.cells, 100 * star.score.under_gain, "*", **style)
        axes.set(title=comparison.task.name, xlabel="iCE40 logic cells", xscale="log")
        axes.set_ylim(best - 5, best + 0.5)
        low, high = axes.get_xlim()
        ticks = [tick for tick in (10, 20, 30, 50, 100, 200, 500, 1000) if low <= tick <= high]
        axes.set_xticks(ticks, map(str, ticks))
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].set_ylabel("test accuracy under gain, %")
    legend = figure.axes[0].get_legend_handles_labels()
    figure.legend(*legend, loc="outside lower center", ncols=5, frameon=False, fontsize=9)
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=130)
    return image.getvalue()
