"""The snippets of many sentences, laid end to end."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from software_ref.arrays import Flags, Floats, Integers, Names
from software_ref.conceptor.model import SNIPPET_FRAMES
from software_ref.conceptor.tracks import UNLABELLED, Track


@dataclass(frozen=True, eq=False)
class Snippets:
    """Every snippet, labelled or not: a listener cannot know where the phones meet."""

    windows: Floats  # snippets × frames × channels, in single precision
    labels: Integers
    positions: Integers  # from 0 in each sentence
    speakers: Names
    classes: tuple[str, ...]

    @classmethod
    def of(cls, tracks: Sequence[Track], classes: Sequence[str]) -> Self:
        """Those of whole recordings, in order."""
        positions = [np.arange(len(track.labels)) for track in tracks]
        windows = [
            track.frames.astype(np.float32)[starts[:, None] + np.arange(SNIPPET_FRAMES)]
            for track, starts in zip(tracks, positions, strict=True)
        ]
        return cls(
            np.concatenate(windows),
            np.concatenate([track.labels for track in tracks]),
            np.concatenate(positions),
            np.repeat([track.utterance.speaker for track in tracks], list(map(len, positions))),
            tuple(classes),
        )

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def labelled(self) -> Flags:
        """Whether each snippet lies wholly inside a phone."""
        return np.not_equal(self.labels, UNLABELLED)

    @property
    def counts(self) -> Integers:
        """The labelled snippets of each class."""
        return np.bincount(self.labels[self.labelled], minlength=len(self.classes))

    def only(self, kept: Flags | Integers) -> Self:
        """Some of the snippets. A method that keeps a context needs whole sentences."""
        return replace(
            self,
            windows=self.windows[kept],
            labels=self.labels[kept],
            positions=self.positions[kept],
            speakers=self.speakers[kept],
        )

    def speaker_folds(self, count: int) -> list[Flags]:
        """Up to `count` groups of speakers, dealt in order of name."""
        names, speaker = np.unique(self.speakers, return_inverse=True)
        return [speaker % count == fold for fold in range(min(count, len(names)))]

    def steps(self) -> Iterator[Integers]:
        """For each moment, the rows of the sentences still running.

        The longest sentence comes first, so each step's sentences are the first of the last step's.
        """
        starts = np.flatnonzero(self.positions == 0)
        lengths = np.diff(starts, append=len(self))
        starts = starts[np.argsort(-lengths, kind="stable")]
        for position in range(lengths.max(initial=0)):
            yield starts[: np.count_nonzero(lengths > position)] + position
