"""A model that is defined from 16-bit samples on, and so answers exactly as its hardware does."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from software_ref.arrays import Integers, Names
from software_ref.coding import Coding
from software_ref.conceptor.model import ConceptorModel, ConceptorTraining, check_conceptor_bits
from software_ref.conceptor.recogniser import Run
from software_ref.conceptor.recogniser.pipeline import flushed
from software_ref.errors import InputError
from software_ref.front_end import AudioFrontEnd
from software_ref.integer_front_end import IntegerFrontEnd, to_pcm
from software_ref.record import Record
from software_ref.system.gate import Gate, quiet_frames
from software_ref.workers import on_one_thread

if TYPE_CHECKING:
    from software_ref.audio.recording import Recording


class SystemModel(Record, frozen=True, tag="system", tag_field="kind"):
    """The conceptors hear only the frames that the gate lets through, as if nothing lay between."""

    conceptors: ConceptorModel
    gate: Gate

    def __post_init__(self) -> None:
        discriminant = self.gate.discriminant
        if self.conceptors.real is not None:
            raise InputError("a system holds the conceptors' integer form alone; use with_bits(8)")
        if (discriminant.front_end, discriminant.coding) != (self.front_end, self.coding):
            raise InputError("the gate and the conceptors must share one front end and one coding")
        if self.gate.resting_class not in self.classes:
            raise InputError(f"the resting class {self.gate.resting_class!r} is not a class")

    @property
    def classes(self) -> tuple[str, ...]:
        return self.conceptors.classes

    @property
    def front_end(self) -> AudioFrontEnd:
        return self.conceptors.front_end

    @property
    def coding(self) -> Coding:
        return self.conceptors.coding

    @property
    def training(self) -> ConceptorTraining | None:
        return self.conceptors.training

    @property
    def look_ahead_ms(self) -> float:
        return self.conceptors.look_ahead_ms

    @property
    def resting_index(self) -> int:
        return self.classes.index(self.gate.resting_class)

    def with_bits(self, bits: int) -> "SystemModel":
        check_conceptor_bits(bits)
        return self

    def integer_class(self, codes: ArrayLike) -> Integers:
        """What hardware answers after a reset: a class for every frame, `delay` frames late."""
        return _Listener(self).feed(self.coding.check(codes, self.front_end.bins))

    def label(self, batches: Iterable[Integers]) -> Iterator[Integers]:
        """A class index for each frame of one recording's codes, with the delay taken out."""
        listener, delay = _Listener(self), self.conceptors.integer.delay
        return (listener.feed(codes)[early:] for codes, early in flushed(batches, delay))

    def predict(self, samples: ArrayLike) -> Names:
        """A class for each whole frame of one recording's 16-bit samples."""
        codes = IntegerFrontEnd(self.front_end, self.coding).codes(samples)
        indices: Integers = np.concatenate([np.empty(0, np.int64), *self.label([codes])])
        return np.array(self.classes)[indices]

    def answers(
        self,
        recording: "Recording",
        decibels: float = 0.0,
        progress: Callable[[float], None] = lambda done: None,
    ) -> Iterator[Integers]:
        """Batches of a class index for each whole frame of a recording, played so much louder."""
        codes = recording_codes(self.conceptors, recording, decibels, progress)
        return on_one_thread(self.label(codes))

    @property
    def headline(self) -> str:
        return f"gated {self.conceptors.headline}, from 16-bit samples"

    def __str__(self) -> str:
        gate = self.gate
        network = gate.discriminant.as_network()
        return "\n".join(
            [
                str(self.conceptors),
                f"  gate: awake for {network.classes[1]!r} and {gate.hangover} frames after it; "
                f"asleep, it answers {gate.resting_class!r}",
                *(f"    decision {index}: {rule}" for index, rule in enumerate(network.rules)),
            ]
        )


class _Listener:
    """A system on its way through one recording."""

    def __init__(self, model: SystemModel) -> None:
        self.model, self.run, self.quiet = model, Run(model.conceptors.integer), 0

    def feed(self, codes: Integers) -> Integers:
        gate, classes = self.model.gate, np.full(len(codes), self.model.resting_index)
        quiet = quiet_frames(gate.heard(codes), self.quiet)
        awake = quiet <= gate.hangover
        if awake.any():
            classes[awake] = self.run.feed(codes[awake]).classes
        if len(codes):
            self.quiet = int(quiet[-1])
        return classes


def recording_codes(
    model: ConceptorModel,
    recording: "Recording",
    decibels: float = 0.0,
    progress: Callable[[float], None] = lambda done: None,
) -> Iterator[Integers]:
    """Batches of the integer front end's codes. Sound that is too loud clips, as it would."""
    front_end = model.front_end
    recording.check_fits(front_end)
    chain, gain = IntegerFrontEnd(front_end, model.coding), 10 ** (decibels / 20)
    # The last frame that was given stays held, since the next needs the samples before its own.
    held, given = to_pcm([]), 0
    for block in recording.blocks(front_end.rate, progress):
        held = np.concatenate([held, to_pcm(block * gain)])
        codes = chain.codes(held)
        if len(codes) > given:
            yield codes[given:]
            held, given = held[(len(codes) - 1) * front_end.hop :], 1
