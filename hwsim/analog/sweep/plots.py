"""A sweep's three figures."""

import itertools
import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from gen.spice import Design
from hwsim.analog.solver import simulate
from hwsim.analog.sweep.plan import DESIGN_AXES, Sweep
from hwsim.analog.sweep.subjects import GateSubject
from hwsim.analog.sweep.tables import SUFFIXES
from hwsim.analog.transient import TRACE_TIMES
from software_ref.arrays import Floats
from software_ref.plots.images import image_bytes, new_figure, plot_style
from spice.drive import Drive

_MOST_PANELS, _MOST_CURVES, _MOST_TICKS = 12, 6, 12
_SERIES = dict(zip(SUFFIXES, ("as made", "θ recalibrated"), strict=True))
_TITLES = {
    "ratio": "Roff/Ron",
    "fan_in": "fan-in",
    "spread": "device-to-device spread",
    "cycle_spread": "cycle-to-cycle spread",
    "stuck": "share of devices stuck",
    "offset": "comparator offset",
    "noise": "comparator noise",
}


@plot_style()
def images(
    sweep: Sweep, gate: GateSubject, chips: pd.DataFrame, summary: pd.DataFrame, terms: str | None
) -> dict[str, bytes]:
    """The figures as PNG, by file name. Those of a model's results carry its data's terms."""
    results = {
        "agreement.png": _agreement_figure(sweep, chips, summary),
        "yield.png": _yield_figure(sweep, summary),
    }
    for figure in results.values() if terms else ():
        figure.supxlabel(f"Training data: {terms}", fontsize="x-small", color="0.4", wrap=True)
    figures = {"gate.png": _gate_figure(sweep, gate), **results}
    return {name: image_bytes(figure) for name, figure in figures.items()}


def _gate_figure(sweep: Sweep, gate: GateSubject) -> Figure:
    """One flawless gate at some of the sweep's designs. Its other inputs follow the second."""
    varied = [axis for axis in _varied(sweep) if axis in DESIGN_AXES]
    designs = {_label(point.labels, varied): point.design for point in sweep.points}
    names = list(designs)
    shown = np.unique(np.linspace(0, len(names) - 1, _MOST_CURVES).round().astype(int))
    figure, (transfer, settling) = _panels(2, (5.2, 4.4))
    pick = np.maximum if gate.kind == "max" else np.minimum
    rise = np.linspace(-0.25, 0.25, 101)
    there_and_back = np.concatenate([rise, rise[::-1]])
    transfer.plot(rise, pick(rise, 0), color="0.8", linewidth=5, label="ideal")
    for name in (names[index] for index in shown):
        curve, step = _gate_response(gate, designs[name], there_and_back)
        transfer.plot(there_and_back, curve, linewidth=1.2, label=name or "the gate")
        settling.loglog(TRACE_TIMES, np.maximum(step, 1e-6), linewidth=1.2)
    transfer.set(
        title=f"Transfer of a {gate.kind} gate, up and back",
        xlabel="first input, with the second at 0 (swings)",
        ylabel="output at the frame's end (swings)",
    )
    settling.set(
        title="Settling after inputs 0.2 swings apart swap",
        xlabel="time (frames)",
        ylabel="error (swings)",
    )
    for axis in (settling.xaxis, settling.yaxis):  # the usual labels are maths, which is off here
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter("")
    figure.legend(loc="outside lower center", ncols=3, fontsize="small", frameon=False)
    return figure


def _gate_response(gate: GateSubject, design: Design, firsts: Floats) -> tuple[Floats, Floats]:
    winning = 0.1 if gate.kind == "max" else -0.1
    inputs = np.zeros((len(firsts) + 2, design.fan_in))
    inputs[:-2, 0] = firsts
    inputs[-2], inputs[-1] = winning, -winning
    inputs[-2:, 0] *= -1
    run = simulate(
        gate.circuit(design), Drive(inputs * design.swing, design.frame_time), trace=True
    )
    error = np.abs(run.traces["out"][-1] / design.swing - winning)
    return run.volts["out"][:-2] / design.swing, error


