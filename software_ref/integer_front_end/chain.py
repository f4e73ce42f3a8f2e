"""Run a front end's integer steps on 16-bit samples."""

from collections.abc import Collection, Iterable, Iterator
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from software_ref.arrays import Integers
from software_ref.coding import Coding
from software_ref.errors import InputError
from software_ref.integer_front_end.builder import StepBuilder
from software_ref.integer_front_end.framing import Framing
from software_ref.integer_front_end.resonators import Resonators
from software_ref.integer_front_end.streams import PCM
from software_ref.record import Record
from software_ref.step import Frames


@runtime_checkable
class HasIntegerSteps(Protocol):
    """A front end of audio that hardware can compute."""

    bins: int
    rate: int
    window_length: int
    hop: int
    full_scale: float

    @property
    def framing(self) -> Framing | Resonators:
        """Its first step."""

    def add_integer_steps(self, builder: StepBuilder) -> None:
        """Add the steps from frames to codes."""


class IntegerFrontEnd:
    """The exact integer form of a front end and a coding, which PCM cores equal bit for bit.

    `stages` holds each step by the name of the stream that it gives, from `frames` to `codes`.
    `needed` names the 1-based bins that will be read. A spectrum that is computed bin by bin, and
    not by an FFT, then gives the others no power.

    >>> from software_ref.front_end import MelBands
    >>> integer = IntegerFrontEnd(MelBands(), Coding.spanning(-14.0, 20.0))
    >>> integer.codes(np.zeros(480, np.int16)).shape
    (3, 26)
    """

    def __init__(
        self, front_end: Record, coding: Coding, needed: Collection[int] | None = None
    ) -> None:
        if not isinstance(front_end, HasIntegerSteps):
            raise InputError(
                f"the front end {front_end.__struct_config__.tag!r} ({front_end}) has no integer "
                "form; train the model on audio with one that has, such as log-periodogram or "
                "mel-bands, or give its core codes"
            )
        self.front_end: HasIntegerSteps = front_end
        self.coding, self.framing = coding, front_end.framing
        needed = needed or range(1, front_end.bins + 1)
        builder = StepBuilder(self.framing, front_end.full_scale, coding, needed)
        front_end.add_integer_steps(builder)
        self.stages = builder.steps

    def streams(self, samples: ArrayLike) -> dict[str, Frames]:
        """What every stage gives for one recording's 16-bit samples."""
        streams, frames = {}, Frames(_checked(samples)[:, None])
        for name, stage in self.stages.items():
            frames = streams[name] = stage(frames)
        return streams

    def codes(self, samples: ArrayLike) -> Integers:
        """The (frames × bins) codes of 16-bit samples, where frame k starts at sample k · hop."""
        nothing = np.empty((0, self.front_end.bins), np.int64)
        return np.concatenate([nothing, *self.stream([_checked(samples)])])

    def stream(self, blocks: Iterable[Integers]) -> Iterator[Integers]:
        """Batches of those codes, for one recording's blocks of samples."""
        for frames in self.framing.stream(blocks):
            for stage in list(self.stages.values())[1:]:
                frames = stage(frames)
            yield frames.values


def _checked(samples: ArrayLike) -> Integers:
    pcm = np.asarray(samples)
    if pcm.ndim != 1 or pcm.dtype.kind not in "iu":
        raise InputError(
            f"expected one channel of 16-bit integers, got {pcm.dtype} of shape {pcm.shape}; "
            "`to_pcm` makes them from floats within ±1"
        )
    if pcm.size and not PCM.low <= pcm.min() <= pcm.max() <= PCM.high:
        raise InputError(f"16-bit samples must lie between {PCM.low} and {PCM.high}")
    return pcm
