"""One recording with its labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from software_ref.audio.label_rows import LabelRow
from software_ref.audio.recording import Recording
from software_ref.audio.segments import Segment
from software_ref.data.timit import Sentence


class Entry(NamedTuple):
    """What a folder or a table says of one recording, before it is opened."""

    audio: Path
    name: str  # its path within the data
    labels: str | Path  # a clip's class, or the file of its timed labels
    columns: Mapping[str, str] = {}  # a table's other cells, which may name its source or `fold`
    is_test: bool | None = None
    rows: list[LabelRow] | None = None  # its own, if that file labels several recordings
    rivals: tuple["Entry", ...] = ()  # what other label files say of it, which must agree


@dataclass(frozen=True)
class Utterance:
    """Only the sound within `segments` is its own: a recording cut in time gives two utterances."""

    recording: Recording
    segments: list[Segment]
    speaker: str
    is_test: bool
    sentence: Sentence | None  # for TIMIT
    is_clip: bool = False  # one label stands for the whole recording
    is_end: bool = False  # the later part of a recording that was cut in time


def class_names(utterances: Sequence[Utterance]) -> list[str]:
    """The classes that occur in these, sorted."""
    return sorted({segment.label for each in utterances for segment in each.segments})
