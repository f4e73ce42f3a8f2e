"""Open labelled audio in any of its forms: a folder, a table of clips, or one long recording."""

from collections.abc import Callable
from pathlib import Path

from software_ref.audio.label_reading import read_labels, segments_of
from software_ref.audio.recording import AUDIO_SUFFIXES, Recording
from software_ref.audio.segments import Segment
from software_ref.data.clip_table import clip_header, entries_in_tables, tables_in
from software_ref.data.folder_layout import audio_stem, beside, entries_by_layout, list_folder
from software_ref.data.timit import Sentence
from software_ref.data.utterance import Entry, Utterance
from software_ref.errors import InputError


def read_audio(
    source: Path, tier: str | None, progress: Callable[[float], None]
) -> tuple[list[Entry], list[Utterance], tuple[str, ...]]:
    """What the layout says of each recording, the same opened and not yet split, and notes."""
    entries, notes = _entries(source)
    opened = []
    for entry in entries:
        opened.append(_opened(entry))
        progress(len(opened) / len(entries))
    return entries, opened, notes


def _entries(source: Path) -> tuple[list[Entry], tuple[str, ...]]:
    if source.is_file():
        if source.suffix.lower() in AUDIO_SUFFIXES:
            return [beside(source)], ()
        if header := clip_header(source):
            return entries_in_tables([header]), ()
        raise InputError(
            f"{source} is not audio, nor a table with the columns file and label; name one of "
            "those, or a folder of labelled audio"
        )
    listing = list_folder(source)
    listing.check()
    if not (headers := tables_in(listing)):
        entries, notes = entries_by_layout(listing)
        if unused := [path.name for path in listing.tables if path.suffix.lower() != ".txt"]:
            notes += (f"Not using {unused[0]}: a table of clips has the columns file and label.",)
        return entries, listing.notes + notes
    entries = entries_in_tables(headers, listing)
    note = f"Labels are from {' and '.join(str(header.path) for header in headers)}"
    if (unlisted := len(listing.recordings) - len(entries)) > 0:
        note += f"; left out {unlisted} recordings that are not listed"
    return entries, (note + ".",)


def _opened(entry: Entry) -> Utterance:
    recording, labels = Recording.open(entry.audio), entry.labels
    if isinstance(labels, str):
        segments = [Segment(0, recording.seconds, labels)]
    elif isinstance(labels, Path):
        segments = read_labels(labels, recording)
    else:
        segments = segments_of(labels, recording)
    sentence = Sentence.named(audio_stem(entry.audio.absolute().as_posix()))
    return Utterance(recording, segments, "", False, sentence, isinstance(labels, str))
