"""A conceptor model of labelled sound: its float form, its 8-bit form and its front end."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike

from software_ref.arrays import Floats, Integers, Names
from software_ref.coding import DECIBEL, Coding
from software_ref.conceptor.recogniser import Recogniser, Run, Trace
from software_ref.conceptor.recogniser.layer import VALUE_BITS
from software_ref.errors import InputError
from software_ref.front_end import AudioFrontEnd
from software_ref.record import Record
from software_ref.workers import on_one_thread

if TYPE_CHECKING:
    from software_ref.audio.recording import Recording

SNIPPET_FRAMES = 5
SNIPPET_MIDDLE = SNIPPET_FRAMES // 2


class ConceptorTraining(Record, frozen=True):
    frames: int  # the snippets that lie wholly inside a segment
    augmentation: str
    unheard: tuple[str, ...]  # classes with no training frames, which are never the answer
    seed: int
    split_seed: int


class ConceptorModel(Record, frozen=True, tag="conceptor", tag_field="kind"):
    """Its methods take the frames of one recording, in order."""

    classes: tuple[str, ...]
    front_end: AudioFrontEnd
    coding: Coding
    integer: Recogniser
    real: Recogniser | None = None
    training: ConceptorTraining | None = None

    def __post_init__(self) -> None:
        if len(set(self.classes)) != len(self.classes) or len(self.classes) < 2:
            raise InputError("a model needs two or more classes, with different names")
        if self.coding.bits != VALUE_BITS:
            raise InputError(f"a conceptor model's input has {VALUE_BITS} bits")
        for form, is_integer in ((self.integer, True), (self.real, False)):
            expected = (is_integer, len(self.classes), self.front_end.bins)
            if form and (form.is_integer, form.classes, form.encoder.inputs.inputs) != expected:
                raise InputError("each form must fit its name, the classes and the front end")

    @property
    def best_form(self) -> Recogniser:
        return self.real or self.integer

    @property
    def look_ahead_ms(self) -> float:
        """How long after a five-frame snippet has ended its answer comes."""
        frames = max(self.best_form.delay - SNIPPET_MIDDLE, 0)
        return 1000 * frames * self.front_end.hop / self.front_end.rate

    def with_bits(self, bits: int) -> "ConceptorModel":
        """The integer form alone."""
        check_conceptor_bits(bits)
        return replace(self, real=None)

    def encode(self, frames: ArrayLike) -> Integers:
        return self.coding.encode(self.front_end.check(frames))

    def traces(self, batches: Iterable[Floats]) -> Iterator[Trace]:
        """Run the best form on a recording that arrives in batches of frames."""
        return self.best_form.label(map(self.encode, batches))

    def class_indices(self, frames: ArrayLike) -> Integers:
        traces = self.traces([self.front_end.check(frames)])
        return np.concatenate([np.empty(0, np.int64), *(trace.classes for trace in traces)])

    def predict(self, frames: ArrayLike) -> Names:
        """A class for each frame."""
        return np.array(self.classes)[self.class_indices(frames)]

    def answers(
        self,
        recording: "Recording",
        decibels: float = 0.0,
        progress: Callable[[float], None] = lambda done: None,
    ) -> Iterator[Integers]:
        """Batches of a class index for each whole frame of a recording, played so much louder."""
        from software_ref.audio.features import stream_features  # loads libsndfile

        gain = decibels * DECIBEL
        batches = stream_features(recording, self.front_end, progress=progress)
        louder = (self.front_end.louder(frames, gain) for frames in batches)
        return on_one_thread(trace.classes for trace in self.traces(louder))

    def integer_trace(self, codes: ArrayLike) -> Trace:
        """What hardware computes after a reset: it answers every frame, `delay` frames late."""
        return Run(self.integer).feed(self.coding.check(codes, self.front_end.bins))

    @property
    def headline(self) -> str:
        return f"conceptors of {len(self.classes)} classes, {self.look_ahead_ms:g} ms of look-ahead"

    def __str__(self) -> str:
        lines = [f"{self.headline.capitalize()}, on {self.front_end}"]
        if self.real:
            lines.append(f"  float: {_sizes(self.real)}")
        lines.append(
            f"  8-bit: {_sizes(self.integer)}; {self.integer.multiplies:,} multiply-accumulates "
            f"a frame, {self.integer.integer_bytes / 1000:.1f} kB"
        )
        return "\n".join(lines)


def check_conceptor_bits(bits: int) -> None:
    if bits != VALUE_BITS:
        raise InputError(
            f"a conceptor model's integer form has {VALUE_BITS} bits, not {bits}; "
            f"use --bits {VALUE_BITS} or leave it out"
        )


def _sizes(form: Recogniser) -> str:
    biased = "" if form.encoder.bias is None else " biased by the previous class"
    return (
        f"{form.encoder.neurons} neurons{biased}, {form.evidence.dimensions} dimensions, "
        f"rank {form.evidence.rank}, {form.evidence.states} states"
    )
