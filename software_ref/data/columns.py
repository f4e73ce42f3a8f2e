"""What people call the columns of their tables, and which columns are bins."""

import re
from collections import defaultdict
from collections.abc import Sequence

from software_ref.errors import InputError
from software_ref.text.delimited import column_among

# Each lists plain names, as `column_among` makes them, best first.
LABEL_COLUMNS = ("label", "class", "g", "phoneme")
OTHER_LABEL_COLUMNS = (
    "category",
    "classname",
    "primarylabel",
    "species",
    "word",
    "digit",
    "target",
)
SPEAKER_COLUMNS = (
    *("speaker", "speakerid", "subject", "subjectid", "clientid", "machine", "machineid"),
    *("recording", "recordingid", "group", "srcfile", "fsid"),
)
FILE_COLUMNS = (
    *("file", "filename", "fname", "path", "filepath", "relativepath", "slicefilename"),
    *("audio", "audiofile", "wav", "clip"),
)
SPLIT_COLUMNS = ("split", "set", "subset", "partition")
FOLD_COLUMNS = ("fold",)
_TEXT_COLUMNS = (
    *(*LABEL_COLUMNS, *OTHER_LABEL_COLUMNS, *SPEAKER_COLUMNS),
    *(*FILE_COLUMNS, *SPLIT_COLUMNS, *FOLD_COLUMNS),
)
_ROW_NUMBER = re.compile(r"row[._ ]?names|index|id|row|frame|no\.?|#|unnamed: \d+|")
_NUMBERED = re.compile(r"(\D*)(\d{1,9}(?:[.,]\d+)?)(\D*)")


def has_labels(header: Sequence[str]) -> bool:
    return column_among(header, LABEL_COLUMNS + OTHER_LABEL_COLUMNS) is not None


def label_column(header: Sequence[str]) -> str:
    present = [name for name in LABEL_COLUMNS if name in header]
    if len(present) > 1:
        raise InputError(f"{present[0]!r} and {present[1]!r} could both be the class; rename one")
    name = column_among(header, LABEL_COLUMNS + OTHER_LABEL_COLUMNS)
    assert name is not None, "a table is recognised by its label column"
    return name


def is_text_column(name: str) -> bool:
    return column_among([name], _TEXT_COLUMNS) is not None


def numbered_columns(header: Sequence[str]) -> list[tuple[float, str]]:
    """The largest family of names that differ only in a number, by that number."""
    families: dict[tuple[str, str], list[tuple[float, str]]] = defaultdict(list)
    for name in header:
        if (match := _NUMBERED.fullmatch(name)) and not _ROW_NUMBER.fullmatch(name):
            families[match[1], match[3]].append((float(match[2].replace(",", ".")), name))
    return max(map(sorted, families.values()), key=len, default=[])


def names_bins(header: Sequence[str]) -> bool:
    """Whether a row looks like the header of a table that has no classes: x.1, x.2, …"""
    if len(header) < 2:
        return False
    if "0" in header and header[header.index("0") :][:4] == ["0", "1", "2", "3"]:
        return True  # as pandas saves an array
    named = [name for name in header if re.search("[a-df-z]", name)]  # 1e-3 is a value
    return len(numbered_columns(named)) > 1


def bin_columns(header: Sequence[str]) -> list[str]:
    """The numbered columns; failing that, all that are not claimed as something else."""
    family = numbered_columns(header)
    if len(family) < 2:
        return [n for n in header if not is_text_column(n) and not _ROW_NUMBER.fullmatch(n)]
    gaps = [
        place for place in range(1, len(family)) if family[place][0] != family[place - 1][0] + 1
    ]
    if 0 < len(gaps) <= len(family) // 2 and all(number.is_integer() for number, _ in family):
        before, after = family[gaps[0] - 1][1], family[gaps[0]][1]
        raise InputError(f"the bins jump from {before!r} to {after!r}; restore the missing column")
    return [name for _, name in family]
