"""Fit one form of a model, in two passes over its examples."""

from collections.abc import Callable, Iterator

import numpy as np
from msgspec.structs import replace

from software_ref.arrays import Floats, Integers
from software_ref.conceptor.recogniser import Encoder, Recogniser, Run
from software_ref.conceptor.recogniser.layer import Values
from software_ref.conceptor.recogniser.pipeline import MID_CODE
from software_ref.conceptor.statistics import Moments, count_transitions
from software_ref.conceptor.training.conceptors import discriminant_projection, fit_evidence
from software_ref.conceptor.training.decoders import fit_decoder
from software_ref.conceptor.training.encoders import bias_conceptors, draw_encoder
from software_ref.conceptor.training.examples import Examples, PieceBatch
from software_ref.conceptor.training.rounding import rounded
from software_ref.conceptor.training.settings import DEFAULT_KILOBYTES, Layout
from software_ref.errors import InputError, option
from software_ref.record.stored_array import StoredArray

_FLOAT_DIMENSIONS = 24, 56  # the fewest and the most; between them, one for two states
_INTEGER_DIMENSIONS = 8, 48
_FLOAT_DIMENSIONS_A_RANK, _INTEGER_DIMENSIONS_A_RANK = 3, 11
_LOWEST_RANK = 2
_TRANSITIONS_A_STATE = 3.5


class Fit:
    """The statistics of the examples under one layout, from which either form is made.

    With a `guide`, the reservoir is biased by that fit's answer for the previous frame. `tick` is
    told the number of frames in each batch that is done.
    """

    def __init__(
        self,
        examples: Examples,
        layout: Layout,
        classes: int,
        guide: "Fit | None" = None,
        tick: Callable[[int], None] = lambda frames: None,
    ) -> None:
        self.examples, self.layout, self.tick = examples, layout, tick
        paths = (piece.states(layout) for piece in examples.pieces if layout.context)
        self.transitions = count_transitions(paths, classes * layout.states)
        self.encoder = draw_encoder(examples, layout, examples.seed)
        self.guide = guide.integer() if guide else None
        if guide:
            self.encoder = self._biased(self.encoder, classes)
        wide = Moments(classes * layout.states, self.encoder.width, pooled=True)
        for vectors, states in self._vectors():
            wide.add(vectors, states)
        dimensions = min(
            int(np.clip(len(wide.counts) // 2, *_FLOAT_DIMENSIONS)), self.encoder.width
        )
        self.projection = discriminant_projection(wide, self.encoder, dimensions)
        self.moments = Moments(classes * layout.states, dimensions, pooled=False)
        for vectors, states in self._vectors():
            self.moments.add(self.projection(vectors), states)

    def real(self) -> Recogniser:
        """The float form, with every dimension."""
        return self._recogniser(self.projection.outputs, small=False)

    def integer(self, kilobytes: float | None = None) -> Recogniser:
        """The one with the most dimensions that fits. With no budget given, the smallest serves
        even where it is over `DEFAULT_KILOBYTES`."""
        low, high = (min(each, self.projection.outputs) for each in _INTEGER_DIMENSIONS)
        best, budget = self._recogniser(low, small=True), kilobytes or DEFAULT_KILOBYTES
        if kilobytes is not None and best.integer_bytes > 1000 * kilobytes:
            raise InputError(
                f"the smallest 8-bit model of these {best.classes} classes takes "
                f"{best.integer_bytes / 1000:.1f} kB; raise {option('kilobytes')}, "
                f"or name fewer {option('classes')}"
            )
        while low < high:
            middle = (low + high + 1) // 2
            if (tried := self._recogniser(middle, small=True)).integer_bytes <= 1000 * budget:
                low, best = middle, tried
            else:
                high = middle - 1
        return rounded(best, self.moments.means[:, :low])

    def _recogniser(self, dimensions: int, small: bool) -> Recogniser:
        layout = self.layout
        per_rank = _INTEGER_DIMENSIONS_A_RANK if small else _FLOAT_DIMENSIONS_A_RANK
        evidence = fit_evidence(
            self.projection,
            self.moments,
            layout,
            copies=self.examples.copies,
            dimensions=dimensions,
            rank=min(max(dimensions // per_rank, _LOWEST_RANK), dimensions),
            shared=small or layout.states == 1,
        )
        most = round(_TRANSITIONS_A_STATE * evidence.states) if small else None
        decoder = fit_decoder(self.transitions, layout, most)
        return Recogniser(self.encoder, evidence, decoder, layout.states, layout.reach + layout.lag)

    def _vectors(self) -> Iterator[tuple[Values, Integers]]:
        for batch in self.examples.batches(self.layout):
            responses = self.encoder.respond(batch.frames, self._previous(batch))
            yield (
                self.encoder.vectors(responses).reshape(batch.states.size, -1),
                batch.states.ravel(),
            )
            self.tick(batch.states.size)

    def _previous(self, batch: PieceBatch) -> Integers | None:
        """The conceptors learn under the bias that they will meet: a model's own last answer."""
        if self.guide is None:
            return None
        prompt = replace(self.guide, decoder=replace(self.guide.decoder, lag=0))
        codes = batch.frames.astype(np.int64).transpose(1, 0, 2) + MID_CODE
        answers = np.column_stack([Run(prompt).feed(piece).classes for piece in codes])
        return np.vstack([np.zeros_like(answers[:1]), answers[:-1]])

    def _biased(self, encoder: Encoder, classes: int) -> Encoder:
        states = self.layout.states
        energy = Moments(classes, encoder.neurons, pooled=True)
        for batch in self.examples.batches(self.layout):
            squares = np.square(encoder.respond(batch.frames)[..., encoder.channels :])
            energy.add(squares.reshape(-1, encoder.neurons), batch.states.ravel() // states)
        moves: Floats = self.transitions.reshape(classes, states, classes, states).sum(axis=(1, 3))
        following = moves / np.maximum(moves.sum(axis=1, keepdims=True), 1)
        return replace(encoder, bias=StoredArray.of(bias_conceptors(energy.means, following)))
