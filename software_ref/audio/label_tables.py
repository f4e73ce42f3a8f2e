"""Tables of timed labels: plain CSV, Raven's and BirdNET's selection tables, and DCASE's lists."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

from software_ref.audio.label_rows import MAX_LABEL_BYTES, SAMPLES, LabelRow, time_in
from software_ref.audio.recording import AUDIO_SUFFIXES
from software_ref.errors import InputError, option
from software_ref.text.delimited import Header, cell_text, column_among, plain_name

# Each lists plain names, as `column_among` makes them, best first.
FILE_COLUMNS = (
    *("file", "filename", "fname", "path", "filepath", "relativepath", "slicefilename"),
    *("audio", "audiofile", "wav", "clip", "audiofilename", "audiopath", "beginpath", "beginfile"),
)
EVENT_COLUMNS = (
    *("label", "class", "eventlabel", "species", "annotation", "commonname", "speciescode"),
    *("scientificname", "category", "calltype", "event", "scenelabel"),
)
_STARTS = ("start", "starttime", "onset", "begin", "begintime", "onsettime", "eventonset", "tmin")
_ENDS = ("end", "endtime", "offset", "stop", "stoptime", "offsettime", "eventoffset", "tmax")
_LENGTHS = ("duration", "dur", "length")
_PER_SECOND = {
    **dict.fromkeys(("", "s", "sec", "secs", "second", "seconds"), 1),
    **dict.fromkeys(("ms", "msec", "millis", "milliseconds"), 1000),
    **dict.fromkeys(("us", "µs", "microseconds"), 10**6),
    **dict.fromkeys(("min", "minutes"), 1 / 60),
    **dict.fromkeys(("sample", "samples", "samp"), SAMPLES),
}
_TIME = re.compile(
    rf"({'|'.join((*_STARTS, *_ENDS, *_LENGTHS, 'fileoffset'))})(?:in)?({'|'.join(_PER_SECOND)})"
)
# DCASE's files have no header. They are known by their cells: f a file, n a number, t other text.
_HEADERLESS = {
    "nnt": ("start", "end", "label"),
    "fnn[tn]": ("file", "start", "end", "label"),
    "ftnn[tn]": ("file", "scene", "start", "end", "label"),
    "f[tn]t": ("file", "label", "source"),
    "f[tn]$": ("file", "label"),
}


class TimeColumns(NamedTuple):
    """The columns that time a table's labels."""

    start: str
    end: str
    is_length: bool  # whether `end` holds durations
    per_second: tuple[float, float]  # of each
    offset: str | None  # Raven's File Offset; its other times run on from file to file

    @classmethod
    def among(cls, names: Sequence[str]) -> Self | None:
        """None if a header lacks a start, or both an end and a duration."""
        found = [
            (list(_PER_SECOND).index(match[2]), match[1], name, _PER_SECOND[match[2]])
            for name in names
            if (match := _TIME.fullmatch(plain_name(name)))
        ]
        times = {kind: (name, unit) for _, kind, name, unit in sorted(found, reverse=True)}
        start = next((kind for kind in _STARTS if kind in times), None)
        end = next((kind for kind in _ENDS + _LENGTHS if kind in times), None)
        if not (start and end):
            return None
        offset = times["fileoffset"][0] if "fileoffset" in times else None
        units = times[start][1], times[end][1]
        return cls(times[start][0], times[end][0], end in _LENGTHS, units, offset)

    def row(self, where: str, cells: Mapping[str, str], label: str) -> LabelRow | None:
        """None for a row with neither times nor label, as DCASE lists a file with no events."""
        if self.per_second[0] != self.per_second[1]:
            raise InputError(f"{self.start!r} and {self.end!r} are in different units; use one")
        start, end, text = cells[self.start], cells[self.end], cell_text(cells[label])
        if not (start or end or text):
            return None
        if not text:
            raise InputError(f"{where} has no {label}; fill it in or remove the row")
        if self.is_length:
            end = repr(time_in(start) + time_in(end))
        row = LabelRow.parse(where, start, end, text, self.per_second[0])
        if not self.offset:
            return row
        first = LabelRow.parse(where, cells[self.offset], cells[self.offset], text).start
        return row._replace(start=first, end=round(first + row.end - row.start, 9), may_run_on=True)


