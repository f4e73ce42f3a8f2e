"""A timed label as a file states it, and its check against the recording."""

import math
from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple, Self

from software_ref.audio.recording import Recording
from software_ref.audio.segments import ROUNDING_SECONDS, Segment
from software_ref.errors import InputError
from software_ref.text.delimited import checked_name

MAX_LABEL_BYTES = 256 * 2**20
SAMPLES = 0  # stands for the recording's rate, which is not known until it is opened


class LabelRow(NamedTuple):
    """A label from `start` to `end`, of which `per_second` make a second."""

    where: str  # in its file, for messages
    start: float
    end: float
    label: str
    per_second: float = 1
    may_run_on: bool = False  # into the next file of a sequence

    @classmethod
    def parse(cls, where: str, start: str, end: str, label: str, per_second: float = 1) -> Self:
        """From the text of its cells."""
        row = cls(where, time_in(start), time_in(end), checked_name(label), per_second)
        if row.label and not 0 <= row.start <= row.end < math.inf:
            raise InputError(
                f"{where} runs from {start[:40]!r} to {end[:40]!r}; give a start, an end that is "
                "not before it, and a label"
            )
        return row


def time_in(cell: str) -> float:
    """The number in `1.5`, `1,5` or `0:01.5`; NaN if there is none."""
    try:
        parts = map(float, cell.replace(",", ".").split(":", 2))
        return reduce(lambda total, part: 60 * total + part, parts)
    except ValueError:
        return math.nan


def segments_of(rows: Iterable[LabelRow], recording: Recording) -> list[Segment]:
    """The rows that have a label, by time. One that is given twice counts once."""
    return sorted({_segment(row, recording) for row in rows if row.label})


def _segment(row: LabelRow, recording: Recording) -> Segment:
    start, end = (time / (row.per_second or recording.rate) for time in (row.start, row.end))
    if row.may_run_on and start < recording.seconds:
        end = min(end, recording.seconds)
    if end > recording.seconds + ROUNDING_SECONDS:
        raise InputError(
            f"the labels run past the audio: {row.where} ends at {end:.3f} s, and "
            f"{recording.path.name} lasts {recording.seconds:.3f} s; check that the two belong "
            "together, and that times are samples in .phn files, and elsewhere seconds unless a "
            "header says otherwise, as start_ms and start_sample do"
        )
    return Segment(start, end, row.label)
