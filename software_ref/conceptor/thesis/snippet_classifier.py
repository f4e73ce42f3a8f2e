"""Train class conceptors on snippets, and classify with or without a bias (sections 3.2 to 3.4)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from software_ref.arrays import Floats, Integers
from software_ref.conceptor.reservoir import Reservoir, draw_reservoir
from software_ref.conceptor.statistics import Moments
from software_ref.conceptor.thesis.biasing import Bias, Steering
from software_ref.conceptor.thesis.evidence import Centred, Classical
from software_ref.conceptor.thesis.snippets import Snippets

_BATCH = 2048
_HELD_OUT_FOLDS = 4


def _no_bias(rows: Integers) -> None:
    return None


@dataclass(frozen=True)
class Recipe:
    """How a snippet is encoded and judged. The defaults are the thesis's."""

    neurons: int = 50
    input_scale: float = 1.0
    bias_scale: float = 0.1
    standardised: bool = False
    centred: bool = False  # Centred evidence in place of Classical
    state_gain: float = 1.0  # of the states in z, beside the input


@dataclass(frozen=True, eq=False)
class SnippetEncoder:
    """From a snippet to z. The reservoir starts each snippet at rest."""

    recipe: Recipe
    reservoir: Reservoir
    mean: Floats
    deviation: Floats

    @classmethod
    def draw(cls, recipe: Recipe, training: Snippets, seed: int) -> Self:
        """With a reservoir from `seed`, and the training snippets' scales."""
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
        """Snippets × frames × neurons, under the bias conceptors if there are any."""
        return self.reservoir.run((windows - self.mean) / self.deviation, conceptors)

    def vectors(self, windows: Floats, conceptors: Floats | None = None) -> Floats:
        """Equation 1.5, a row for each snippet."""
        states = self.recipe.state_gain * self.states(windows, conceptors)
        inputs = (windows - self.mean) / self.deviation
        return np.concatenate([states, inputs], axis=2).reshape(len(windows), -1)

    def state_correlations(self, training: Snippets) -> Floats:
        """Equation 1.2 for each class."""
        moments = Moments(len(training.classes), self.reservoir.size, pooled=False)
        for rows in _labelled_batches(training):
            states = self.states(training.windows[rows]).astype(float)
            moments.add(np.concatenate(states), training.labels[rows].repeat(states.shape[1]))
        return moments.correlations

    def moments(self, training: Snippets, steering: Steering = _no_bias) -> Moments:
        """Those of z, for each class."""
        size = self.vectors(training.windows[:1]).size
        moments = Moments(len(training.classes), size, pooled=False)
        for rows in _labelled_batches(training):
            vectors = self.vectors(training.windows[rows], steering(rows))
            moments.add(vectors.astype(float), training.labels[rows])
        return moments


class SnippetClassifier:
    """A conceptor for each class. The thesis learns them with no bias; `steering` sets one."""

    def __init__(
        self, encoder: SnippetEncoder, training: Snippets, steering: Steering = _no_bias
    ) -> None:
        form = Centred if encoder.recipe.centred else Classical
        self.encoder, self.classes = encoder, form(encoder.moments(training, steering))

    def __call__(self, snippets: Snippets, steering: Steering = _no_bias) -> Floats:
        """Evidence, as snippets × classes, with no bias or with biases that are already known."""
        batches = _batches(np.arange(len(snippets)))
        return np.vstack(
            [self._evidence(snippets.windows[rows], steering(rows)) for rows in batches]
        )

    def listen(self, snippets: Snippets, bias: Bias) -> Floats:
        """Evidence online: each snippet is biased by this classifier's evidence for the last.

        The sentences advance together, so that each step is one batch.
        """
        found = np.empty((len(snippets), len(snippets.classes)))
        contexts = bias.opening(int(np.sum(snippets.positions == 0)))
        for rows in snippets.steps():
            contexts = contexts[: len(rows)]
            found[rows] = self._evidence(snippets.windows[rows], bias.conceptors(contexts))
            contexts = bias.after(contexts, found[rows])
        return found

    def _evidence(self, windows: Floats, conceptors: Floats | None) -> Floats:
        return self.classes.evidence(self.encoder.vectors(windows, conceptors))


def held_out_evidence(encoder: SnippetEncoder, training: Snippets) -> Floats:
    """Unbiased evidence for each snippet from classes learned on other speakers.

    It errs as evidence will at test time, so classes learned under it do not trust it too far.
    """
    found = np.empty((len(training), len(training.classes)))
    for fold in training.speaker_folds(_HELD_OUT_FOLDS):
        found[fold] = SnippetClassifier(encoder, training.only(~fold))(training.only(fold))
    return found


def _labelled_batches(training: Snippets) -> list[Integers]:
    """In order of class, so that each batch adds to few correlation matrices."""
    return _batches(np.argsort(training.labels, kind="stable")[np.sum(~training.labelled) :])


def _batches(rows: Integers) -> list[Integers]:
    return np.split(rows, range(_BATCH, len(rows), _BATCH))
