"""Labelled frames with their speakers and their split."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from software_ref.arrays import Flags, Floats, Integers, Names
from software_ref.errors import InputError
from software_ref.front_end import FrontEnd, Table
from software_ref.text.delimited import checked_name

Split: TypeAlias = Literal["train", "test", "all"]

MAX_FRAMES = 10_000_000
MAX_SPECTRA_BYTES = 8 * 2**30
MAX_DATA_CLASSES = 10_000


@dataclass(frozen=True, eq=False)
class Spectra:
    values: Floats  # frames × bins
    labels: Names
    speakers: Names
    is_test: Flags
    front_end: FrontEnd
    split_seed: int | None = None  # None where the data states its own split
    clips: Integers | None = None  # each frame's clip, where recordings have one label each
    split_by: str = "stated"  # or what was drawn: fold, speaker, name, recording, time or position
    notes: tuple[str, ...] = ()  # what a person should know of how the data was read and split

    @classmethod
    def from_arrays(
        cls,
        values: ArrayLike,
        labels: ArrayLike,
        speakers: ArrayLike | None = None,
        is_test: ArrayLike | None = None,
        front_end: FrontEnd | None = None,
    ) -> "Spectra":
        """By default each frame is its own speaker, and every frame is for training."""
        frames = np.atleast_2d(values)
        front_end = front_end or Table(frames.shape[1])
        rows = len(frames)
        names = np.asarray(labels, dtype=str)
        groups = np.asarray(np.arange(rows) if speakers is None else speakers, dtype=str)
        held_out = np.asarray(np.zeros(rows) if is_test is None else is_test, dtype=bool)
        for what, column in (("labels", names), ("speakers", groups), ("is_test", held_out)):
            if column.shape != (rows,):
                raise InputError(f"expected {rows} {what}, one a frame, got shape {column.shape}")
        return cls(front_end.check(frames), names, groups, held_out, front_end)

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def classes(self) -> list[str]:
        return sorted(set(self.labels.tolist()))

    def resolve_classes(self, wanted: Sequence[str] | None) -> list[str]:
        """The data's own spelling of each wanted class; all its classes for None."""
        return resolve_classes(self.classes, wanted)

    def two_classes(self, wanted: Sequence[str] | None) -> tuple[str, str]:
        names = self.resolve_classes(wanted)
        if len(names) != 2:
            raise InputError(
                f"this kind of model tells two classes apart, got {len(names)}; "
                f"choose two with --classes from: {listed(self.classes)}"
            )
        return names[0], names[1]

    def subset(self, split: Split = "all", classes: Sequence[str] | None = None) -> "Spectra":
        return self.rows(self.chosen(split, classes))

    def chosen(self, split: Split = "all", classes: Sequence[str] | None = None) -> Flags:
        if split not in ("train", "test", "all"):
            raise InputError(f"the split must be train, test or all, got {split!r}")
        keep = np.isin(self.labels, self.resolve_classes(classes))
        if split != "all":
            keep &= self.is_test == (split == "test")
        return keep

    def rows(self, keep: Flags | Integers) -> "Spectra":
        return replace(
            self,
            values=self.values[keep],
            labels=self.labels[keep],
            speakers=self.speakers[keep],
            is_test=self.is_test[keep],
            clips=None if self.clips is None else self.clips[keep],
        )

    def training_frames(self, name: str) -> Floats:
        frames = self.values[self.chosen("train", [name])]
        if len(frames) < 2:
            raise InputError(
                f"class {name!r} has {len(frames)} training rows and needs at least 2; "
                "add rows, or move some out of the test split"
            )
        return frames


def class_indices(labels: Names, classes: Sequence[str]) -> Integers:
    """Where each label stands among `classes`, which must hold them all."""
    order = np.argsort(classes)
    indices: Integers = order[np.searchsorted(classes, labels, sorter=order)]
    return indices


def resolve_classes(classes: list[str], wanted: Sequence[str] | None) -> list[str]:
    if wanted is None:
        return classes
    spelling = {name.casefold(): name for name in classes}
    names = []
    for name in wanted:
        typed = checked_name(name)
        found = name if name in classes else spelling.get(typed.casefold())
        if found is None:
            raise InputError(
                f"the data has no rows of class {name!r}; its classes are: {listed(classes)}"
            )
        if found in names:
            raise InputError(f"class {found!r} is named twice; name each class once")
        names.append(found)
    return names


def listed(names: Sequence[str], most: int = 70) -> str:
    return ", ".join(names[:most]) + (", …" if len(names) > most else "")


def check_frame_count(frames: int, bins: int, way_out: str) -> None:
    if frames > MAX_FRAMES or 8 * frames * bins > MAX_SPECTRA_BYTES:
        raise InputError(
            f"{frames:,} frames of {bins} values are over the limit of {MAX_FRAMES:,} frames and "
            f"{MAX_SPECTRA_BYTES // 2**30} GB in memory; {way_out}"
        )


def check_classes(classes: Sequence[str]) -> None:
    if len(classes) > MAX_DATA_CLASSES:
        raise InputError(
            f"{len(classes):,} classes ({listed(classes, 3)}) are over the limit of "
            f"{MAX_DATA_CLASSES:,}; check that the labels name classes"
        )
    seen: dict[str, str] = {}
    for name in classes:
        if (twin := seen.setdefault(name.casefold(), name)) != name:
            raise InputError(
                f"classes {twin!r} and {name!r} differ only in letter case; "
                "spell them alike, or rename one if they are two classes"
            )
