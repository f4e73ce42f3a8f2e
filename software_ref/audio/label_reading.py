"""Read timed labels: TIMIT's .phn, Praat's TextGrid, Audacity's .txt, and CSV."""

import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from software_ref.audio.recording import Recording
from software_ref.audio.segments import Segment
from software_ref.errors import InputError, naming
from software_ref.text.delimited import (
    Header,
    cell_text,
    check_size,
    checked_name,
    column_among,
    reading,
)

# Best first: TIMIT's .txt is a sentence.
LABEL_SUFFIXES = (".phn", ".textgrid", ".csv", ".tsv", ".txt")
MAX_LABEL_BYTES = 256 * 2**20
START_COLUMNS = ("start", "starttime", "onset", "begin", "begintime")
END_COLUMNS = ("end", "endtime", "offset", "stop")
_COLUMNS = (START_COLUMNS, END_COLUMNS, ("label", "class", "eventlabel", "species", "annotation"))
_ROUNDING_SECONDS = 0.005  # of times written with two decimals
_PHONE_TIERS = ("phones", "phone", "phonemes", "phoneme", "labels")
# Both of Praat's text forms are the same strings and numbers, with or without names around them.
_PRAAT_TOKEN = re.compile(r'"(?:[^"]|"")*"|(?<!\S)[-+]?\d[\d.]*(?:[eE][-+]?\d+)?(?!\S)')


class LabelRow(NamedTuple):
    where: str
    start: str
    end: str
    label: str


def read_labels(path: Path, recording: Recording) -> list[Segment]:
    """The segments that have a name, by time. TIMIT's files count samples of the recording."""
    with naming(path):
        check_size(path, MAX_LABEL_BYTES)
        suffix = path.suffix.lower()
        if suffix in (".phn", ".wrd"):
            return segments_of(_plain_rows(_read_text(path)), recording, recording.rate)
        if suffix == ".textgrid":
            return segments_of(_praat_rows(_read_text(path)), recording)
        return segments_of(_table_rows(path, suffix == ".txt"), recording)


def segments_of(
    rows: Iterable[LabelRow], recording: Recording, per_second: int = 1
) -> list[Segment]:
    """A row that is given twice counts once."""
    segments = {_segment(row, per_second, recording) for row in rows}
    return sorted(segment for segment in segments if segment.label)


def _read_text(path: Path) -> str:
    with reading():
        content = path.read_bytes()
        # Praat saves UTF-16 as soon as a label leaves ASCII, as the phonetic alphabet does.
        utf16 = content[:2] in (b"\xfe\xff", b"\xff\xfe")
        return content.decode("utf-16" if utf16 else "utf-8-sig").replace("\0", "")


def _segment(row: LabelRow, per_second: int, recording: Recording) -> Segment:
    where, *times, label = row
    try:
        start, end = (float(time.replace(",", ".")) / per_second for time in times)
    except ValueError:
        start = end = math.nan
    if not 0 <= start <= end:
        raise InputError(
            f"{where} runs from {times[0]!r} to {times[1]!r}; give a start, an end that is not "
            "before it, and a label"
        )
    if label.strip() and end > recording.seconds + _ROUNDING_SECONDS:
        raise InputError(
            f"the labels run past the audio: {where} ends at {end:.3f} s, and "
            f"{recording.path.name} lasts {recording.seconds:.3f} s; check that the two belong "
            "together, and that times are samples in .phn files and seconds in others"
        )
    return Segment(start, end, checked_name(label))


def _plain_rows(text: str) -> Iterator[LabelRow]:
    for number, line in enumerate(text.splitlines(), 1):
        cells = line.split(maxsplit=2)
        if not cells or cells[0] == "\\":  # under a label, Audacity may give its frequencies
            continue
        if len(cells) == 1:
            raise InputError(f"line {number} is {line[:40]!r}; give a start, an end and a label")
        yield LabelRow(f"line {number}", cells[0], cells[1], "".join(cells[2:]))


def _table_rows(path: Path, may_be_audacity: bool) -> Iterator[LabelRow]:
    text = _read_text(path) if may_be_audacity else ""
    if may_be_audacity and not any(name in text[:10_000].lower() for name in START_COLUMNS):
        header = None
    else:
        header = Header.find(path, lambda names: all(column_among(names, c) for c in _COLUMNS))
    if header is None:
        if not may_be_audacity:
            raise InputError("found no header row with the columns start, end and label; add one")
        yield from _plain_rows(text)
        return
    names = [header.column(column) or "" for column in _COLUMNS]
    for where, cells in header.rows(MAX_LABEL_BYTES):
        start, end, label = (cells[name] for name in names)
        if not (start or end or label):
            continue
        if not label:
            raise InputError(f"{where} has no label; fill it in or remove the row")
        yield LabelRow(where, start, end, cell_text(label))


def _praat_rows(text: str) -> list[LabelRow]:
    tokens = (
        token[1:-1].replace('""', '"') if token[0] == '"' else token
        for token in _PRAAT_TOKEN.findall(text)
    )

    def take(count: int) -> list[str]:
        return [next(tokens) for _ in range(count)]

    tiers: list[tuple[str, list[LabelRow]]] = []
    try:
        _, kind, _, _, count = take(5)
        if kind != "TextGrid":
            raise ValueError(kind)
        for _ in range(int(count)):
            kind, name, _, _, count = take(5)
            items = [take(3 if kind == "IntervalTier" else 2) for _ in range(int(count))]
            if kind == "IntervalTier":
                rows = [LabelRow(f"interval {n}", *item) for n, item in enumerate(items, 1)]
                tiers.append((name, rows))
    except (StopIteration, ValueError) as error:
        raise InputError(
            "it is cut short or is not a TextGrid; save it from Praat as a text file"
        ) from error
    chosen = [rows for name, rows in tiers if len(tiers) == 1 or name.lower() in _PHONE_TIERS]
    if len(chosen) != 1:
        raise InputError(
            f"it has {len(tiers)} interval tiers ({', '.join(name for name, _ in tiers)}); "
            "name the one to use, and no other, `phones` or `labels`"
        )
    return chosen[0]
