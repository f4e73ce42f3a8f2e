"""Score a model on labelled spectra."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from software_ref.arrays import Floats, Integers
from software_ref.coding import GAIN_HEADROOM
from software_ref.data.spectra import Spectra, Split, class_indices, listed
from software_ref.errors import InputError
from software_ref.model import Model
from software_ref.model_file import QuantileModel
from software_ref.scores import Scores, score

GAIN_DRAWS = 20
_BATCH_VALUES = 2**17  # a batch of frames that stays in cache


@dataclass(frozen=True)
class Evaluation(Scores):
    integer_errors: int  # of the integer form, which is what the hardware computes
    integer_accuracy: float
    accuracy_under_gain: float  # of the integer form, with each frame up to 12 dB louder or softer


def evaluate(model: QuantileModel, data: Spectra, split: Split = "test") -> Evaluation:
    """Score the rows of `split` that belong to the model's classes, and their clips if any."""
    model.front_end.check_source(data.front_end)
    names = data.resolve_classes(model.classes)
    rows = np.flatnonzero(data.chosen(split, names))
    if not len(rows):
        raise InputError(f"the {split} split has no rows of {listed(names)}; try --split all")
    truth, training = class_indices(data.labels[rows], names), data.chosen("train", names)
    answers, integer_answers = np.empty((2, len(rows)), np.int64)
    for batch in row_batches(len(rows), data.front_end.bins):
        values = data.values[rows[batch]]
        answers[batch] = class_indices(
            model.predict(values, "float" if model.has_float_form else "integer"), model.classes
        )
        integer_answers[batch] = model.integer_class(model.encode(values))
    scores = score(
        model.classes,
        truth,
        answers,
        training=class_indices(data.labels[training], names),
        clips=None if data.clips is None else data.clips[rows],
        training_clips=None if data.clips is None else data.clips[training],
    )
    integer_errors = int(np.sum(integer_answers != truth))
    return Evaluation(
        **vars(scores),
        integer_errors=integer_errors,
        integer_accuracy=1 - integer_errors / len(rows),
        accuracy_under_gain=accuracy_under_gain(model, data.values[rows], truth),
    )


def accuracy_under_gain(
    model: QuantileModel, values: Floats, truth: Integers, seed: int = 0
) -> float:
    gains = np.random.default_rng(seed).uniform(-1, 1, (GAIN_DRAWS, len(values), 1)) * GAIN_HEADROOM
    right = 0
    for batch in row_batches(*values.shape):
        for gain in gains[:, batch]:
            codes = model.coding.encode(model.front_end.louder(values[batch], gain))
            right += int(np.sum(model.integer_class(codes) == truth[batch]))
    return right / gains.size


def other_data_notes(model: QuantileModel, data: Spectra) -> tuple[str, ...]:
    frames = int(data.chosen("train", data.resolve_classes(model.classes)).sum())
    return changed_split_notes(model, data.split_seed, frames)


def changed_split_notes(model: Model, split_seed: int | None, frames: int) -> tuple[str, ...]:
    """A drawn split is the one of training only while the data stays as it was."""
    if split_seed is None or model.training is None or model.training.frames == frames:
        return ()
    return (
        f"The model learnt from {model.training.frames} frames, and this split leaves {frames} for "
        "training, so it is not the split of then. If the model has never seen this data, score "
        "it all with --split all; if the data has changed, train again.",
    )


def row_batches(frames: int, bins: int) -> Iterator[slice]:
    """Of a size that stays in cache."""
    size = max(256, _BATCH_VALUES // bins)
    return (slice(start, start + size) for start in range(0, frames, size))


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