def _agreement_figure(sweep: Sweep, chips: pd.DataFrame, summary: pd.DataFrame) -> Figure:
    """A heat map for each pair of axes, averaged over the others; for one point, its chips."""
    varied = _varied(sweep)
    if not varied:
        return _distribution_figure(chips)
    grid = _grid(sweep, summary["agreement"]) * 100
    pairs: Sequence[tuple[int, ...]] = list(itertools.combinations(range(len(varied)), 2))[
        :_MOST_PANELS
    ]
    figure, panels = _panels(len(pairs) or 1, (5.6, 4.2 if pairs else 2.2))
    for panel, kept in zip(panels, pairs or [(0,)], strict=True):
        others = tuple(k for k in range(len(varied)) if k not in kept)
        cells = np.atleast_2d(grid.mean(axis=others))
        lowest = min(grid.min(), 99)
        image = panel.imshow(cells, origin="lower", aspect="auto", vmin=lowest, vmax=100)
        panel.set(xticks=[], yticks=[])
        for side, index in zip((panel.xaxis, panel.yaxis), reversed(kept), strict=False):
            _mark(side, varied[index], sweep.values[varied[index]])
        if max(cells.shape) <= 10:
            for (row, column), value in np.ndenumerate(cells):
                colour = "black" if value > (lowest + 100) / 2 else "white"
                panel.text(column, row, f"{value:.1f}", ha="center", va="center", color=colour)
    figure.colorbar(image, ax=panels, label="%")
    averaged = ", averaged over the other axes" if len(varied) > 2 else ""
    figure.suptitle(f"Agreement with the reference{averaged}")
    return figure


def _distribution_figure(chips: pd.DataFrame) -> Figure:
    figure, (panel,) = _panels(1, (5.6, 3.8))
    for suffix, name in _SERIES.items():
        if f"agreement{suffix}" in chips:
            panel.ecdf(100 * chips[f"agreement{suffix}"], complementary=True, label=name)
    panel.set(xlabel="agreement with the reference (%)", ylabel="share of chips that reach it")
    panel.set_ylim(-0.03, 1.03)
    panel.legend(fontsize="small")
    return figure


def _yield_figure(sweep: Sweep, summary: pd.DataFrame) -> Figure:
    """Yield along the last axis, with a panel for each crossing of the others."""
    *others, last = _varied(sweep) or [""]
    length = len(sweep.values[last]) if last else 1
    starts = range(0, len(summary), length)
    figure, panels = _panels(min(len(starts), _MOST_PANELS), (4.8, 3.6))
    for panel, start in zip(panels, starts, strict=False):
        rows = summary.iloc[start : start + length]
        for shift, (suffix, name) in zip((-0.03, 0.03), _SERIES.items(), strict=True):
            if f"yield{suffix}" in rows:
                share, low, high = (100 * rows[f"yield{suffix}{e}"] for e in ("", "_low", "_high"))
                bars = np.maximum([share - low, high - share], 0)
                panel.errorbar(
                    np.arange(length) + shift, share, bars, fmt="o-", capsize=3, label=name
                )
        panel.set(ylim=(-3, 103), xlim=(-0.5, length - 0.5), ylabel="yield (%)", xticks=[])
        panel.set_title(_label(sweep.points[start].labels, others), fontsize="medium")
        panel.grid(axis="y", color="0.9")
        if last:
            _mark(panel.xaxis, last, sweep.values[last])
    panels[0].legend(fontsize="small")
    rest = (
        f"\nThe first {_MOST_PANELS} of {len(starts)} panels" if len(starts) > _MOST_PANELS else ""
    )
    figure.suptitle(f"Chips at {100 * sweep.target:g}% agreement, with 95% intervals{rest}")
    return figure


def _varied(sweep: Sweep) -> list[str]:
    return [axis for axis, values in sweep.values.items() if len(values) > 1]


def _grid(sweep: Sweep, column: "pd.Series[float]") -> Floats:
    shape = [len(sweep.values[axis]) for axis in _varied(sweep)]
    return np.asarray(column, np.float64).reshape(shape)


def _title(axis: str) -> str:
    return _TITLES.get(axis, axis.replace("_", " "))


def _label(labels: Mapping[str, str], axes: Sequence[str]) -> str:
    return ", ".join(f"{_title(axis)} {labels[axis]}" for axis in axes)


def _mark(side: Axis, axis: str, values: list[str]) -> None:
    places = range(0, len(values), math.ceil(len(values) / _MOST_TICKS))
    side.set_ticks(places, [values[place] for place in places], fontsize="small")
    side.set_label_text(_title(axis))


def _panels(count: int, size: tuple[float, float]) -> tuple[Figure, list[Axes]]:
    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    figure = new_figure(size[0] * columns, size[1] * rows)
    return figure, [figure.add_subplot(rows, columns, k + 1) for k in range(count)]
