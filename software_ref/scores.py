"""Score answers against the truth, for frames and for whole clips. Knows no model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from software_ref.arrays import Integers
from software_ref.errors import InputError

SILENCE = ("h#", "sil", "silence")
NO_CLIP = -1  # the clip index of a frame that belongs to none


@dataclass(frozen=True)
class Scores:
    """How well answers match the truth, over frames or over clips."""

    classes: list[str]
    frames: int  # in the scores of clips, the number of clips
    errors: int
    accuracy: float
    accuracy_without_silence: float | None  # of the other classes, if one is silence
    balanced_accuracy: float  # the mean recall of the classes that occur
    confusion: list[list[int]]  # rows are true classes, columns the answers
    precision: list[float | None]  # None for a class that is never the answer
    recall: list[float | None]  # None for a class that never occurs
    majority_class: str | None  # the commonest in training, if that is known
    majority_accuracy: float | None  # of always answering it
    clips: "Scores | None"

    def facts(self) -> dict[str, Any]:
        """The fields that have a value, as `--json` prints them."""
        facts = {}
        for key, value in vars(self).items():
            if isinstance(value, Scores):
                own = {name: each for name, each in value.facts().items() if name != "classes"}
                facts[key] = {"count": own.pop("frames")} | own if key.endswith("clips") else own
            elif value is not None:
                facts[key] = value
        return facts


def score(
    classes: Sequence[str],
    truth: ArrayLike,
    answers: ArrayLike,
    *,
    training: ArrayLike = (),
    clips: ArrayLike | None = None,
    training_clips: ArrayLike | None = None,
    clip_answers: ArrayLike | None = None,
) -> Scores:
    """`truth`, `answers` and `training` hold an index into `classes` for each frame.

    `clips` and `training_clips` give each frame's clip. A clip's answer is the vote of its frames,
    unless `clip_answers` has one for each clip, by rising clip index.
    """
    true, answered, trained = (np.asarray(each, np.int64) for each in (truth, answers, training))
    scores = _scores(list(classes), true, answered, trained)
    if clips is None or np.all(np.equal(clips, NO_CLIP)):
        return scores
    count = len(classes)
    decided = vote(answered, clips, count) if clip_answers is None else np.asarray(clip_answers)
    if training_clips is not None:
        trained = vote(trained, training_clips, count)
    return replace(scores, clips=_scores(list(classes), vote(true, clips, count), decided, trained))


def vote(answers: Integers, clips: ArrayLike, classes: int) -> Integers:
    """The commonest answer in each clip, by rising clip index. The lowest class wins a tie."""
    inside = np.not_equal(clips, NO_CLIP)
    names, clip = np.unique(np.asarray(clips)[inside], return_inverse=True)
    votes = np.bincount(clip * classes + answers[inside], minlength=len(names) * classes)
    winners: Integers = votes.reshape(-1, classes).argmax(axis=1)
    return winners


def _scores(classes: list[str], truth: Integers, answers: Integers, training: Integers) -> Scores:
    count = len(classes)
    if truth.ndim != 1 or truth.shape != answers.shape or not len(truth):
        raise InputError(
            f"expected one or more true classes and an answer for each, got shapes {truth.shape} "
            f"and {answers.shape}"
        )
    if any(np.any((each < 0) | (each >= count)) for each in (truth, answers, training)):
        raise InputError(f"with {count} classes, an index must be 0 to {count - 1}")
    confusion = np.bincount(truth * count + answers, minlength=count**2).reshape(count, count)
    right, occurring = confusion.diagonal(), confusion.sum(axis=1)
    recall = _shares(right, occurring)
    errors = len(truth) - int(right.sum())
    sound = np.array([name.lower() not in SILENCE for name in classes])
    mixed = 0 < occurring[sound].sum() < len(truth)
    majority = int(np.bincount(training).argmax()) if len(training) else None
    return Scores(
        classes,
        len(truth),
        errors,
        1 - errors / len(truth),
        float(right[sound].sum() / occurring[sound].sum()) if mixed else None,
        float(np.mean([share for share in recall if share is not None])),
        confusion.tolist(),
        _shares(right, confusion.sum(axis=0)),
        recall,
        None if majority is None else classes[majority],
        None if majority is None else float(occurring[majority] / len(truth)),
        None,
    )


def _shares(parts: Integers, wholes: Integers) -> list[float | None]:
    pairs = zip(parts.tolist(), wholes.tolist(), strict=True)
    return [part / whole if whole else None for part, whole in pairs]
