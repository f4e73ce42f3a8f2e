"""Delimited text as people and spreadsheets save it: where its header is, and what its cells say.

Tables of spectra, of clips and of timed labels are all found and named through this module.
"""

import csv
import io
import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Self

from software_ref.errors import InputError
from software_ref.outputs import protect_input

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".data", ".dat")
MAX_NAME_LENGTH = 255
_SEPARATORS = ",;\t| "
_MAX_TITLE_LINES = 100
_HEAD_CHARACTERS = 2**18  # holds a header of the most bins, and the row after it
_FORMULA = re.compile(r"'*\s*[-=+@]")


@dataclass(frozen=True)
class Header:
    """Where a table's header is, and what it says."""

    path: Path
    line: int  # 1-based; 0 if the names are implied
    separator: str
    names: list[str]  # in lower case
    below: list[str]  # the first few lines under it that hold anything

    @classmethod
    def find(cls, path: Path, wanted: Callable[[list[str]], bool]) -> Self | None:
        """The first line whose names are `wanted`, unless it is a title that only mentions them."""
        with reading(), path.open(encoding="utf-8-sig") as file:
            head = io.StringIO(file.read(_HEAD_CHARACTERS))
            lines = list(itertools.islice(head, _MAX_TITLE_LINES))
            first = None
            for separator in (mark for mark in _SEPARATORS if any(mark in line for line in lines)):
                for number, line in enumerate(lines, 1):
                    names = _names(line, separator)
                    if not wanted(names):
                        continue
                    below = [row for row in lines[number:] if row.strip(separator + " \n")]
                    header = cls(path, number, separator, names, below)
                    after = _names(below[0], separator) if below else names
                    if len(after) == len(names) or (len(after) > len(names) and not wanted(after)):
                        return header
                    first = first or header
        return first

    def column(self, names: Sequence[str]) -> str | None:
        """The header's own name for the first of `names` that it has."""
        return column_among(self.names, names)

    def check_names(self) -> None:
        """Refuse two columns of one name."""
        if repeated := [name for name, count in Counter(self.names).items() if name and count > 1]:
            raise InputError(f"two columns are named {repeated[0]!r}; rename or remove one")

    def rows(self, max_bytes: int) -> Iterator[tuple[str, dict[str, str]]]:
        """Where each row that holds anything stands, and its cells by column."""
        self.check_names()
        admit_input(self.path, max_bytes)
        with reading(), self.path.open(encoding="utf-8-sig", newline="") as file:
            lines = itertools.islice(file, self.line, None)
            reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
            for row in reader:
                cells, where = [cell.strip() for cell in row], f"line {self.line + reader.line_num}"
                if any(cells[len(self.names) :]):
                    raise InputError(
                        f"{where} has more cells than the header; name every column, and quote "
                        f"cells that hold {self.separator!r}"
                    )
                if any(cells):
                    yield where, dict(itertools.zip_longest(self.names, cells, fillvalue=""))


def column_among(header: Sequence[str], names: Sequence[str]) -> str | None:
    """`File name`, `file_name` and `filename` are one name, as are `Start (s)` and `start`."""
    plain = {plain_name(name): name for name in reversed(header)}
    return next((plain[name] for name in names if name in plain), None)


@lru_cache(2**14)
def plain_name(name: str) -> str:
    """A lower-case name without its spaces, brackets and stops, or a unit of seconds."""
    return re.sub(r"\((s|sec|seconds)\)|[\s_./()\[\]-]", "", name)


def _names(line: str, separator: str) -> list[str]:
    cells = line.split(None if separator == " " else separator)
    if '"' in line:  # else spare the reader a long line that this separator does not cut
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip().lower() for cell in cells]


@contextmanager
def reading() -> Iterator[None]:
    """Turn a failure to read a text file into an InputError."""
    try:
        yield
    except OSError as error:
        raise InputError(f"it cannot be read ({error.strerror})") from error
    except UnicodeDecodeError as error:
        raise InputError("it is not UTF-8 text; save it as UTF-8, or as CSV (UTF-8)") from error
    except csv.Error as error:
        raise InputError(f"it is not a table ({error}); look for an unclosed quote") from error


def admit_input(path: Path, max_bytes: int) -> None:
    """Refuse a file that is too large to read, and keep the running command from replacing it."""
    protect_input(path)
    with reading():
        if path.stat().st_size > max_bytes:
            raise InputError(f"it is over the limit of {max_bytes / 2**20:,.0f} MB; split it")


def checked_name(text: str) -> str:
    """A class or a speaker. macOS spells accents apart from their letters, and others do not."""
    name = unicodedata.normalize("NFC", text.strip().replace("\N{NO-BREAK SPACE}", " "))
    if len(name) > MAX_NAME_LENGTH or re.search("[\0\ud800-\udfff]", name):
        raise InputError(
            f"the name {name[:40]!r} is not UTF-8 text of at most {MAX_NAME_LENGTH} characters; "
            "rename it, or look for an unclosed quote"
        )
    return name


def cell_text(cell: str) -> str:
    """The text that `csv_cell` was given."""
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell


@lru_cache(2**10)
def csv_cell(text: str) -> str:
    """A cell that a spreadsheet shows as this text, and never runs as a formula."""
    cell = f"'{text}" if _FORMULA.match(text) else text
    return quoted(cell) if any(mark in cell for mark in ',;"\t\r\n') else cell


def quoted(text: str) -> str:
    """In double quotes, as CSV and Praat escape them."""
    return '"' + text.replace('"', '""') + '"'
