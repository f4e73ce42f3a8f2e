"""What the places and names of recordings say of their labels and their split."""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from software_ref.audio.label_reading import looks_timed
from software_ref.audio.recording import AUDIO_SUFFIXES
from software_ref.data.classes import listed
from software_ref.data.folders.finder import Finder
from software_ref.data.folders.label_files import LabelFiles
from software_ref.data.folders.listing import files_in, name_key, suffix_of
from software_ref.data.split.stated import IS_TEST, is_split_word, sides
from software_ref.data.utterance import Entry
from software_ref.errors import InputError
from software_ref.text.delimited import checked_name

_LABEL_FILE = "a .TextGrid, .phn, .csv, Raven table or Audacity .txt file of the same name"


def beside(audio: Path, tier: str | None = None) -> Entry:
    """One recording, with the label files that bear its name."""
    names, stem = files_in(audio.parent), name_key(audio.name)
    others = [n for n in names if suffix_of(n) in AUDIO_SUFFIXES and name_key(n) != stem]
    own = [name for name in names if name_key(name).startswith(f"{stem}.")]
    files = LabelFiles(audio.parent, own, Finder(lambda: [audio.name, *others]))
    if entry := files.entries(tier, partial=True).get(audio.name):
        return entry
    raise InputError(
        f"{audio} is one recording with no labels{_skipped(files, audio.name)}; put {_LABEL_FILE} "
        "beside it, or name a folder of labelled audio"
    )


def entries_by_layout(files: LabelFiles, tier: str | None) -> tuple[list[Entry], tuple[str, ...]]:
    """Timed labels if there are any; else the class is the first folder, or starts the name."""
    timed, names = files.entries(tier), files.finder.recordings
    owners = set(map(name_key, timed))
    unread = [
        file
        for file in files.spare
        if name_key(file.rpartition(".")[0]) not in owners and looks_timed(files.root / file)
    ]
    if unread and not timed:
        raise InputError(
            f"{files.root / unread[0]} looks like timed labels, which hwsim cannot read or pair "
            f"with a recording; give each recording {_LABEL_FILE}, or move such files away if the "
            "folders or names are the classes"
        )
    notes = [f"Not using {listed(unread, 3)} as labels."] if unread else []
    places = _places([name.split("/")[:-1] for name in names])
    if not timed and not any(folders for _, folders in places) and (starts := _name_starts(names)):
        places = [(is_test, [start]) for (is_test, _), start in zip(places, starts, strict=True)]
        notes.append("Each clip's class is the start of its name.")
    entries = []
    for name, (is_test, folders) in zip(names, places, strict=True):
        if name in timed:
            entries.append(timed[name]._replace(is_test=is_test))
        elif not timed and folders and (label := checked_name(folders[0])):
            entries.append(Entry(files.root / name, name, label, is_test=is_test))
        elif posixpath.dirname(name) not in files.covered:
            raise InputError(_unlabelled(files, name, next(iter(timed.values()), None)))
    if len(entries) < len(names):
        notes.append(f"Left out {len(names) - len(entries)} recordings that have no selections.")
    return entries, tuple(notes)


def _name_starts(files: Sequence[str]) -> list[str] | None:
    """The start of each name, as 7 in `7_jackson_32.wav`, if that sorts the files into classes."""
    parts = [re.split(r"[_ ]", PurePosixPath(file).stem, maxsplit=1) for file in files]
    counts = Counter(part[0] for part in parts)
    named = all(len(part) == 2 and part[0] for part in parts)
    return [part[0] for part in parts] if named and 1 < len(counts) <= len(files) / 2 else None


def _places(paths: list[list[str]]) -> list[tuple[bool | None, list[str]]]:
    """For each file, whether a train or a test folder holds it, and its other folders."""
    found = [next((name for name in path if is_split_word(name)), None) for path in paths]
    # Among folders of classes, a lone `train` is the kind that runs on rails.
    if not all(found) and not any(IS_TEST.get(name.lower()) for name in found if name):
        return [(None, path) for path in paths]
    is_test = sides({name for name in found if name})
    for path, name in zip(paths, found, strict=True):
        if name:
            path.remove(name)
    return [(is_test.get(name or ""), path) for path, name in zip(paths, found, strict=True)]


def _skipped(files: LabelFiles, name: str) -> str:
    own = [file for file in files.predictions if name_key(file).startswith(f"{name_key(name)}.")]
    return f" ({own[0]} is hwsim's own output, and counts only once corrected)" if own else ""


def _unlabelled(files: LabelFiles, name: str, labelled: Entry | None) -> str:
    start = f"{files.root / name} has no labels{_skipped(files, name)}"
    if labelled:
        return (
            f"{start}, though {labelled.labels} labels another recording; put such a file beside "
            "every recording, or beside none and sort them into class folders"
        )
    tables = [file for file in files.spare if suffix_of(file) in (".csv", ".tsv", ".txt")]
    table = f" ({tables[0]} has no such header)" if tables else ""
    return (
        f"{start}; sort the clips into a folder for each class, or list them in a .csv file with "
        f"the columns file and label{table}, or put {_LABEL_FILE} beside every recording"
    )
