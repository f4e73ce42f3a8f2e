"""Open labelled audio in any of its forms: a folder, a table of clips, or one long recording."""

import os
from pathlib import Path

from software_ref.audio.label_reading import is_prediction, read_labels
from software_ref.audio.label_rows import segments_of
from software_ref.audio.recording import AUDIO_SUFFIXES, Recording
from software_ref.audio.segments import Segment, agree, without_overlaps
from software_ref.compute.progress import Progress, tracked
from software_ref.data.classes import listed
from software_ref.data.folder_layout import beside, entries_by_layout
from software_ref.data.folders.clip_table import clip_header, entries_in_tables, tables_in
from software_ref.data.folders.finder import Finder
from software_ref.data.folders.label_files import LabelFiles
from software_ref.data.folders.listing import (
    audio_stem,
    files_in,
    list_folder,
    name_key,
    suffix_of,
)
from software_ref.data.folders.split_lists import side_named, split_lists, with_listed_split
from software_ref.data.timit import Sentence
from software_ref.data.utterance import Entry, Utterance, class_names
from software_ref.errors import InputError, naming, option

_BESIDE_THE_AUDIO = ("meta", "metadata", "labels", "annotations", "selections", "evaluation_setup")
_MAY_HOLD_LABELS = (".csv", ".tsv", ".xlsx", ".xls", ".json", ".jsonl", ".xml", ".mat")


def read_audio(
    source: Path, tier: str | None, progress: Progress
) -> tuple[list[Entry], list[Utterance], tuple[str, ...]]:
    """What the layout says of each recording, the same opened and not yet split, and notes.

    `tier` names the TextGrids' tier, or the tables' column, that holds the labels.
    """
    if source.is_dir():
        entries, notes = _in_folder(source, tier)
    elif source.suffix.lower() in AUDIO_SUFFIXES:
        entries, notes = [beside(source, tier)], ()
    else:
        entries, notes = _in_table(source, tier)
    opened, overlapping, classes = [], [], set()
    for entry in tracked(entries, progress):
        recording = Recording.open(entry.audio)
        stated = _agreed_labels(entry, recording, tier)
        classes |= {segment.label for segment in stated}
        if (segments := without_overlaps(stated)) != stated:
            overlapping.append(entry.name)
        sentence = Sentence.named(audio_stem(entry.audio.absolute().as_posix()))
        is_clip = isinstance(entry.labels, str)
        opened.append(Utterance(recording, segments, "", False, sentence, is_clip))
    if overlapping:
        notes += (_overlap_note(source, overlapping, classes, set(class_names(opened))),)
    return entries, opened, notes


def _in_table(table: Path, tier: str | None) -> tuple[list[Entry], tuple[str, ...]]:
    if not (header := clip_header(table)):
        raise InputError(
            f"{table} is not audio, nor a table with the columns file and label; name one of "
            "those, or a folder of labelled audio"
        )
    above = table.parent.resolve().name.lower() in _BESIDE_THE_AUDIO
    root = Path(os.path.normpath(table.parent / "..")) if above else table.parent
    present = Finder(lambda: list_folder(root).recordings)
    entries = entries_in_tables([header], root, present, tier)
    if side_named(table):  # the lists beside it are of other recordings
        return entries, ()
    finder = Finder(lambda: sorted({*present.recordings, *(entry.name for entry in entries)}))
    folders = dict.fromkeys([root, table.parent])
    near = [os.path.relpath(f / name, root) for f in folders for name in files_in(f)]
    lists = {
        name: side
        for name, side in split_lists(root, near, finder).items()
        if Path(name).name != table.name and not is_prediction(root / name)
    }
    return with_listed_split(entries, root, lists, finder)


def _in_folder(root: Path, tier: str | None) -> tuple[list[Entry], tuple[str, ...]]:
    listing = list_folder(root)
    listing.check()
    finder = Finder(lambda: listing.recordings)
    files = LabelFiles(root, listing.others, finder)
    headers = tables_in(files)
    entries = entries_in_tables(headers, root, finder, tier) if headers else []
    unlisted = len(listing.recordings) - len(entries)
    if len(headers) == 1 and unlisted > 0 and side_named(headers[0].path) not in (None, "train"):
        _check_folders_agree(headers[0].path, entries)
        headers = []  # it lists the test, and the folders label the rest
    if headers:
        tables = [header.path for header in headers]
        files.spare = [file for file in files.spare if root / file not in tables]
        note = f"Labels are from {' and '.join(map(str, tables))}"
        note += f"; left out {unlisted} recordings that are not listed." if unlisted > 0 else "."
        notes: tuple[str, ...] = (note,)
        if files.paired and entries[0].rows is not None:
            own = files.entries(tier)
            entries = [e._replace(rivals=(own[e.name],)) if e.name in own else e for e in entries]
    else:
        entries, notes = entries_by_layout(files, tier)
    lists = split_lists(root, files.spare, finder)
    if not headers and isinstance(entries[0].labels, str):
        if tier is not None:
            raise InputError(f"{root} has no TextGrids or tables; leave out {option('tier')}")
        stems = set(map(name_key, listing.recordings))
        unused = [
            file
            for file in files.spare
            if suffix_of(file) in _MAY_HOLD_LABELS
            and file not in lists
            and (file.count("/") <= 1 or name_key(file.rpartition(".")[0]) in stems)
        ]
        if unused:
            note = (
                f"Not using {listed(unused, 3)}: a table of clips has the columns file and label."
            )
            notes += (note,)
    entries, split_notes = with_listed_split(entries, root, lists, finder)
    return entries, listing.notes + notes + split_notes


def _check_folders_agree(table: Path, entries: list[Entry]) -> None:
    if any(entry.labels not in entry.name.split("/")[:-1] for entry in entries):
        raise InputError(
            f"{table} labels only recordings that are not for training; list the others in "
            "train.csv, or give this table as DATA to use it alone"
        )


def _agreed_labels(entry: Entry, recording: Recording, tier: str | None) -> list[Segment]:
    if isinstance(entry.labels, str):
        return [Segment(0, recording.seconds, entry.labels)]
    if entry.rows is None:
        segments = read_labels(entry.labels, recording, tier)
    else:
        with naming(entry.labels):
            segments = segments_of(entry.rows, recording)
    for rival in entry.rivals:
        if not agree(segments, _agreed_labels(rival, recording, tier)):
            raise InputError(
                f"{entry.labels} and {rival.labels} give {entry.name} different labels; keep the "
                "one that is right, and move the other out of the data"
            )
    return segments


def _overlap_note(source: Path, names: list[str], stated: set[str], left: set[str]) -> str:
    if not left:
        raise InputError(
            f"every label in {source} shares its time with one of another class, and a frame "
            "can have only one; keep one class for each stretch of sound"
        )
    return (
        f"Labels overlap in {len(names)} recordings ({listed(names, 3)}). A label inside a longer "
        "one wins, and other sound that two classes share is left out."
        + (f" That leaves nothing of {listed(sorted(stated - left), 8)}." if stated - left else "")
    )
