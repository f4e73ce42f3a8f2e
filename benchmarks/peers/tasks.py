"""The tasks, their speaker splits, and the frames that a peer learns from."""

from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from software_ref.arrays import Flags, Floats, Integers
from software_ref.coding import GAIN_HEADROOM
from software_ref.data import Spectra, load_data
from software_ref.data.split.drawing import drawn_split
from software_ref.front_end import LogPeriodogram


class Task(NamedTuple):
    name: str
    classes: tuple[str, ...]
    shipped: str
    budget: int


TASKS = (
    Task("dcl-iy", ("dcl", "iy"), "dcl-iy-net", 60),
    Task("aa-ao", ("aa", "ao"), "aa-ao-net", 45),
    Task("five classes", ("aa", "ao", "dcl", "iy", "sh"), "phonemes5", 170),
)
STATED = 0  # the corpus's own split; any other number is the seed of a drawn one
FOLDS = 4
_TRAINING_GAINS = 3


@cache
def spectra(split: int) -> Spectra:
    if split == STATED:
        return load_data("esl")
    data = spectra(STATED)
    return replace(data, is_test=drawn_split(data.labels, data.speakers, split), split_seed=split)


class Coding(NamedTuple):
    """As a model's coding, but a peer may go below 4 bits."""

    bits: int
    step: float
    offset: float

    @property
    def largest(self) -> int:
        return (1 << self.bits) - 1

    def encode(self, values: Floats) -> Integers:
        codes = np.rint((values - self.offset) / self.step)
        return np.clip(codes, 0, self.largest).astype(np.int64)


class Peer:
    """With `coding` and `integer_class`, it is scored just as a model is."""

    front_end = LogPeriodogram()


@dataclass(frozen=True, eq=False)
class Frames:
    values: Floats
    truth: Integers
    speakers: Integers
    classes: int

    @classmethod
    def of(cls, task: Task, split: int, part: str) -> "Frames":
        rows = spectra(split).subset(part, task.classes)
        truth = np.argmax(rows.labels[:, None] == np.array(task.classes), axis=1)
        speakers = np.unique(rows.speakers, return_inverse=True)[1]
        return cls(rows.values, truth, speakers, len(task.classes))

    def where(self, keep: Flags) -> "Frames":
        return Frames(self.values[keep], self.truth[keep], self.speakers[keep], self.classes)

    def folds(self) -> list[tuple["Frames", "Frames"]]:
        """Frames to learn from, and those of the speakers held out."""
        held = [self.speakers % FOLDS == fold for fold in range(FOLDS)]
        return [(self.where(~rows), self.where(rows)) for rows in held]

    def coded_under_gain(self, bits: int) -> tuple[Coding, Integers, Integers]:
        """Each frame at several loudnesses, in codes that clip only the rarest values."""
        draws = np.random.default_rng(1).random((_TRAINING_GAINS, len(self.values), 1))
        shares = (np.arange(_TRAINING_GAINS)[:, None, None] + draws) / _TRAINING_GAINS
        values = np.concatenate(self.values + (2 * shares - 1) * GAIN_HEADROOM)
        low, high = np.quantile(values[::7], [0.002, 0.998])
        coding = Coding(bits, (high - low) / (2**bits - 1), low)
        return coding, coding.encode(values), np.tile(self.truth, _TRAINING_GAINS)
