"""A sweep's rows as tidy tables."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict

import pandas as pd
from scipy.stats import binomtest

from hwsim.analog.solver import can_solve
from hwsim.analog.sweep.plan import Point
from hwsim.analog.sweep.subjects import GateSubject
from hwsim.analog.sweep.tasks import Row
from spice.subcircuits import Subcircuit

SUFFIXES = ("", "_recalibrated")


def with_settings(rows: Iterable[Row], points: Sequence[Point]) -> pd.DataFrame:
    """Each row, after the settings of its point."""
    settings = pd.DataFrame([{"point": k} | _settings(point) for k, point in enumerate(points)])
    table = pd.DataFrame(rows)
    return settings.merge(table, on="point") if len(table) else settings[:0]


def _settings(point: Point) -> dict[str, object]:
    design, tau = point.design, point.design.switching_time
    name = point.labels.get("device", "biolek")
    return {
        "device": f"./{name}" if name[0] in "=+-@" else name,  # a spreadsheet would run it
        "ratio": None if isinstance(design.device, Subcircuit) else design.device.ratio,
        "frame_seconds": design.frame_time,
        "frame_taus": design.frame_time / tau if tau else None,
        "swing": design.swing,
        "fan_in": design.fan_in,
        **asdict(point.variation),
        "engine": "solver" if can_solve(GateSubject().circuit(design)) else "ngspice",
    }


def summarise(chips: pd.DataFrame, points: Sequence[Point], target: float) -> pd.DataFrame:
    """A row for each point. Yields have Wilson's 95% interval, unless nothing is random."""
    rows = []
    for point, (number, group) in zip(points, chips.groupby("point"), strict=True):
        row: Row = {"point": int(str(number)), "chips": len(group)}
        for suffix in (suffix for suffix in SUFFIXES if f"agreement{suffix}" in group):
            good = int((group[f"agreement{suffix}"] >= target).sum())
            low = high = share = good / len(group)
            if point.variation:
                low, high = binomtest(good, len(group)).proportion_ci(method="wilson")
            row |= {f"yield{suffix}": share, f"yield{suffix}_low": low, f"yield{suffix}_high": high}
            for column in (f"agreement{suffix}", f"accuracy{suffix}"):
                if column in group:
                    row[column] = group[column].mean()
        row["max_error_volts"] = group["max_error_volts"].max()
        for column in ("energy_joules", "memristors", "never_switched"):
            row[column] = group[column].astype(float).mean()
        rows.append(row)
    return with_settings(rows, points)


def csv_text(table: pd.DataFrame, terms: str | None) -> str:
    """The table as CSV, with a last column for the terms of the model's data if it has any."""
    if terms:  # the words in front keep a spreadsheet from taking them for a formula
        table = table.assign(terms=f"Training data: {terms}")
    return table.to_csv(index=False, float_format="%.6g", lineterminator="\n")
