"""Write timed labels as CSV, as an Audacity label track, or as a Praat TextGrid."""

import hashlib
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Literal, TypeAlias

from software_ref.audio.label_textgrid import PREDICTION_MARK, unspaced
from software_ref.audio.segments import Segment
from software_ref.text.delimited import csv_cell, quoted

LabelFormat: TypeAlias = Literal["csv", "audacity", "textgrid"]
SUFFIXES: dict[LabelFormat, str] = {"csv": ".csv", "audacity": ".txt", "textgrid": ".TextGrid"}


def format_of(path: Path) -> LabelFormat:
    """The format that a file's suffix stands for; CSV if it stands for none."""
    named = (name for name, suffix in SUFFIXES.items() if suffix.lower() == path.suffix.lower())
    return next(named, "csv")


def label_lines(segments: Iterable[Segment], form: LabelFormat) -> Iterator[str]:
    """The text of a model's answers, which must follow one another from time 0 with no gaps."""
    return {"csv": _csv, "audacity": _audacity, "textgrid": _textgrid}[form](segments)


def _csv(segments: Iterable[Segment]) -> Iterator[str]:
    yield "start,end,label\n"
    for start, end, label in segments:
        yield f"{start:.6f},{end:.6f},{csv_cell(label)}\n"


def _audacity(segments: Iterable[Segment]) -> Iterator[str]:
    for start, end, label in segments:
        yield f"{start:.6f}\t{end:.6f}\t{' '.join(label.split())}\n"


def _textgrid(segments: Iterable[Segment]) -> Iterator[str]:
    # The heading counts the intervals, so they wait on disk until the last is known.
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as intervals:
        count, end, digest = 0, 0.0, hashlib.sha256()
        for count, (start, end, label) in enumerate(segments, 1):
            interval = (
                f"        intervals [{count}]:\n"
                f"            xmin = {start:.6f}\n"
                f"            xmax = {end:.6f}\n"
                f"            text = {quoted(label)}\n"
            )
            intervals.write(interval)
            digest.update(unspaced(interval))
        # Other programs' readers count lines, and skip this one whatever it holds.
        items = f"item []: {PREDICTION_MARK}{digest.hexdigest()}"
        yield (
            'File type = "ooTextFile"\nObject class = "TextGrid"\n\n'
            f"xmin = 0\nxmax = {end:.6f}\ntiers? <exists>\nsize = 1\n{items}\n"
            '    item [1]:\n        class = "IntervalTier"\n        name = "labels"\n'
            f"        xmin = 0\n        xmax = {end:.6f}\n        intervals: size = {count}\n"
        )
        intervals.seek(0)
        yield from iter(partial(intervals.read, 2**16), "")
