"""Find a folder's recordings, and what its layout says of their labels, speakers and split."""

import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from software_ref.audio.label_reading import LABEL_SUFFIXES
from software_ref.audio.recording import AUDIO_SUFFIXES
from software_ref.data.file_names import classes_in_names
from software_ref.data.split.stated import IS_TEST, is_split_word, sides
from software_ref.data.utterance import Entry
from software_ref.errors import InputError, naming
from software_ref.text.delimited import checked_name, reading

MAX_RECORDINGS = 500_000
_TEST_LIST = "testing_list.txt"  # of Speech Commands
_UNREAD_SUFFIXES = (".m4a", ".aac", ".mp4", ".wma", ".webm", ".amr", ".3gp")


class Listing(NamedTuple):
    root: Path
    recordings: dict[str, Path | None]  # each one's path under the root, and its file of labels
    tables: list[Path]  # near the top, and named as no recording is
    unread: list[str]  # sound in forms that libsndfile lacks

    def check(self) -> None:
        if not self.recordings:
            raise InputError(
                f"{self.root} holds no audio that hwsim reads: {', '.join(AUDIO_SUFFIXES)}"
                + (f"; convert {self.unread[0]} and the like to WAV" if self.unread else "")
            )

    @property
    def notes(self) -> tuple[str, ...]:
        note = f"Left out {len(self.unread)} files that hwsim cannot read, such as "
        return (f"{note}{self.unread[0]}; convert them to WAV.",) if self.unread else ()


def list_folder(root: Path) -> Listing:
    """One file for each recording: SA1.WAV, SA1.WAV.wav and sa1.sph are the same one."""
    recordings: dict[str, Path | None] = {}
    tables, unread = [], []
    for folder, names in _walk(root):
        inside = "".join(f"{part}/" for part in folder.relative_to(root).parts)
        others = {name.lower(): name for name in names}
        twins = defaultdict(list)
        for name in sorted(names, key=lambda name: (len(name), name)):
            if name.lower().endswith(AUDIO_SUFFIXES):
                twins[audio_stem(name)].append(name)
        for stem, copies in twins.items():
            best = min(copies, key=lambda name: AUDIO_SUFFIXES.index(_suffix(name)))
            labels = [others.pop(stem.lower() + suffix, None) for suffix in LABEL_SUFFIXES]
            recordings[inside + best] = next((folder / name for name in labels if name), None)
        if len(recordings) > MAX_RECORDINGS:
            raise InputError(f"{root} holds over the limit of {MAX_RECORDINGS:,} recordings")
        for name in sorted(others.values()):
            if _suffix(name) in (".csv", ".tsv", ".txt") and inside.count("/") <= 1:
                tables.append(folder / name)
            elif _suffix(name) in _UNREAD_SUFFIXES and name.rpartition(".")[0] not in twins:
                unread.append(inside + name)
    ordered = dict(sorted(recordings.items(), key=lambda pair: pair[0].lower()))
    return Listing(root, ordered, tables, unread)


def beside(audio: Path) -> Entry:
    """One recording, with the file of labels that has its name."""
    with naming(audio.parent), reading():
        files = {path.name.lower(): path for path in audio.parent.iterdir()}
    for suffix in LABEL_SUFFIXES:
        if labels := files.get(audio_stem(audio.name).lower() + suffix):
            return Entry(audio, audio.name, labels)
    raise InputError(
        f"{audio} is one recording with no labels; put a .TextGrid, .phn, .csv or Audacity .txt "
        "file of the same name beside it, or name a folder of labelled audio"
    )


def entries_by_layout(listing: Listing) -> tuple[list[Entry], tuple[str, ...]]:
    """With timed labels a folder is a speaker; without, the first folder is the class."""
    names = list(listing.recordings)
    places = _places([name.split("/")[:-1] for name in names])
    timed = any(listing.recordings.values())
    flat = not timed and not any(folders for _, folders in places)
    in_names = classes_in_names(names) if flat else None
    listed = _listed_for_testing(listing)
    entries = []
    for number, (name, (is_test, folders)) in enumerate(zip(names, places, strict=True)):
        folders = (in_names[number],) if in_names else folders
        labels = listing.recordings[name] if timed else folders and checked_name(folders[0])
        if not isinstance(labels, str | Path) or not labels:
            raise InputError(_unlabelled(listing, name, timed))
        is_test = name in listed if listed else is_test
        entries.append(Entry(listing.root / name, name, labels, is_test=is_test))
    return entries, ("Each clip's class is the start of its name.",) if in_names else ()


def audio_stem(name: str) -> str:
    while _suffix(name) in AUDIO_SUFFIXES:
        name = name.rpartition(".")[0]
    return name


def _suffix(name: str) -> str:
    return "." + name.rpartition(".")[2].lower() if "." in name else ""


def _walk(root: Path) -> Iterator[tuple[Path, list[str]]]:
    def unreadable(error: OSError) -> None:
        raise InputError(f"cannot read the folder {error.filename} ({error.strerror})") from error

    seen = set()
    for folder, folders, names in os.walk(root, onerror=unreadable, followlinks=True):
        seen.add(Path(folder).resolve())
        folders[:] = [
            name
            for name in sorted(folders)
            if name[0] != "." and Path(folder, name).resolve() not in seen
        ]
        yield Path(folder), [name for name in names if name[0] != "."]


def _places(paths: list[list[str]]) -> list[tuple[bool | None, tuple[str, ...]]]:
    """For each file, whether a train or a test folder holds it, and its other folders."""
    found = [next((name for name in path if is_split_word(name)), None) for path in paths]
    # Among folders of classes, a lone `train` is the kind that runs on rails.
    if not all(found) and not any(IS_TEST.get(name.lower()) for name in found if name):
        return [(None, tuple(path)) for path in paths]
    is_test = sides({name for name in found if name})
    for path, name in zip(paths, found, strict=True):
        if name:
            path.remove(name)
    return [(is_test.get(name or ""), tuple(path)) for path, name in zip(paths, found, strict=True)]


def _listed_for_testing(listing: Listing) -> set[str]:
    path = listing.root / _TEST_LIST
    if path not in listing.tables:
        return set()
    with naming(path), reading():
        return {line.strip() for line in path.read_text("utf-8-sig").splitlines()}


def _unlabelled(listing: Listing, name: str, timed: bool) -> str:
    start = f"{listing.root / name} has no labels"
    if timed:
        labelled = next(filter(None, listing.recordings.values()))
        return (
            f"{start}, though {labelled} labels another recording; put such a file beside every "
            "recording, or beside none and sort them into class folders"
        )
    table = f" ({listing.tables[0].name} has no such header)" if listing.tables else ""
    return (
        f"{start}; sort the clips into a folder for each class, or list them in a .csv file with "
        f"the columns file and label{table}, or put a .TextGrid, .phn, .csv or Audacity .txt file "
        "of the same name beside every recording"
    )
