"""Recordings with their labels, speakers and split."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from software_ref.audio.label_reading import LabelRow
from software_ref.audio.recording import Recording
from software_ref.audio.segments import Segment
from software_ref.data.timit import Sentence


class Entry(NamedTuple):
    """What a folder or a table says of one recording, before it is opened."""

    audio: Path
    name: str  # its path within the data
    labels: str | Path | list[LabelRow]  # a clip's class, a file of timed labels, or their rows
    speaker: str | None = None
    fold: str | None = None
    is_test: bool | None = None


@dataclass(frozen=True)
class Utterance:
    """Only the sound within `segments` is its own: a recording cut in time gives two utterances."""

    recording: Recording
    segments: list[Segment]
    speaker: str
    is_test: bool
    sentence: Sentence | None  # for TIMIT
    is_clip: bool = False  # one label stands for the whole recording


class Utterances(NamedTuple):
    items: list[Utterance]
    split_seed: int | None  # None where the data states its own split
    split_by: str = "stated"  # or what was drawn: fold, speaker, name, recording or time
    notes: tuple[str, ...] = ()  # what a person should know of how the data was read and split

    @property
    def classes(self) -> list[str]:
        return class_names(self.items)

    def of_split(self, split: str) -> list[Utterance]:
        """Those for "train" or for "test", or "all"."""
        return [
            each for each in self.items if split in ("all", "test" if each.is_test else "train")
        ]


def class_names(utterances: Sequence[Utterance]) -> list[str]:
    return sorted({segment.label for each in utterances for segment in each.segments})
