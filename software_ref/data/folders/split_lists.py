"""Read lists that name a side's recordings, as Speech Commands' testing_list.txt does."""

import math
import posixpath
import re
from collections.abc import Iterable
from pathlib import Path

from software_ref.audio.label_rows import MAX_LABEL_BYTES
from software_ref.audio.label_tables import FILE_COLUMNS, first_lines
from software_ref.data.folders.finder import Finder, path_parts
from software_ref.data.folders.listing import audio_stem, suffix_of
from software_ref.data.utterance import Entry
from software_ref.errors import InputError, naming
from software_ref.text.delimited import admit_input, plain_name, reading

_SIDES = {
    "test": "test|testing|eval|evaluate|evaluation|holdout|heldout",
    "validation": "validation|valid|val|dev",
    "train": "train|training",
}
_FILLER = r"lists?|files?|filenames|names|ids|paths|set|split|clips|data|labels|meta|metadata"
_ANY_SIDE = "|".join(f"(?P<{side}>{words})" for side, words in _SIDES.items())
_SIDED_NAME = re.compile(rf"(?:{_FILLER}|fold|\d)*(?:{_ANY_SIDE})(?:{_FILLER}|fold|\d)*")
_SIDED_WORD = re.compile(rf"(?<![a-z])(?:{_ANY_SIDE})(?![a-z])")
_LIST_SUFFIXES = (".txt", ".csv", ".tsv", ".lst", ".list", ".scp")


def side_named(path: Path) -> str | None:
    """Train, validation or test, for a file named as test.csv or fold1_train.txt is."""
    match = _SIDED_NAME.fullmatch(plain_name(path.stem.lower()))
    return match.lastgroup if match else None


def split_lists(root: Path, files: Iterable[str], finder: Finder) -> dict[str, str]:
    """Those of `files` that list a side of the split, each with its side."""
    lists = {}
    for name in (name for name in files if suffix_of(name) in _LIST_SUFFIXES):
        path, word = root / name, _SIDED_WORD.search(Path(name).stem.lower())
        side = side_named(path)
        if side and "list" in path.name.lower():
            lists[name] = side
        elif side or word:  # test.txt may be anything, so its lines must bear the name out
            lines = first_lines(path)
            cells = [_path_in(line, finder) for line in lines[:20]]
            if side and any(audio_stem(cell) != cell or finder.matches(cell)[0] for cell in cells):
                lists[name] = side
            elif word and lines and all(audio_stem(line) != line for line in map(str.strip, lines)):
                lists[name] = str(word.lastgroup)
    return lists


def with_listed_split(
    entries: list[Entry], root: Path, lists: dict[str, str], finder: Finder
) -> tuple[list[Entry], tuple[str, ...]]:
    """The entries split as the `lists` say, and notes. What the layout holds out stays held out.

    Validation data trains, unless there is no other test. A lone training list holds out the rest.
    """
    named: dict[str, set[str]] = {side: set() for side in _SIDES}
    notes: list[str] = []
    for name, side in lists.items():
        with naming(root / name):
            found, missing = _listed(root, name, finder)
            other = {"train": "test", "test": "train"}.get(side)
            if other and (both := found & named[other]):
                raise InputError(
                    f"{min(both)} is also in a {other} list; give each recording one side, and "
                    "keep the lists of only one fold"
                )
        named[side] |= found
        if missing:
            notes.append(f"{len(missing)} lines of {name} name no recording, such as {missing[0]}.")
    labelled = {entry.name for entry in entries}
    held_out = {entry.name for entry in entries if entry.is_test} | (named["test"] & labelled)
    held_out = held_out or named["validation"] & labelled
    held_out = held_out or (labelled - named["train"] if named["train"] else set())
    if not held_out:
        return entries, tuple(f"Not using {name}: it holds out nothing labelled." for name in lists)
    if lists:
        notes.insert(0, f"{len(held_out)} recordings are for testing, by {' and '.join(lists)}.")
        entries = [entry._replace(is_test=entry.name in held_out) for entry in entries]
    return entries, tuple(notes)


def _path_in(line: str, finder: Finder) -> str:
    """A line may hold a label or a number beside its path."""
    cells = [cell.strip(" \"'") for cell in (*re.split(r"[\t,;|]", line), line, *line.split())]
    likely = [cell for cell in dict.fromkeys(cells) if audio_stem(cell) != cell] or cells
    return min(likely, key=lambda cell: len(finder.matches(cell)[0]) or math.inf)


def _listed(root: Path, name: str, finder: Finder) -> tuple[set[str], list[str]]:
    """The recordings that a list names, and its paths that name none."""
    admit_input(root / name, MAX_LABEL_BYTES)
    with reading():
        lines = (root / name).read_text("utf-8-sig").splitlines()
    paths = {n: _path_in(line, finder) for n, line in enumerate(lines, 1) if line.strip()}
    found = {n: finder.matches(path, posixpath.dirname(name)) for n, path in paths.items()}
    # Speech Commands has one name in many classes, so bed/a.wav must not be taken for yes/a.wav.
    # Paths may differ above their ends only if all do, as when the top folder was renamed.
    sure = [
        number
        for number, (names, shared) in found.items()
        if names and shared in (len(path_parts(paths[number])), names[0].count("/") + 1)
    ]
    if not sure:
        least = min(2, len(set(map(posixpath.dirname, finder.recordings))))
        sure = [number for number, (_, shared) in found.items() if shared >= max(least, 1)]
    if not sure:
        example = f", such as {next(iter(paths.values()))[:200]!r}," if paths else ""
        raise InputError(
            f"none of its lines{example} names a recording; write their paths as in "
            f"{finder.recordings[0]}, or remove the list to have a split drawn"
        )
    listed = {finder.find(paths[n], posixpath.dirname(name), f"line {n}") for n in sure}
    folders, missing = set(map(posixpath.dirname, listed)), []
    for number in sorted(paths.keys() - sure):
        path, namesakes = paths[number], found[number][0]
        for other in namesakes:
            if other not in listed and (
                len(namesakes) == 1 or posixpath.dirname(other) not in folders
            ):
                raise InputError(
                    f"line {number} names {path[:200]!r}, which is not there but may be {other}; "
                    "correct the line or remove it"
                )
        if path[:1] not in ("", "#") and plain_name(path.lower()) not in FILE_COLUMNS:
            missing.append(path[:200])
    return listed, missing
