"""Score a model on labelled spectra."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from software_ref.arrays import Floats, Integers
from software_ref.coding import GAIN_HEADROOM
from software_ref.data.spectra import Spectra, Split, class_indices
from software_ref.errors import InputError
from software_ref.model_file import QuantileModel

GAIN_DRAWS = 20
SILENCE = ("h#", "sil", "silence")


@dataclass(frozen=True)
class Evaluation:
    classes: list[str]
    frames: int
    errors: int
    accuracy: float
    integer_errors: int  # of the integer form, which is what the hardware computes
    integer_accuracy: float
    accuracy_under_gain: float  # of the integer form, with each frame up to 12 dB louder or softer
    confusion: list[list[int]]  # rows are true classes, columns the answers
    accuracy_without_silence: float | None = None  # of the other classes, if one is silence


def evaluate(model: QuantileModel, data: Spectra, split: Split = "test") -> Evaluation:
    """Score the rows of `split` that belong to the model's classes."""
    model.front_end.check_source(data.front_end)
    names = data.resolve_classes(model.classes)
    rows = data.subset(split, names)
    if not len(rows):
        raise InputError(f"the {split} split has no rows of {', '.join(names)}; try --split all")
    truth = class_indices(rows.labels, names)
    answers = class_indices(model.predict(rows.values), model.classes)
    confusion = np.zeros((len(names), len(names)), int)
    np.add.at(confusion, (truth, answers), 1)
    errors = int(np.sum(answers != truth))
    integer_errors = int(np.sum(model.integer_class(model.encode(rows.values)) != truth))
    sound = ~np.isin(np.char.lower(names), SILENCE)[truth]
    return Evaluation(
        list(model.classes),
        len(rows),
        errors,
        1 - errors / len(rows),
        integer_errors,
        1 - integer_errors / len(rows),
        accuracy_under_gain(model, rows.values, truth),
        confusion.tolist(),
        float(np.mean((answers == truth)[sound])) if 0 < sound.sum() < len(sound) else None,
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
