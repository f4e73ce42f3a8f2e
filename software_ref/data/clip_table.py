"""Read a table that lists recordings with their labels, as ESC-50 and UrbanSound8K have."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from software_ref.audio.label_reading import END_COLUMNS, MAX_LABEL_BYTES, START_COLUMNS, LabelRow
from software_ref.data import columns
from software_ref.data.folder_layout import MAX_RECORDINGS, Listing, audio_stem, list_folder
from software_ref.data.split.stated import is_split_word, sides
from software_ref.data.utterance import Entry
from software_ref.errors import InputError, naming
from software_ref.text.delimited import Header, cell_text, checked_name, column_among

_BESIDE_THE_AUDIO = ("meta", "metadata", "labels", "annotations")


def clip_header(path: Path) -> Header | None:
    """None for any other file, such as a table of spectra that says which file each is from."""

    def wanted(names: list[str]) -> bool:
        return (
            column_among(names, columns.FILE_COLUMNS) is not None
            and columns.has_labels(names)
            and len(columns.numbered_columns(names)) < 3
        )

    with naming(path):
        return Header.find(path, wanted)


def tables_in(listing: Listing) -> list[Header]:
    """A folder's one table of clips, or its train.csv and test.csv."""
    headers = []
    for path in listing.tables:
        if path.suffix.lower() == ".txt":
            with suppress(InputError):  # a licence or a read-me, in any encoding
                headers.append(clip_header(path))
        else:
            headers.append(clip_header(path))
    found = [header for header in headers if header]
    if len(found) > 1 and not all(map(_side_of, found)):
        raise InputError(
            f"{found[0].path} and {found[1].path} both list clips; give the one to use as DATA"
        )
    return found


def entries_in_tables(headers: list[Header], listing: Listing | None = None) -> list[Entry]:
    folder = headers[0].path.parent
    above = folder.resolve().name.lower() in _BESIDE_THE_AUDIO
    finder = _Finder(Path(os.path.normpath(folder / "..")) if above else folder, listing)
    rows: list[tuple[str, Entry, str | None]] = []
    for header in headers:
        with naming(header.path):
            rows += _rows(header, finder, _side_of(header) if len(headers) > 1 else None)
    entries: dict[Path, Entry] = {}
    with naming(headers[-1].path):
        is_test = sides({side for _, _, side in rows if side})
        for where, entry, side in rows:
            entry = entry._replace(is_test=is_test.get(side or ""))
            known = entries.setdefault(entry.audio, entry)
            if known is not entry and isinstance(known.labels, list):
                known.labels.extend(entry.labels if isinstance(entry.labels, list) else ())
                entry = entry._replace(labels=known.labels, columns=known.columns)
            if known != entry:
                raise InputError(
                    f"{where} lists {entry.name} again, with another label, speaker or split; a "
                    "recording has one of each, unless start and end columns time its labels"
                )
    return sorted(entries.values(), key=lambda entry: entry.name.lower())


def _side_of(header: Header) -> str | None:
    word = header.path.stem.lower()
    return word if is_split_word(word) else None


def _rows(
    header: Header, finder: "_Finder", side: str | None
) -> list[tuple[str, Entry, str | None]]:
    label = columns.label_column(header.names)
    start, end = header.column(START_COLUMNS), header.column(END_COLUMNS)
    # UrbanSound8K's times say where each clip was cut from, and not where its label lies.
    timed = start and end and not header.column(["slicefilename"])
    claimed = {
        label,
        start,
        end,
        *map(header.column, (columns.FILE_COLUMNS, columns.SPLIT_COLUMNS)),
    }
    others = [name for name in header.names if name and name not in claimed]
    rows = []
    for where, cells in header.rows(MAX_LABEL_BYTES):

        def cell(names: Sequence[str], where: str = where, row: dict[str, str] = cells) -> str:
            name = header.column(names)
            if name and not row[name]:
                raise InputError(f"{where} has no {name!r}; fill it in or remove the row")
            return cell_text(row[name]) if name else ""

        audio, name = finder.find(cell(columns.FILE_COLUMNS), header.path.parent, where)
        text = checked_name(cell(columns.LABEL_COLUMNS + columns.OTHER_LABEL_COLUMNS))
        place = f"{where} of {header.path.name}"
        labels = [LabelRow(place, cell(START_COLUMNS), cell(END_COLUMNS), text)] if timed else text
        entry = Entry(audio, name, labels, {name: cell_text(cells[name]) for name in others})
        rows.append((where, entry, cell(columns.SPLIT_COLUMNS) or side))
        if len(finder.found) > MAX_RECORDINGS:
            raise InputError(f"it lists over the limit of {MAX_RECORDINGS:,} recordings")
    if not rows:
        raise InputError(f"it has a header but no rows; list each file with its {label!r}")
    return rows


class _Finder:
    """Finds a file by its path from the table, or else by the end of its path under `root`."""

    def __init__(self, root: Path, listing: Listing | None) -> None:
        self.root, self.listing = listing.root if listing else root, listing
        self.found: dict[tuple[str, Path], tuple[Path, str]] = {}

    def find(self, cell: str, folder: Path, where: str) -> tuple[Path, str]:
        """The file, and its name within the data."""
        if (cell, folder) not in self.found:
            path = folder / cell
            if not os.path.isfile(path):  # noqa: PTH113 (`is_file` raises on too long a name)
                path = self.root / self._by_ending(cell, where)
            name = Path(os.path.relpath(path, self.root)).as_posix()
            self.found[cell, folder] = Path(os.path.normpath(path)), name
        return self.found[cell, folder]

    def _by_ending(self, cell: str, where: str) -> str:
        parts = _key(cell.replace("\\", "/")).split("/")
        endings = ("/".join(parts[start:]) for start in range(len(parts)))
        names = next(filter(None, map(self._endings.get, endings)), [])
        if not names:
            raise InputError(
                f"{where} names {cell[:200]!r}, and there is no such recording in {self.root}; "
                "remove the row, or put the table in the folder that holds the audio"
            )
        if len(names) > 1:
            raise InputError(f"{where} could mean {names[0]} or {names[1]}; give its folder too")
        return names[0]

    @cached_property
    def _endings(self) -> dict[str, list[str]]:
        endings = defaultdict(list)
        for name in (self.listing or list_folder(self.root)).recordings:
            parts = _key(name).split("/")
            for start in range(len(parts)):
                endings["/".join(parts[start:])].append(name)
        return endings


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", audio_stem(name)).casefold()
