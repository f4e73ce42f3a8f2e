"""Read a recording's timed labels: TIMIT's .phn, a TextGrid, an Audacity track, or a table."""

import math
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path, PureWindowsPath

from software_ref.audio.label_rows import MAX_LABEL_BYTES, SAMPLES, LabelRow, segments_of, time_in
from software_ref.audio.label_tables import (
    TimeColumns,
    first_lines,
    implied_header,
    table_rows,
    timed_header,
)
from software_ref.audio.label_textgrid import is_marked_prediction, textgrid_rows
from software_ref.audio.recording import Recording
from software_ref.audio.segments import Segment
from software_ref.errors import InputError, naming, option
from software_ref.outputs import written_by_hwsim
from software_ref.text.delimited import Header, admit_input, reading

LABEL_SUFFIXES = (".phn", ".textgrid", ".csv", ".tsv", ".txt", ".ann", ".lab")
_OTHER_TOOLS = (".wrd", ".eaf", ".svl", ".rttm", ".jams", ".ctm", ".stm", ".trs")  # of timed labels


def read_labels(path: Path, recording: Recording, tier: str | None = None) -> list[Segment]:
    """The labels that a file gives a recording, by time, with any overlaps that they have.

    `tier` names a TextGrid's tier or a table's column. TIMIT's files count samples.
    """
    with naming(path):
        admit_input(path, MAX_LABEL_BYTES)
        suffix = path.suffix.lower()
        if suffix == ".textgrid":
            return segments_of(textgrid_rows(_content(path), tier), recording)
        if header := label_header(path):
            return segments_of(_own_rows(header, recording, tier), recording)
        if suffix in (".csv", ".tsv"):
            raise InputError(
                "found no header row with the columns start, end and label; add one, with any unit "
                "other than seconds as in start_ms or start_sample"
            )
        if tier is not None:
            raise InputError(f"it has no tiers or named columns; leave out {option('tier')}")
        per_second = SAMPLES if suffix in (".phn", ".wrd") else 1
        return segments_of(_plain_rows(_content(path), per_second), recording)


def label_header(path: Path) -> Header | None:
    """The header of a label file that is a table."""
    suffix = path.suffix.lower()
    if suffix in (".phn", ".wrd", ".textgrid") or (
        suffix not in (".csv", ".tsv") and _starts_with_times(first_lines(path))
    ):
        return None
    return timed_header(path) if suffix in (".csv", ".tsv") or looks_timed(path) else None


def looks_timed(path: Path) -> bool:
    """Whether a file seems to hold timed labels, be it in a form that hwsim reads or not."""
    suffix = path.suffix.lower()
    if suffix in (".phn", ".textgrid", *_OTHER_TOOLS):
        return True
    lines = first_lines(path) if suffix in LABEL_SUFFIXES else []
    if _starts_with_times(lines):  # and not rows of other numbers
        rows = [line.split() for line in lines[:-1] or lines if line[0] != "\\"]
        named = (len(row) == 3 or math.isnan(time_in(row[2])) for row in rows if len(row) > 2)
        return any(named) and all(time_in(row[0]) <= time_in(row[:2][-1]) for row in rows)
    if lines and (header := implied_header(path)):
        return bool(TimeColumns.among(header.names))
    for separator in (r"[\t,;|]", r"\s+"):
        rows = [re.split(separator, line.lower().replace('"', "").strip(" ")) for line in lines]
        for names, below in pairwise([*rows, []]):
            if times := TimeColumns.among(names):  # of which the start may be a date, or prose
                start = dict(zip(names, below, strict=False)).get(times.start, "?")
                if not (below and start and math.isnan(time_in(start))):
                    return True
    return False


def is_prediction(path: Path) -> bool:
    """Whether hwsim wrote a file, or the TextGrid that it is a copy of, and nobody changed it."""
    if written_by_hwsim(path):
        return True
    if path.suffix.lower() != ".textgrid" or "hwsim" not in "".join(first_lines(path)):
        return False
    with naming(path):
        return is_marked_prediction(_content(path))


def _content(path: Path) -> bytes:
    with reading():
        return path.read_bytes()


def _starts_with_times(lines: list[str]) -> bool:
    cells = lines[0].split()[:2] if lines else []
    return len(cells) == 2 and not any(math.isnan(time_in(cell)) for cell in cells)


def _own_rows(header: Header, recording: Recording, tier: str | None) -> list[LabelRow]:
    """Of a table that covers several files, the rows of this one."""
    rows = list(table_rows(header, tier))
    if len({file for file, _ in rows}) > 1:
        stem = recording.path.stem.casefold()
        rows = [(file, row) for file, row in rows if PureWindowsPath(file).stem.casefold() == stem]
    return [row for _, row in rows]


def _plain_rows(content: bytes, per_second: float) -> Iterator[LabelRow]:
    with reading():
        text = content.decode(
            "utf-16" if content[:2] in (b"\xfe\xff", b"\xff\xfe") else "utf-8-sig"
        )
    for number, line in enumerate(text.replace("\0", "").splitlines(), 1):
        cells = line.split(maxsplit=2)
        if not cells or cells[0] == "\\":  # under a label, Audacity may give its frequencies
            continue
        if len(cells) == 1 or (
            len(cells) == 2 and math.isnan(time_in(cells[0]) + time_in(cells[1]))
        ):
            raise InputError(f"line {number} is {line[:40]!r}; give a start, an end and a label")
        label = "".join(cells[2:]).partition("\t")[0]  # BirdNET and DCASE add further cells
        yield LabelRow.parse(f"line {number}", cells[0], cells[1], label, per_second)
