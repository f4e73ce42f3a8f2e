"""The part of a recording that a chain listens to, with its labels."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from software_ref.arrays import Floats
from software_ref.audio import Recording, Segment
from software_ref.chain.boundaries import boundaries_of
from software_ref.chain.reference import cochlea_of
from software_ref.data.folder_layout import beside
from software_ref.errors import InputError, option
from software_ref.front_end import Cochlea
from software_ref.model import Model


@dataclass(frozen=True)
class Excerpt:
    """Part of a recording, as a cochlea hears it. `Excerpt.of` makes one."""

    recording: Recording
    bank: Cochlea
    first: int  # samples at the bank's rate
    stop: int
    segments: list[Segment] | None = None  # of the whole recording

    @classmethod
    def of(
        cls,
        model: Model,
        recording: Recording,
        segments: list[Segment] | None = None,
        start: float | None = None,
        end: float | None = None,
    ) -> Self:
        """From `start` to `end` seconds, at the rate of the model's cochlea."""
        bank = cochlea_of(model)
        recording.check_fits(bank, max(model.bins_read))
        start, until = (
            start or 0.0,
            min(recording.seconds if end is None else end, recording.seconds),
        )
        least = bank.window_length / bank.rate
        if not (start >= 0 and until - start >= least):
            raise InputError(
                f"cannot take {start:g} to {until:g} s of {recording.path}, which lasts "
                f"{recording.seconds:.2f} s; choose {1000 * least:.0f} ms or more with "
                f"{option('start')} and {option('end')}"
            )
        stop = min(round(until * bank.rate), recording.samples_at(bank.rate))
        return cls(recording, bank, round(start * bank.rate), stop, segments)

    @property
    def start(self) -> float:
        """In seconds from the start of the recording."""
        return self.first / self.bank.rate

    @property
    def seconds(self) -> float:
        """Its length."""
        return (self.stop - self.first) / self.bank.rate

    @property
    def boundaries(self) -> list[float]:
        """The seconds within it at which the label changes."""
        inside = (self.start, self.start + self.seconds)
        return [time for time in boundaries_of(self.segments or []) if inside[0] < time < inside[1]]

    def read(self) -> Floats:
        """Its samples, with full scale at ±1."""
        parts, done = [], 0
        for block in self.recording.blocks_for(self.bank):
            parts.append(block[max(self.first - done, 0) : self.stop - done].copy())
            if (done := done + len(block)) >= self.stop:
                break
        return np.concatenate(parts)


def labels_beside(audio: Path) -> Path | None:
    """The label file of the same name, if there is one."""
    try:
        labels = beside(audio).labels
    except InputError:
        return None
    assert isinstance(labels, Path)
    return labels
