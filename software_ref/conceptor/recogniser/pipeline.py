"""Encoder, evidence and decoder joined: a class out for each frame in."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from software_ref.arrays import Integers
from software_ref.conceptor.recogniser.decoder import Decoder
from software_ref.conceptor.recogniser.encoder import TANH_ENTRIES, Encoder
from software_ref.conceptor.recogniser.evidence import Evidence
from software_ref.conceptor.recogniser.layer import VALUE_BITS, Layer, Values
from software_ref.errors import InputError
from software_ref.record import Record

MID_CODE = 1 << VALUE_BITS - 1  # taken from an unsigned code to make the first layer's input
MAX_DELAY = 512
_BLOCK_FRAMES = 512  # the factors of so many frames stay in cache


class Recogniser(Record, frozen=True):
    """The answer that comes with frame t is about frame t − `delay`."""

    encoder: Encoder
    evidence: Evidence
    decoder: Decoder
    states_per_class: int
    delay: int

    def __post_init__(self) -> None:
        if any((layer.shift is None) == self.is_integer for layer in self.layers):
            raise InputError("the layers and the decoder must be all float or all integer")
        if self.evidence.projection.inputs != self.encoder.width:
            raise InputError(f"the projection must take the encoder's {self.encoder.width} values")
        if self.states_per_class < 1 or self.evidence.states % self.states_per_class:
            raise InputError("each class must have as many states, and at least one")
        if self.encoder.bias is not None and self.encoder.bias.shape[0] != self.classes:
            raise InputError(f"the bias needs a row for each of {self.classes} classes")
        if not 0 <= self.delay <= MAX_DELAY:
            raise InputError(f"the delay must be 0 to {MAX_DELAY} frames, got {self.delay}")
        self.decoder.check_states(self.evidence.states)

    @property
    def is_integer(self) -> bool:
        """Whether this is the exact form that hardware has."""
        return self.decoder.is_integer

    @property
    def classes(self) -> int:
        """How many classes there are."""
        return self.evidence.states // self.states_per_class

    @property
    def layers(self) -> tuple[Layer, ...]:
        """Every layer, in the order that a frame meets them."""
        encoder, evidence = self.encoder, self.evidence
        layers = encoder.inputs, encoder.reservoir, evidence.projection
        return (*layers, evidence.factors, evidence.centres)

    @property
    def multiplies(self) -> int:
        """Multiply-accumulates a frame, with the squares and the bias."""
        weighted = sum(layer.inputs * layer.outputs for layer in self.layers)
        biased = 0 if self.encoder.bias is None else self.encoder.neurons
        return weighted + self.evidence.factors.outputs + biased

    @property
    def integer_bytes(self) -> int:
        """All constants at the integer form's widths. A sign shares two bytes with an offset, and
        a state with no transition into it still takes the two bytes of one."""
        rows = sum((layer.inputs + 2) * layer.outputs for layer in self.layers)
        unreached = self.evidence.states - len(np.unique(self.decoder.targets.values))
        bias = 0 if self.encoder.bias is None else self.encoder.bias.values.size
        return rows + 2 * (self.decoder.transitions + unreached) + bias + TANH_ENTRIES

    def label(self, batches: Iterable[Integers]) -> Iterator["Trace"]:
        """One recording, with the delay taken out."""
        run = Run(self)
        return (run.feed(codes).after(early) for codes, early in flushed(batches, self.delay))


def flushed(batches: Iterable[Integers], delay: int) -> Iterator[tuple[Integers, int]]:
    """The batches, and then the last frame held until all is said; each with the number of its
    answers that are about the time before the recording."""
    early, last = delay, None
    for codes in filter(len, batches):
        yield codes, early
        early, last = max(early - len(codes), 0), codes[-1:]
    if last is not None and delay:
        yield np.repeat(last, delay, axis=0), early


class Trace(NamedTuple):
    """What each stage gave for each frame."""

    responses: Values  # channels, then reservoir states
    projected: Values
    evidence: Values
    classes: Integers

    def after(self, frames: int) -> "Trace":
        """Without the first `frames`."""
        return Trace(*(stage[frames:] for stage in self))


class Run:
    """A recogniser on its way through one recording. It starts as if after class 0."""

    def __init__(self, recogniser: Recogniser) -> None:
        from software_ref.conceptor.recogniser.viterbi import Viterbi  # loads Numba

        self.recogniser = recogniser
        self.viterbi = Viterbi(recogniser.decoder, recogniser.evidence.states)
        encoder = recogniser.encoder
        self.recent = np.empty((0, encoder.reservoir.inputs), encoder.inputs.matrix.dtype)

    def feed(self, codes: Integers) -> Trace:
        """The codes of one or more frames."""
        recogniser = self.recogniser
        values = codes.astype(self.recent.dtype) - MID_CODE
        size = _BLOCK_FRAMES if recogniser.encoder.bias is None else 1  # the bias closes a loop
        blocks = [self._step(values[start : start + size]) for start in range(0, len(values), size)]
        return Trace(*map(np.concatenate, zip(*blocks, strict=True)))

    def _step(self, values: Values) -> Trace:
        encoder, evidence = self.recogniser.encoder, self.recogniser.evidence
        states = self.recogniser.states_per_class
        previous = np.array([self.viterbi.best // states])
        responses = encoder.respond(values, previous, self.recent[-1] if len(self.recent) else None)
        known = np.concatenate([self.recent, responses])
        projected = evidence.projection(encoder.vectors(known, skip=len(self.recent)))
        self.recent = known[-max(encoder.taps) - 1 :]
        fit = evidence(projected)
        return Trace(responses, projected, fit, self.viterbi.advance(fit) // states)
