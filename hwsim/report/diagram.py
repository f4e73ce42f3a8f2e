"""Lay out an acyclic graph from left to right, and draw it as SVG."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression

from hwsim.report.content import Picture
from hwsim.report.templating import markup

LETTER, LINE = 7.3, 15  # pixels, of the 12-pixel monospaced type in the style sheet
_PADDING, _MARGIN = 5, 4
_WIRE_ROOM = 7
_STEEPEST, _WIDEST_GAP = 6, 110


class Wire(NamedTuple):
    """A line into a box."""

    source: str
    style: str = ""  # `minus` is dashed


@dataclass(frozen=True)
class Box:
    """A node of a diagram."""

    name: str
    lines: Sequence[str]
    style: str
    wires: Sequence[Wire] = ()
    note: str = ""  # shown when the pointer rests on it

    @property
    def width(self) -> float:
        widest = max(len(line) + sum(char > "\u2e7f" for char in line) for line in self.lines)
        return widest * LETTER + 2 * _PADDING

    @property
    def height(self) -> float:
        return len(self.lines) * LINE + 2


class Placed(NamedTuple):
    """A box at its place, in pixels."""

    box: Box
    left: float
    middle: float


class Placement(NamedTuple):
    """A whole diagram, in pixels."""

    boxes: list[Placed]
    paths: list[tuple[str, str]]  # SVG path data, and the wire's style
    width: float
    height: float


def draw(boxes: Sequence[Box], caption: str, gap: float = 26) -> Picture:
    """Boxes and their wires as a picture, `gap` pixels apart."""
    layout = lay_out(boxes, gap)
    return Picture(markup("diagram.svg", layout=layout, line=LINE), round(layout.width), caption)


def lay_out(boxes: Sequence[Box], gap: float) -> Placement:
    """Sources come before their users, and boxes with no source keep their order.

    A wire that skips columns takes a slot of its own in each, so that it never crosses a box.
    """
    column: dict[str, int] = {}
    last_use: dict[str, int] = defaultdict(int)
    for box in boxes:
        column[box.name] = 1 + max((column[wire.source] for wire in box.wires), default=-1)
        for wire in box.wires:
            last_use[wire.source] = max(last_use[wire.source], column[box.name])

    placed: list[Placed] = []
    paths: list[tuple[str, str]] = []
    ends: dict[str, tuple[float, float]] = {}  # where each signal leaves the column before
    left, height = float(_MARGIN), 0.0
    for number in range(max(column.values()) + 1):
        own = [box for box in boxes if column[box.name] == number]
        passing = [name for name in ends if last_use[name] > number]
        wanted = {name: ends[name][1] for name in passing}
        wanted |= {box.name: fmean([ends[w.source][1] for w in box.wires] or [0]) for box in own}
        room = dict.fromkeys(passing, float(_WIRE_ROOM)) | {b.name: b.height + 4 for b in own}
        middles = _spread(wanted, room)
        height = max(height, *(middles[name] + room[name] / 2 for name in room))
        drops = (abs(middles[box.name] - ends[w.source][1]) for box in own for w in box.wires)
        bend = left
        if number:  # steep wires need a wider gap to be told apart
            left += min(max(gap, max(drops) / _STEEPEST), _WIDEST_GAP)
        right = left + max(box.width for box in own)
        for name in passing:
            paths.append((f"{_curve(ends[name], bend, left, middles[name])}H{right:.1f}", ""))
        for box in own:
            middle = middles[box.name]
            placed.append(Placed(box, left, middle))
            wires = sorted(box.wires, key=lambda wire: ends[wire.source][1])
            pins = np.linspace(-0.5, 0.5, len(wires) + 2)[1:-1] * box.height + middle
            for wire, pin in zip(wires, pins, strict=True):
                paths.append((_curve(ends[wire.source], bend, left, pin), wire.style))
        ends = {name: (right, middles[name]) for name in passing}
        ends |= {box.name: (left + box.width, middles[box.name]) for box in own}
        left = right
    return Placement(placed, paths, left + _MARGIN, height)


def _spread(wanted: dict[str, float], room: dict[str, float]) -> dict[str, float]:
    """The middles nearest to those wanted, in the same order, that give each its room."""
    names = sorted(wanted, key=wanted.__getitem__)
    heights = np.array([room[name] for name in names])
    packed = np.cumsum(heights) - heights / 2
    slack = isotonic_regression(np.array([wanted[name] for name in names]) - packed).x
    return dict(zip(names, (packed + np.maximum(slack, 0)).tolist(), strict=True))


def _curve(start: tuple[float, float], bend: float, end: float, level: float) -> str:
    """Level as far as `bend`, where its column ends, and then over to `level`."""
    x, y = start
    half = (bend + end) / 2
    curve = " ".join(f"{value:.1f}" for value in (half, y, half, level, end, level))
    return f"M{x:.1f} {y:.1f}H{bend:.1f}C{curve}"
