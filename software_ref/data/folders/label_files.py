"""Pair recordings with the files that hold their timed labels."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from software_ref.audio.label_reading import (
    LABEL_SUFFIXES,
    is_prediction,
    label_header,
    looks_timed,
)
from software_ref.audio.label_rows import LabelRow
from software_ref.audio.label_tables import FILE_COLUMNS, first_lines, is_raven, table_rows
from software_ref.data.folders.finder import Finder
from software_ref.data.folders.listing import name_key, suffix_of
from software_ref.data.utterance import Entry
from software_ref.errors import InputError, naming

# As in NAME.Table.1.selections.txt and NAME.BirdNET.selection.table.txt.
_TOOL_NAME = re.compile(r"\.(selections?|birdnet)\.", re.IGNORECASE)
_TIMIT_SENTENCE = re.compile(r"\d+ \d{4,} \D")


class LabelFiles:
    """Sorts a folder's `files`, by their paths under `root`, into labels and the rest.

    `paired` holds the label files that bear each recording's name, and `spare` the other files.
    hwsim's own answers are in neither, but in `predictions`.
    """

    def __init__(self, root: Path, files: Iterable[str], finder: Finder) -> None:
        self.root, self.finder = root, finder
        self.paired: dict[str, list[str]] = defaultdict(list)
        self.spare: list[str] = []
        self.predictions: list[str] = []
        self.covered: set[str] = set()  # folders whose recordings share a table
        for file in files:
            if suffix_of(file) in LABEL_SUFFIXES and is_prediction(root / file):
                self.predictions.append(file)
            elif owner := self._owner(file, beside=True):
                self.paired[owner].append(file)
            else:
                self.spare.append(file)

    def entries(self, tier: str | None, partial: bool = False) -> dict[str, Entry]:
        """The recordings that have timed labels. Files that turn out to hold some leave `spare`.

        With `partial`, a table may also name recordings that are not here.
        """
        paired = {name: self._likeliest(files, tier) for name, files in self.paired.items()}
        owned: list[tuple[str | None, str]] = [(n, file) for n in paired for file in paired[n]]
        spare, self.spare = self.spare, []
        for file in spare:  # labels may have a folder of their own
            owner = self._owner(file, beside=False)
            if (owner and owner not in paired) or (not owner and self._is_shared(file)):
                owned.append((owner, file))
            else:
                self.spare.append(file)
        found = defaultdict(list)
        for owner, file in owned:
            with naming(self.root / file):
                for name, rows in self._rows_by_recording(file, owner, tier, partial).items():
                    found[name].append(Entry(self.root / name, name, self.root / file, rows=rows))
        return {name: own[0]._replace(rivals=tuple(own[1:])) for name, own in found.items()}

    def _owner(self, file: str, beside: bool) -> str | None:
        """The recording that a label file is named after: beside it, or else anywhere."""
        stem, suffix = file.rpartition(".")[0], suffix_of(file)
        if suffix not in LABEL_SUFFIXES:
            return None
        while True:
            names, _ = self.finder.matches(stem)
            if beside:
                names = [name for name in names if name_key(name) == name_key(stem)]
            if names or not _TOOL_NAME.search(file) or "." not in posixpath.basename(stem):
                break
            stem = stem.rpartition(".")[0]
        if not names or not (
            (beside and suffix not in (".ann", ".lab")) or looks_timed(self.root / file)
        ):
            return None
        if len(names) > 1 and beside:
            names = [name for name in names if name.rpartition(".")[0] == stem] or names
            if len(names) > 1:
                raise InputError(
                    f"{self.root / file} could label {names[0]} or {names[1]}, whose sound "
                    "differs; rename the one that it does not belong to"
                )
        return names[0] if len(names) == 1 else None

    def _likeliest(self, files: list[str], tier: str | None) -> list[str]:
        """A recording's label files, without transcripts and the like if it has a better one."""
        files = sorted(files, key=lambda file: LABEL_SUFFIXES.index(suffix_of(file)))
        if len(files) == 1:
            return files
        if tier and (grids := [file for file in files if suffix_of(file) == ".textgrid"]):
            return grids

        def is_timed(file: str) -> bool:
            lines = first_lines(self.root / file) if suffix_of(file) == ".txt" else []
            return not (lines and _TIMIT_SENTENCE.match(lines[0])) and looks_timed(self.root / file)

        return list(filter(is_timed, files)) or files[:1]

    def _is_shared(self, file: str) -> bool:
        """Whether it is a selection table that says which recording each row is from."""
        if suffix_of(file) not in LABEL_SUFFIXES or not looks_timed(self.root / file):
            return False
        with naming(self.root / file):
            header = label_header(self.root / file)
        return bool(header and is_raven(header.names) and header.column(FILE_COLUMNS))

    def _rows_by_recording(
        self, file: str, owner: str | None, tier: str | None, partial: bool
    ) -> dict[str, list[LabelRow] | None]:
        """Raven names a table of many files after the first, so the rows decide."""
        header = label_header(self.root / file)
        by_path = defaultdict(list)
        for path, row in table_rows(header, tier) if header and header.column(FILE_COLUMNS) else ():
            by_path[path].append(row)
        folder = posixpath.dirname(file)
        if owner and len(by_path) < 2:
            named = self.finder.matches(next(iter(by_path), ""), folder)[0]
            if not named or owner in named:  # it may have been renamed since
                return {owner: None}
        by_name: dict[str, list[LabelRow] | None] = {}
        for path, rows in by_path.items():
            if partial and not self.finder.matches(path, folder)[0]:
                continue
            name = self.finder.find(path, folder, rows[0].where)
            if (first := by_name.setdefault(name, rows)) and first is not rows:
                raise InputError(
                    f"{first[0].where} and {rows[0].where} give two paths that could both mean "
                    f"{name}; give the folder that holds all its recordings as DATA"
                )
        self.covered |= set(map(posixpath.dirname, by_name))
        return by_name
