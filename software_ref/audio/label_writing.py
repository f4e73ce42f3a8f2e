"""Write timed labels as CSV, as an Audacity label track, or as a Praat TextGrid."""

import hashlib
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from textwrap import indent
from typing import Literal, TypeAlias

from software_ref.audio.label_textgrid import PREDICTION_MARK, unspaced
from software_ref.audio.segments import Segment
from software_ref.text.delimited import csv_cell, quoted

LabelFormat: TypeAlias = Literal["csv", "audacity", "textgrid"]
SUFFIXES: dict[LabelFormat, str] = {"csv": ".csv", "audacity": ".txt", "textgrid": ".TextGrid"}
_INTERVALS = "IntervalTier", "intervals", "xmin = {start:.6f}\nxmax = {end:.6f}\ntext = {label}\n"
_POINTS = "TextTier", "points", "number = {start:.6f}\nmark = {label}\n"


def format_of(path: Path) -> LabelFormat:
    """The format that a file's suffix stands for; CSV if it stands for none."""
    named = (name for name, suffix in SUFFIXES.items() if suffix.lower() == path.suffix.lower())
    return next(named, "csv")


def label_lines(
    segments: Iterable[Segment], form: LabelFormat, points_within: float | None = None
) -> Iterator[str]:
    """The text of a model's answers, which must follow one another from time 0 with no gaps.

    With `points_within`, they are instead points in a recording of so many seconds.
    """
    if form == "textgrid":
        return _textgrid(segments, points_within)
    return {"csv": _csv, "audacity": _audacity}[form](segments)


def _csv(segments: Iterable[Segment]) -> Iterator[str]:
    yield "start,end,label\n"
    for start, end, label in segments:
        yield f"{start:.6f},{end:.6f},{csv_cell(label)}\n"


def _audacity(segments: Iterable[Segment]) -> Iterator[str]:
    for start, end, label in segments:
        yield f"{start:.6f}\t{end:.6f}\t{' '.join(label.split())}\n"


def _textgrid(segments: Iterable[Segment], points_within: float | None) -> Iterator[str]:
    tier, unit, template = _INTERVALS if points_within is None else _POINTS
    # The heading counts the intervals, so they wait on disk until the last is known.
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as intervals:
        count, end, digest = 0, 0.0, hashlib.sha256()
        for count, (start, end, label) in enumerate(segments, 1):
            cells = indent(template, " " * 12).format(start=start, end=end, label=quoted(label))
            interval = f"        {unit} [{count}]:\n{cells}"
            intervals.write(interval)
            digest.update(unspaced(interval))
        end = max(end, points_within or 0)
        # Other programs' readers count lines, and skip this one whatever it holds.
        items = f"item []: {PREDICTION_MARK}{digest.hexdigest()}"
        yield (
            'File type = "ooTextFile"\nObject class = "TextGrid"\n\n'
            f"xmin = 0\nxmax = {end:.6f}\ntiers? <exists>\nsize = 1\n{items}\n"
            f'    item [1]:\n        class = "{tier}"\n        name = "labels"\n'
            f"        xmin = 0\n        xmax = {end:.6f}\n        {unit}: size = {count}\n"
        )
        intervals.seek(0)
        yield from iter(partial(intervals.read, 2**16), "")
