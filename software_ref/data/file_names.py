"""What the names of recordings say of their classes, and of who or what made them."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

_BREAK = re.compile(r"[\W_]+|(?<=[^\W\d_]{3})(?=\d+(?:[\W_]|$))")  # `ann12` is `ann` and `12`
_WORD = re.compile(r"[^\W\d_]{3,}")


def classes_in_names(files: Sequence[str]) -> list[str] | None:
    """The start of each name, as 7 in `7_jackson_32.wav`, if that sorts the files into classes."""
    parts = [re.split(r"[_ ]", PurePosixPath(file).stem, maxsplit=1) for file in files]
    counts = Counter(part[0] for part in parts)
    named = all(len(part) == 2 and part[0] for part in parts)
    return [part[0] for part in parts] if named and 1 < len(counts) <= len(files) / 2 else None


def sources_in_names(files: Sequence[str], classes: Sequence[str]) -> list[str]:
    """The first part of each name that varies within a class: a speaker, or a longer recording.

    It is jackson in `7_jackson_32.wav`, 0a7c2a8d in `0a7c2a8d_nohash_0.wav`, and 7061 in
    `7061-6-0-0.wav`. A file whose name is only numbered is its own source.
    """
    fields = [_fields(file, name) for file, name in zip(files, classes, strict=True)]
    for place in range(max(map(len, fields))):
        values = defaultdict(set)
        for own, name in zip(fields, classes, strict=True):
            values[name].add(tuple(own[place : place + 1]))
        if 2 * sum(len(each) > 1 for each in values.values()) >= len(values):
            break
    else:
        return list(files)
    here, after = ([("".join(own[at : at + 1])) for own in fields] for at in (place, place + 1))
    # In `03_ann.wav` the take comes first.
    if all(map(str.isdigit, here)) and all(map(_WORD.fullmatch, after)) and len(set(after)) > 2:
        return after
    return [
        file if not field or (field.isdigit() and not following) else field
        for file, field, following in zip(files, here, after, strict=True)
    ]


def _fields(file: str, label: str) -> list[str]:
    """The parts of a file's name, less the first mention of its class."""
    fields, mention = (
        [field for field in _BREAK.split(text.casefold()) if field]
        for text in (PurePosixPath(file).stem, label)
    )
    for place in range(len(fields)):
        if fields[place : place + len(mention)] == mention:
            return fields[:place] + fields[place + len(mention) :]
    return fields