def is_raven(names: Sequence[str]) -> bool:
    """Whether a header is that of a selection table."""
    return all(column_among(names, [name]) for name in ("selection", "begintime"))


def timed_header(path: Path) -> Header | None:
    """The header of a table with times, or the one that DCASE's order of columns implies."""
    header = Header.find(path, lambda names: bool(TimeColumns.among(names))) or implied_header(path)
    return header if header and TimeColumns.among(header.names) else None


def implied_header(path: Path) -> Header | None:
    """Names for the columns of a list that has no header, by what its fullest row holds."""
    lines = first_lines(path)
    for separator in "\t;,":
        cells = max((line.split(separator) for line in lines), key=len, default=[])
        shape = "".join(map(_kind_of_cell, cells))
        for pattern, names in _HEADERLESS.items():
            if re.match(pattern, shape) and _kind_of_cell(lines[0].split(separator)[0]) == shape[0]:
                more = (f"column {place + 1}" for place in range(len(names), len(cells)))
                return Header(path, 0, separator, [*names, *more], lines)
    return None


def first_lines(path: Path) -> list[str]:
    """A look at a file of unknown kind, in any encoding; nothing if it cannot be read."""
    with suppress(OSError), path.open(encoding="utf-8-sig", errors="ignore") as file:
        lines = file.read(2**14).replace("\0", "").splitlines()[:100]
        return [line for line in lines if line.strip()]
    return []


def table_rows(header: Header, column: str | None) -> Iterator[tuple[str, LabelRow]]:
    """Each row with the file that it names, if any. `column` holds the labels, if it is given."""
    times, file = TimeColumns.among(header.names), header.column(FILE_COLUMNS)
    assert times is not None
    rows = rows_of(header)
    label = label_column_of(header, column, [cells for _, cells in rows])
    for where, cells in rows:
        if row := times.row(where, cells, label):
            yield cell_text(cells[file]) if file else "", row


def label_column_of(header: Header, wanted: str | None, rows: list[dict[str, str]]) -> str:
    """The `wanted` column, or else the likeliest that is filled in."""
    names = [plain_name(wanted.lower())] if wanted else EVENT_COLUMNS
    found = [name for plain in names if (name := header.column([plain]))]
    if not found:
        raise InputError(
            f"it has no column named {wanted or 'label'!r}, among {', '.join(header.names)[:400]}; "
            f"name the one that holds the labels with {option('tier')}"
        )
    return next((name for name in found if any(cells[name] for cells in rows)), found[0])


def rows_of(header: Header) -> list[tuple[str, dict[str, str]]]:
    """A table's rows. Raven's for each view of a selection become one, since each fills its own."""
    rows = list(header.rows(MAX_LABEL_BYTES))
    if not (is_raven(header.names) and (times := TimeColumns.among(header.names))):
        return rows
    selections: dict[tuple[str, ...], tuple[str, dict[str, str]]] = {}
    file, label = header.column(FILE_COLUMNS), header.column(EVENT_COLUMNS)
    for where, cells in rows:
        key = cells.get("selection", where), cells[times.start], cells[times.end]
        first = selections.setdefault(key, (where, cells))[1]
        if any(len({first[name], cells[name], ""}) > 2 for name in (file, label) if name):
            selections[*key, where] = where, cells  # another selection, in joined tables
        else:
            first.update({name: cell for name, cell in cells.items() if not first[name]})
    if file and not times.offset and len({cells[file] for _, cells in selections.values()}) > 1:
        raise InputError(
            "it covers several files, and Raven's times run on from one to the next; add the "
            "measurement File Offset in Raven, and save the table again"
        )
    return list(selections.values())


def _kind_of_cell(cell: str) -> str:
    text = cell.strip(' "').lower()
    return "f" if text.endswith(AUDIO_SUFFIXES) else "t" if math.isnan(time_in(text)) else "n"
