"""What to sweep: axes, the points where they cross, and the chips at each."""

import itertools
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from gen.spice import Design
from gen.spice.bench import LEAST_AGREEMENT
from gen.spice.design import modelled
from gen.spice.quantities import in_units, quantity
from hwsim.analog.chips import Variation
from software_ref.errors import InputError, option
from spice.circuit import Level

DESIGN_AXES = ("device", "ratio", "frame_time", "swing", "fan_in")
VARIATION_AXES = tuple(axis.name for axis in fields(Variation))
DEFAULT_AXES = {"ratio": "10,30,100,300,1000", "frame_time": "10tau,30tau,100tau,300tau,1000tau"}
DEFAULT_CHIPS = 100
MAX_POINTS = 10_000

Axis: TypeAlias = str | float | Sequence[str | float]

_UNITS = {"frame_time": "s", "swing": "V", "offset": "V", "noise": "V", "buffer_offset": "V"}


@dataclass(frozen=True)
class Point:
    """One crossing of the axes."""

    labels: Mapping[str, str]  # axis → its value here, as given
    design: Design
    variation: Variation
    chips: int


@dataclass(frozen=True)
class Sweep:
    """What to sweep. An axis is a value, a list, or text: `10,100,1k`, or `10:1k:5` for five steps.

    Examples
    --------
    >>> Sweep({"ratio": [10, 1000], "spread": "0:20%:3"}, chips=50)  # doctest: +SKIP
    """

    axes: Mapping[str, Axis] = field(default_factory=dict)
    chips: int | None = None  # at each point that has any variation
    seed: int = 0
    target: float = LEAST_AGREEMENT  # the agreement at which a chip counts toward the yield
    recalibrate: bool = True
    checks: int = 3  # chips to run again in ngspice
    level: Level | None = None
    amplifiers: Path | None = None

    def __post_init__(self) -> None:
        if unknown := set(self.axes) - {*DESIGN_AXES, *VARIATION_AXES}:
            known = ", ".join(DESIGN_AXES + VARIATION_AXES)
            raise InputError(f"there is no axis {min(unknown)!r}; the axes are: {known}")
        if self.chips is not None and self.chips < 1:
            raise InputError(f"{option('chips')} must be at least 1, got {self.chips}")
        if self.seed < 0 or not 0 <= self.checks <= 1000:
            raise InputError(
                f"{option('seed')} cannot be negative, and {option('checks')} must be 0 to 1000"
            )
        if not 0 < self.target <= 1:
            raise InputError(
                f"{option('target')} is a share, such as 0.99 or 99%; got {self.target:g}"
            )

    @cached_property
    def values(self) -> dict[str, list[str]]:
        """Each axis's values, with ranges written out."""
        given = self.axes or ({} if self.chips else DEFAULT_AXES)
        order = (axis for axis in DESIGN_AXES + VARIATION_AXES if axis in given)
        return {axis: _expanded(axis, given[axis]) for axis in order}

    @cached_property
    def points(self) -> list[Point]:
        """Every crossing of the axes; the last axis varies fastest."""
        count = math.prod(map(len, self.values.values()))
        if count > MAX_POINTS:
            raise InputError(
                f"the axes cross at {count:,} points, and a sweep takes {MAX_POINTS:,}; "
                "use fewer values, or several sweeps"
            )
        design_of, points = cache(self._design), []
        for crossing in itertools.product(*self.values.values()):
            labels = dict(zip(self.values, crossing, strict=True))
            design = design_of(*map(labels.get, DESIGN_AXES))
            amounts = {a: _number(a, labels[a]) for a in VARIATION_AXES if a in labels}
            for axis in ("spread", "cycle_spread", "stuck"):
                if amounts.get(axis):
                    modelled(design.device, option(axis))
            variation = Variation(**amounts)
            chips = (self.chips or DEFAULT_CHIPS) if variation else 1
            points.append(Point(labels, design, variation, chips))
        if (self.chips or 1) > 1 and not any(point.variation for point in points):
            options = ", ".join(map(option, VARIATION_AXES))
            raise InputError(f"all {self.chips} chips would be the same; add one of {options}")
        return points

    def _design(self, *values: Any) -> Design:
        options = dict(zip(DESIGN_AXES, values, strict=True))
        if (fan_in := options["fan_in"]) is not None:
            options["fan_in"] = int(_number("fan_in", fan_in))
            if options["fan_in"] != _number("fan_in", fan_in):
                raise InputError(f"{option('fan_in')} takes whole numbers, got {fan_in}")
        return Design.from_options(**options, level=self.level, amplifiers=self.amplifiers)


def _number(axis: str, text: str) -> float:
    return quantity(text, option(axis), *([_UNITS[axis]] if axis in _UNITS else []))


def _expanded(axis: str, given: Axis) -> list[str]:
    items = (
        re.split("[,;]", str(given)) if isinstance(given, str | int | float) else map(str, given)
    )
    values: list[str] = []
    for item in filter(None, map(str.strip, items)):
        values += _steps(axis, item) if ":" in item and axis != "device" else [item]
    if not values:
        raise InputError(f"{option(axis)} has no values; give some, or leave it out")
    return list(dict.fromkeys(values))


def _steps(axis: str, text: str) -> list[str]:
    """FIRST:LAST:COUNT, in equal ratios; in equal steps if it starts at 0."""
    *ends, count = (part.strip() for part in text.split(":"))
    in_taus = [end.lower().endswith(("tau", "τ")) for end in ends]
    if not (len(ends) == 2 and len(set(in_taus)) == 1 and count.isdecimal() and len(count) < 6):
        raise InputError(
            f"{option(axis)} takes a range as FIRST:LAST:COUNT, with both ends in one unit "
            f"and a count of at most {MAX_POINTS:,}; got {text!r}"
        )
    first, last = (
        quantity(end, option(axis), "tau", "τ") if in_taus[0] else _number(axis, end)
        for end in ends
    )
    space = np.geomspace if min(first, last) > 0 else np.linspace
    steps = space(first, last, int(count))
    steps = np.rint(steps) if axis == "fan_in" else steps
    if axis in _UNITS and not in_taus[0]:
        return [re.sub("[ ,]", "", in_units(value, _UNITS[axis])) for value in steps]
    return [f"{value:.4g}{'tau' * in_taus[0]}" for value in steps]
