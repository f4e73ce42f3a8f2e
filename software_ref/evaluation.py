"""Score a model on labelled spectra."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from software_ref.arrays import Floats, Integers
from software_ref.coding import GAIN_HEADROOM
from software_ref.data.spectra import Spectra, Split, class_indices
from software_ref.errors import InputError
from software_ref.model_file import QuantileModel
from software_ref.scores import Scores, score

GAIN_DRAWS = 20


@dataclass(frozen=True)
class Evaluation(Scores):
    integer_errors: int  # of the integer form, which is what the hardware computes
    integer_accuracy: float
    accuracy_under_gain: float  # of the integer form, with each frame up to 12 dB louder or softer


def evaluate(model: QuantileModel, data: Spectra, split: Split = "test") -> Evaluation:
    """Score the rows of `split` that belong to the model's classes, and their clips if any."""
    model.front_end.check_source(data.front_end)
    names = data.resolve_classes(model.classes)
    rows = data.subset(split, names)
    if not len(rows):
        raise InputError(f"the {split} split has no rows of {', '.join(names)}; try --split all")
    truth = class_indices(rows.labels, names)
    training = data.chosen("train", names)
    scores = score(
        model.classes,
        truth,
        class_indices(model.predict(rows.values), model.classes),
        training=class_indices(data.labels[training], names),
        clips=rows.clips,
        training_clips=None if data.clips is None else data.clips[training],
    )
    integer_errors = int(np.sum(model.integer_class(model.encode(rows.values)) != truth))
    return Evaluation(
        **vars(scores),
        integer_errors=integer_errors,
        integer_accuracy=1 - integer_errors / len(rows),
        accuracy_under_gain=accuracy_under_gain(model, rows.values, truth),
    )


def accuracy_under_gain(
    model: QuantileModel, values: Floats, truth: Integers, seed: int = 0
) -> float:
    gains = np.random.default_rng(seed).uniform(-1, 1, (GAIN_DRAWS, len(values), 1)) * GAIN_HEADROOM
    louder = (values + gain * model.front_end.gain_response for gain in gains)
    return float(np.mean([model.integer_class(model.coding.encode(x)) == truth for x in louder]))


class Discriminant(Protocol):
    @property
    def classes(self) -> tuple[str, str]: ...

    def decision_function(self, spectra: Floats) -> Floats: ...


class Separation(NamedTuple):
    frames: int
    errors: int
    fisher: float  # the paper's (8), with sample variances

    @property
    def error_rate(self) -> float:
        return self.errors / self.frames


def separation(
    model: Discriminant, data: Spectra, split: Split, ties_are_errors: bool = False
) -> Separation:
    """How a real-valued discriminant parts two classes. The paper counts f = θ as an error."""
    first, second = (
        model.decision_function(data.subset(split, [name]).values) for name in model.classes
    )
    errors = np.sum(first >= 0 if ties_are_errors else first > 0) + np.sum(second <= 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        fisher = (first.mean() - second.mean()) ** 2 / (first.var(ddof=1) + second.var(ddof=1))
    return Separation(len(first) + len(second), int(errors), float(fisher))
