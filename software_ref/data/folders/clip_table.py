"""Read a table that lists recordings with their labels, as ESC-50, UrbanSound8K and DCASE have."""

import os
import posixpath
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from software_ref.audio.label_tables import (
    EVENT_COLUMNS,
    FILE_COLUMNS,
    TimeColumns,
    implied_header,
    is_raven,
    label_column_of,
    rows_of,
)
from software_ref.data.folders.finder import Finder
from software_ref.data.folders.label_files import LabelFiles
from software_ref.data.folders.listing import MAX_RECORDINGS, suffix_of
from software_ref.data.folders.split_lists import side_named
from software_ref.data.split.stated import sides
from software_ref.data.tables import columns
from software_ref.data.utterance import Entry
from software_ref.errors import InputError, naming
from software_ref.text.delimited import Header, cell_text, checked_name, column_among

_MAIN_TABLES = ("meta", "metadata")


def clip_header(path: Path) -> Header | None:
    """None for any other file, such as a table of spectra that says which file each is from."""

    def wanted(names: list[str]) -> bool:
        return (
            column_among(names, FILE_COLUMNS) is not None
            and (columns.has_labels(names) or is_raven(names) or _has_events(names))
            and len(columns.numbered_columns(names)) < 3
        )

    with naming(path):
        header = Header.find(path, wanted) or implied_header(path)
    return header if header and wanted(header.names) else None


def tables_in(files: LabelFiles) -> list[Header]:
    """A folder's one table of clips, or its train.csv and test.csv."""
    headers = []
    for file in (file for file in files.spare if file.count("/") <= 1):
        if suffix_of(file) == ".txt":
            with suppress(InputError):  # a licence or a read-me, in any encoding
                headers.append(clip_header(files.root / file))
        elif suffix_of(file) in (".csv", ".tsv"):
            headers.append(clip_header(files.root / file))
    unsorted = len(set(map(posixpath.dirname, files.finder.recordings))) == 1
    found = [header for header in headers if header and _gives_labels(header, unsorted)]
    whole = [header for header in found if not side_named(header.path)]
    if len(whole) == 1 and whole[0].path.stem.lower() in _MAIN_TABLES:
        return whole  # the others only split it
    if len(found) > 1 and whole:
        raise InputError(
            f"{found[0].path} and {found[1].path} both list clips; give the one to use as DATA"
        )
    return found


def entries_in_tables(
    headers: list[Header], root: Path, finder: Finder, tier: str | None
) -> list[Entry]:
    """The recordings under `root` that the tables list. `tier` names the column of labels."""
    rows: list[tuple[str, Entry, str | None]] = []
    for header in headers:
        side = side_named(header.path) if len(headers) > 1 else None
        with naming(header.path):
            own = list(_rows(header, root, finder, tier))
            if not own:
                raise InputError("it has a header but no rows; list each file with its label")
        rows += [(where, entry, word or side) for where, entry, word in own]
    entries: dict[Path, Entry] = {}
    with naming(headers[-1].path):
        is_test = sides({side for _, _, side in rows if side})
        for where, entry, side in rows:
            entry = entry._replace(is_test=is_test.get(side or ""))
            known = entries.setdefault(entry.audio, entry)
            if known is not entry and known.rows is not None:
                known.rows.extend(entry.rows or ())
                entry = entry._replace(rows=known.rows, columns=known.columns)
            if known != entry:
                raise InputError(
                    f"{where} lists {entry.name} again, with another label, speaker or split; a "
                    "recording has one of each, unless start and end columns time its labels"
                )
        if len(entries) > MAX_RECORDINGS:
            raise InputError(f"it lists over the limit of {MAX_RECORDINGS:,} recordings")
    return sorted(entries.values(), key=lambda entry: entry.name.lower())


def _has_events(names: list[str]) -> bool:
    return bool(column_among(names, EVENT_COLUMNS) and TimeColumns.among(names))


def _gives_labels(header: Header, unsorted: bool) -> bool:
    """With no header, a second column may be transcripts, so the file's name must tell."""
    if header.line or TimeColumns.among(header.names):
        return not is_raven(header.names)  # of which there may be many, read as label files are
    named = header.path.stem.lower() in (*_MAIN_TABLES, "labels")
    return named or (unsorted and side_named(header.path) is not None)


def _rows(
    header: Header, root: Path, finder: Finder, tier: str | None
) -> Iterator[tuple[str, Entry, str | None]]:
    rows, names = rows_of(header), header.names
    times = TimeColumns.among(names)
    # UrbanSound8K's times say where each clip was cut from, and not where its label lies.
    if times and (times.is_length or header.column(["slicefilename"])):
        times = None
    if tier or not columns.has_labels(names) or is_raven(names):
        label = label_column_of(header, tier, [cells for _, cells in rows])
    else:
        label = columns.label_column(names)
    file = str(header.column(FILE_COLUMNS))
    split = columns.split_column(names, lambda name: {cells[name] for _, cells in rows})
    claimed = {label, file, split, *(times[:2] if times else ())}
    others = [] if is_raven(names) else [name for name in names if name and name not in claimed]
    required = [*columns.filled_columns(names, split), *([] if times else [label])]
    folder = Path(os.path.relpath(header.path.parent, root)).as_posix()

    @cache
    def as_written(cell: str) -> str | None:
        path = header.path.parent / cell
        there = os.path.isfile(path)  # noqa: PTH113 (`is_file` raises on too long a name)
        return Path(os.path.relpath(path, root)).as_posix() if there else None

    for where, cells in rows:
        if blank := [name for name in required if not cells[name]]:
            raise InputError(f"{where} has no {blank[0]!r}; fill it in or remove the row")
        path = cell_text(cells[file])
        if not (as_written(path) or finder.recordings):
            raise InputError(
                f"{where} names {path[:200]!r}, and {root} holds no audio; put the table in the "
                "folder that does, or if its rows are spectra, name the bins x.1, x.2 and so on"
            )
        name = as_written(path) or finder.find(path, folder, where)
        audio = Path(os.path.normpath(root / name))
        described = {name: checked_name(cell_text(cells[name])[:255]) for name in others}
        if times:
            row = times.row(where, cells, label)
            entry = Entry(audio, name, header.path, described, rows=[row] if row else [])
        else:
            entry = Entry(audio, name, checked_name(cell_text(cells[label])), described)
        yield where, entry, cells[split] if split else None
