"""Open labelled audio in any of its forms: a folder, a table of clips, or one long recording."""

from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path

from software_ref.audio.label_reading import read_labels, segments_of
from software_ref.audio.recording import AUDIO_SUFFIXES, Recording
from software_ref.audio.segments import Segment
from software_ref.data.clip_table import clip_header, entries_in_tables, tables_in
from software_ref.data.folder_layout import audio_stem, beside, entries_by_layout, list_folder
from software_ref.data.recording_splits import split_recordings
from software_ref.data.spectra import check_classes
from software_ref.data.timit import EVERYTHING, NOTHING_LEFT, Sentence, TimitFilter
from software_ref.data.utterances import Entry, Utterance, Utterances
from software_ref.errors import InputError

__all__ = ["Utterance", "Utterances", "read_audio"]


def read_audio(
    source: Path,
    seed: int = 0,
    only: TimitFilter = EVERYTHING,
    test_speakers: Collection[str] | None = None,
    progress: Callable[[float], None] = lambda done: None,
) -> Utterances:
    """The split is settled before `only` is applied, so that no filter moves a speaker."""
    entries, notes = _entries(source)
    items = []
    for entry in entries:
        items.append(_opened(entry))
        progress(len(items) / len(entries))
    if not (classes := Utterances(items, None).classes):
        raise InputError(f"every label file in {source} is empty; label some of the sound")
    check_classes(classes)
    if test_speakers is None:
        split = split_recordings(entries, items, seed)
    else:
        split = Utterances([replace(u, is_test=u.speaker in test_speakers) for u in items], None)
    kept = [item for item in split.items if only.keeps(item.sentence, str(item.recording.path))]
    if not kept:
        raise InputError(f"{source}: {NOTHING_LEFT}")
    return split._replace(items=kept, notes=notes + split.notes)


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
    speaker = sentence.speaker if sentence else entry.speaker or ""
    return Utterance(recording, segments, speaker, False, sentence, isinstance(labels, str))
