"""Find a folder's recordings, with their labels, speakers and split."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from software_ref.audio.label_reading import LABEL_SUFFIXES, read_labels
from software_ref.audio.recording import AUDIO_SUFFIXES, Recording
from software_ref.audio.segments import Segment
from software_ref.data.spectra import check_one_spelling
from software_ref.data.splits import IS_TEST, drawn_split
from software_ref.data.timit import EVERYTHING, NOTHING_LEFT, Sentence, TimitFilter
from software_ref.errors import InputError


@dataclass(frozen=True)
class Utterance:
    recording: Recording
    segments: list[Segment]
    speaker: str
    is_test: bool
    sentence: Sentence | None  # for TIMIT
    is_clip: bool = False  # one label stands for the whole recording


class Utterances(NamedTuple):
    items: list[Utterance]
    split_seed: int | None  # None where the data states its own split


def read_folder(
    root: Path,
    seed: int = 0,
    only: TimitFilter = EVERYTHING,
    test_speakers: Collection[str] | None = None,
) -> Utterances:
    """The split is settled before `only` is applied, so that no filter moves a speaker."""
    files = sorted(_audio_with_labels(root), key=lambda pair: str(pair[0]).lower())
    if not files:
        raise InputError(f"{root} holds no audio; hwsim reads {', '.join(AUDIO_SUFFIXES)} files")
    places = _places([audio.relative_to(root) for audio, _ in files])
    timed = any(labels for _, labels in files)
    # With timed labels a folder is a speaker; without, the first folder is the class.
    groups = {folders for _, folders in places}
    items = []
    for (audio, labels), (is_test, folders) in zip(files, places, strict=True):
        if labels is None and (timed or not folders):
            raise InputError(
                f"{audio} has no labels; put a .phn, .TextGrid, .csv or Audacity .txt file of the "
                "same name beside every recording, or beside none and sort them into class folders"
            )
        recording = Recording.open(audio)
        whole = [Segment(0, recording.seconds, name) for name in folders[:1]]
        segments = read_labels(labels, recording) if labels else whole
        sentence = Sentence.named(audio.absolute().with_name(_stem(audio.name)).as_posix())
        own = folders[0 if timed else 1 :] if len(groups) > 1 else ()
        speaker = sentence.speaker if sentence else "/".join(own or audio.relative_to(root).parts)
        held_out = is_test if test_speakers is None else speaker in test_speakers
        items.append(Utterance(recording, segments, speaker, bool(held_out), sentence, not timed))

    names = np.array([segment.label for item in items for segment in item.segments])
    if not len(names):
        raise InputError(f"every label file in {root} is empty; label some of the sound")
    check_one_spelling(names)
    unstated = [audio for (audio, _), place in zip(files, places, strict=True) if place[0] is None]
    if test_speakers is None and 0 < len(unstated) < len(files):
        raise InputError(
            f"{unstated[0]} is in neither a train nor a test folder, as other recordings are; "
            "move it into one"
        )
    drawn = test_speakers is None and bool(unstated)
    if drawn:
        speakers = np.array([item.speaker for item in items for _ in item.segments])
        testers = set(speakers[drawn_split(names, speakers, seed)].tolist())
        items = [replace(item, is_test=item.speaker in testers) for item in items]
    kept = [item for item in items if only.keeps(item.sentence, str(item.recording.path))]
    if not kept:
        raise InputError(f"{root}: {NOTHING_LEFT}")
    return Utterances(kept, seed if drawn else None)


def _audio_with_labels(root: Path) -> Iterator[tuple[Path, Path | None]]:
    """One file for each recording: SA1.WAV, SA1.WAV.wav and sa1.sph are the same one."""
    seen = set()
    for folder, folders, names in os.walk(root, onerror=_unreadable, followlinks=True):
        seen.add(Path(folder).resolve())
        folders[:] = [
            name
            for name in sorted(folders)
            if name[0] != "." and Path(folder, name).resolve() not in seen
        ]
        by_lower = {name.lower(): Path(folder, name) for name in names}
        twins = defaultdict(list)
        for name in sorted(names, key=lambda name: (len(name), name)):
            if name[0] != "." and name.lower().endswith(AUDIO_SUFFIXES):
                twins[_stem(name)].append(name)
        for stem, copies in twins.items():
            best = min(copies, key=lambda name: AUDIO_SUFFIXES.index(Path(name).suffix.lower()))
            labels = (by_lower.get(stem.lower() + suffix) for suffix in LABEL_SUFFIXES)
            yield Path(folder, best), next(filter(None, labels), None)


def _unreadable(error: OSError) -> None:
    raise InputError(f"cannot read the folder {error.filename} ({error.strerror})") from error


def _stem(name: str) -> str:
    while Path(name).suffix.lower() in AUDIO_SUFFIXES:
        name = Path(name).stem
    return name


def _places(paths: list[Path]) -> list[tuple[bool | None, tuple[str, ...]]]:
    """For each file, whether a train or a test folder holds it, and its other folders."""
    names = {name.lower() for path in paths for name in path.parts[:-1]}
    # Among folders of classes, a lone `train` is the kind that runs on rails.
    stated = any(IS_TEST.get(name) for name in names) or all(
        not IS_TEST.keys().isdisjoint(map(str.lower, path.parts[:-1])) for path in paths
    )
    places = []
    for path in paths:
        folders = list(path.parts[:-1])
        split = next((name for name in folders if stated and name.lower() in IS_TEST), None)
        if split:
            folders.remove(split)
        places.append((IS_TEST[split.lower()] if split else None, tuple(folders)))
    return places
