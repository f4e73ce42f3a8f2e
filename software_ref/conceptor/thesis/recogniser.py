"""Train class conceptors on snippets, and classify with or without a bias (sections 3.2 to 3.4)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from software_ref.arrays import Floats, Integers
from software_ref.conceptor.reservoir import Reservoir, draw_reservoir
from software_ref.conceptor.thesis import evidence
from software_ref.conceptor.thesis.biasing import Bias, Contexts
from software_ref.conceptor.thesis.snippets import Snippets

_BATCH = 2048
_HELD_OUT_FOLDS = 4
CENTRED_APERTURE = 4.0
POOLED_EXAMPLES = 1500


@dataclass(frozen=True)
class Recipe:
    """The defaults are the thesis's."""

    neurons: int = 50
    input_scale: float = 1.0
    bias_scale: float = 0.1
    standardised: bool = False
    centred: bool = False  # evidence.Centred in place of evidence.Classical
    state_gain: float = 1.0  # of the states in z, beside the input


class Steering(NamedTuple):
    """A bias, and the context of every snippet."""

    bias: Bias
    contexts: Contexts

    def conceptors(self, rows: Integers) -> Floats:
        return self.bias.conceptors(self.contexts[rows])


@dataclass(frozen=True, eq=False)
class Encoder:
    """From a snippet to z. The reservoir starts each snippet at rest."""

    recipe: Recipe
    reservoir: Reservoir
    mean: Floats
    deviation: Floats

    @classmethod
    def draw(cls, recipe: Recipe, training: Snippets, seed: int) -> Self:
        frames = training.windows[:, 0]
        mean, deviation = np.zeros_like(frames[0]), np.ones_like(frames[0])
        if recipe.standardised:
            mean[:], spread = frames.mean(axis=0, dtype=float), frames.std(axis=0, dtype=float)
            deviation[spread > 0] = spread[spread > 0]
        reservoir = draw_reservoir(
            recipe.neurons,
            frames.shape[1],
            seed,
            input_scale=recipe.input_scale,
            bias_scale=recipe.bias_scale,
        )
        return cls(recipe, reservoir, mean, deviation)

    def states(self, windows: Floats, conceptors: Floats | None = None) -> Floats:
        return self.reservoir.run((windows - self.mean) / self.deviation, conceptors)

    def vectors(self, windows: Floats, conceptors: Floats | None = None) -> Floats:
        """Equation 1.5, a row for each snippet."""
        states = self.recipe.state_gain * self.states(windows, conceptors)
        inputs = (windows - self.mean) / self.deviation
        return np.concatenate([states, inputs], axis=2).reshape(len(windows), -1)

    def state_correlations(self, training: Snippets) -> Floats:
        """Equation 1.2 for each class."""
        size = self.reservoir.size
        sums = np.zeros((len(training.classes), size, size))
        for label, rows in _by_class(training):
            states = self.states(training.windows[rows]).astype(float)
            sums[label] += np.tensordot(states, states, ((0, 1), (0, 1))) / states.shape[1]
        return sums / np.maximum(training.counts, 1)[:, None, None]

    def moments(self, training: Snippets, steering: Steering | None = None) -> evidence.Moments:
        size = 1 + self.vectors(training.windows[:1]).size
        sums = np.zeros((len(training.classes), size, size))
        for label, rows in _by_class(training):
            conceptors = steering.conceptors(rows) if steering else None
            z = evidence.with_ones(self.vectors(training.windows[rows], conceptors)).astype(float)
            sums[label] += z.T @ z
        return evidence.Moments(sums)


@dataclass(frozen=True, eq=False)
class Recogniser:
    encoder: Encoder
    classes: evidence.Classical | evidence.Centred
    class_count: int

    @classmethod
    def train(cls, encoder: Encoder, training: Snippets, steering: Steering | None = None) -> Self:
        """The thesis learns its classes with no bias; `steering` learns them under one."""
        moments = encoder.moments(training, steering)
        classes = (
            evidence.Centred(moments, CENTRED_APERTURE, POOLED_EXAMPLES)
            if encoder.recipe.centred
            else evidence.Classical(moments)
        )
        return cls(encoder, classes, len(training.classes))

    def evidence(self, windows: Floats, steering: Steering | None = None) -> Floats:
        """snippets × classes, with no bias or with contexts that are already known."""
        found = np.empty((len(windows), self.class_count))
        for rows in _batches(np.arange(len(windows))):
            conceptors = steering.conceptors(rows) if steering else None
            found[rows] = self.classes.evidence(self.encoder.vectors(windows[rows], conceptors))
        return found

    def listen(self, snippets: Snippets, bias: Bias) -> Floats:
        """Evidence online: each snippet is biased by this recogniser's evidence for the last.

        The sentences advance together, so that each step is one batch.
        """
        found = np.empty((len(snippets), self.class_count))
        contexts = bias.opening(int(np.sum(snippets.positions == 0)))
        for rows in snippets.steps():
            contexts = contexts[: len(rows)]
            found[rows] = self.evidence(snippets.windows[rows], Steering(bias, contexts))
            contexts = bias.after(contexts, found[rows])
        return found


def held_out_evidence(encoder: Encoder, training: Snippets) -> Floats:
    """Unbiased evidence for each snippet from classes learned on other speakers.

    It errs as evidence will at test time, so classes learned under it do not trust it too far.
    """
    found = np.empty((len(training), len(training.classes)))
    for fold in training.speaker_folds(_HELD_OUT_FOLDS):
        others = Recogniser.train(encoder, training.only(~fold))
        found[fold] = others.evidence(training.windows[fold])
    return found


def _by_class(training: Snippets) -> Iterator[tuple[int, Integers]]:
    for label in range(len(training.classes)):
        for rows in _batches(np.flatnonzero(training.labels == label)):
            yield label, rows


def _batches(rows: Integers) -> Iterator[Integers]:
    return (rows[first : first + _BATCH] for first in range(0, len(rows), _BATCH))
