"""Score any model on labelled data."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np

from software_ref.arrays import Floats, Integers
from software_ref.coding import GAIN_HEADROOM
from software_ref.compute.progress import Progress, no_progress
from software_ref.conceptor.phones import accuracy_on_39
from software_ref.data.classes import class_indices, listed
from software_ref.data.dataset import Dataset, Split
from software_ref.errors import InputError, option
from software_ref.model import Model, joined_classes
from software_ref.scores import NO_CLIP, Scores, score

if TYPE_CHECKING:
    from software_ref.detector import Detector
    from software_ref.detector.conditions import AccuracyUnder
    from software_ref.detector.event_scores import EventScores

GAIN_DRAWS = 20
# The middles of four equal parts of ±12 dB. A model with context hears a whole recording at each.
_GAINS_DECIBELS = (-9.0, -3.0, 3.0, 9.0)
_BATCH_VALUES = 2**17  # a batch of frames that stays in cache


@dataclass(frozen=True)
class Evaluation(Scores):
    """`integer` and `clips` score what the hardware answers.

    The other fields of `Scores` are about the frames of the float form, if the model has one.
    A detector has no answer for a frame: all its scores are of clips, and it also has `events`.
    """

    integer: Scores
    integer_errors: int
    integer_accuracy: float
    accuracy_under_gain: float | None  # of the integer form's frames, within ±12 dB
    float_clips: Scores | None
    accuracy_39_phones: float | None  # if the classes are TIMIT's
    integer_accuracy_39_phones: float | None
    split: Split
    split_seed: int | None
    split_by: str
    notes: tuple[str, ...]
    events: "EventScores | None" = None
    conditions: "tuple[AccuracyUnder, ...] | None" = None  # a detector's clips: softer, in noise

    def facts(self) -> dict[str, Any]:
        facts: dict[str, Any] = super().facts() | {"split_seed": self.split_seed}
        if self.events and self.conditions:
            del facts["frames"], facts["integer"]
            softer, noisy, *_ = self.conditions
            facts["clips"] |= {
                "accuracy_softer": softer.accuracy,
                "accuracy_in_noise": noisy.accuracy,
            }
            facts["conditions"] = [each._asdict() for each in self.conditions]
            facts["events"] = self.events.facts()
        return facts


class _Answered(NamedTuple):
    """Class indices for each frame that is scored, and for each that training had."""

    truth: Integers
    clips: Integers | None
    integer: Integers
    unrounded: Integers
    accuracy_under_gain: float
    training: Integers
    training_clips: Integers | None


def evaluate(
    model: Model,
    data: Dataset,
    split: Split = "test",
    progress: Progress = no_progress,
    *,
    background: Iterable[str | Path] | str | Path = (),
) -> Evaluation:
    """Score the frames of a split that belong to the model's classes, and their clips if any.

    A detector is scored on clips, also softer and in noise, and on its events.

    Parameters
    ----------
    model : of any kind. One with context needs sound, and is told no boundary in it.
    data : from `load_data`. Nothing that the model's training heard is in the test split.
    split : "test", "train" or "all".
    progress : is called with the share done.
    background : for a detector, files or folders of sound in which no class occurs. Every event
        in them is a false alarm. A test leaves out those that the model was trained on.

    Examples
    --------
    >>> evaluate(load_model("dcl-iy"), load_data("esl")).integer_errors  # doctest: +SKIP
    23
    """
    data = data.split_for(model)
    names = data.spelling_of(model.classes)
    present = data.classes_of(model)
    if not present:
        raise InputError(
            f"the data has no rows of class {names[0]!r} or of the model's others; its classes "
            f"are: {listed(data.classes)}"
        )
    notes = data.notes
    if len(present) < len(names) <= 12:
        notes += (f"The data has none of {listed([n for n in names if n not in present])}.",)
    if model.gives_events:
        return _evaluate_detector(cast("Detector", model), data, split, background, notes, progress)
    if background:
        raise InputError(
            f"{option('background')} measures a detector's false alarms, and this is a "
            f"{model.kind} model; leave it out"
        )
    answer = _answer_recordings if model.has_context else _answer_frames
    if (found := answer(model, data, split, names, progress)) is None:
        raise _nothing_to_score(model, data, split)
    if model.heard is None and data.split_seed is not None and split == "test":
        notes += _check_same_split(model, data, len(found.training))
    integer, unrounded = (
        score(
            model.classes,
            found.truth,
            answers,
            training=found.training,
            clips=found.clips,
            training_clips=found.training_clips,
        )
        for answers in (found.integer, found.unrounded)
    )
    if data.has_sound:
        clips = sum(u.is_clip and u.segments[0].label in names for u in data.recordings(split))
        if silent := clips - (integer.clips.frames if integer.clips else 0):
            notes += (f"{silent} clips are silent, and are not scored.",)

    def on_39_phones(answers: Integers) -> float | None:
        return accuracy_on_39(found.truth, answers, model.classes) if model.has_context else None

    return Evaluation(
        **vars(replace(unrounded, clips=integer.clips)),
        integer=integer,
        integer_errors=integer.errors,
        integer_accuracy=integer.accuracy,
        accuracy_under_gain=found.accuracy_under_gain,
        float_clips=unrounded.clips if model.has_float_form else None,
        accuracy_39_phones=on_39_phones(found.unrounded),
        integer_accuracy_39_phones=on_39_phones(found.integer),
        split=split,
        split_seed=data.split_seed,
        split_by=data.split_by,
        notes=notes,
    )


def _nothing_to_score(model: Model, data: Dataset, split: Split) -> InputError:
    why = f" {data.notes[-1]}" if data.notes and split == "test" else ""
    return InputError(
        f"the {split} split has no rows of {listed(data.classes_of(model))} to score; give other "
        f"data, or score what training heard too with {option('split', 'all')}.{why}"
    )


def _evaluate_detector(
    model: "Detector",
    data: Dataset,
    split: Split,
    background: Iterable[str | Path] | str | Path,
    notes: tuple[str, ...],
    progress: Progress,
) -> Evaluation:
    from software_ref.data.background import background_recordings  # these load the decoders
    from software_ref.detector.scoring import Trial

    trial, recordings = Trial(model, data, split), background_recordings(background)
    if (found := trial.run(trial.usual_conditions(), recordings, progress)) is None:
        raise _nothing_to_score(model, data, split)
    return Evaluation(
        **vars(replace(found.clips, clips=found.clips)),
        integer=replace(found.clips, clips=found.clips),
        integer_errors=found.clips.errors,
        integer_accuracy=found.clips.accuracy,
        accuracy_under_gain=None,
        float_clips=None,
        accuracy_39_phones=None,
        integer_accuracy_39_phones=None,
        split=split,
        split_seed=data.split_seed,
        split_by=data.split_by,
        notes=notes + found.notes,
        events=found.events,
        conditions=found.conditions,
    )


def _answer_frames(
    model: Model, data: Dataset, split: Split, names: list[str], progress: Progress
) -> _Answered | None:
    present = data.classes_of(model)
    frames = data.spectra(present, model.front_end, max(model.bins_read), progress)
    own = np.isin(frames.labels, present)
    rows, training = np.flatnonzero(own & frames.chosen(split)), own & ~frames.is_test
    if not len(rows):
        return None

    def batches() -> Iterator[Floats]:
        return (frames.values[rows[each]] for each in row_batches(len(rows), model.front_end.bins))

    truth = class_indices(frames.labels[rows], names)
    integer = joined_classes(model.label_spectra(batches()))
    return _Answered(
        truth,
        None if frames.clips is None else frames.clips[rows],
        integer,
        joined_classes(model.label_in_float(batches())) if model.has_float_form else integer,
        accuracy_under_gain(model, frames.values[rows], truth),
        class_indices(frames.labels[training], names),
        None if frames.clips is None else frames.clips[training],
    )


def _answer_recordings(
    model: Model, data: Dataset, split: Split, names: list[str], progress: Progress
) -> _Answered | None:
    """Score the five-frame snippets that lie wholly inside a segment, and clips' audible frames."""
    from software_ref.conceptor import tracks  # loads the decoders

    chosen = [u for u in data.recordings(split) if any(s.label in names for s in u.segments)]
    front_end, columns = model.audio_front_end("the data"), []
    for number, each in enumerate(chosen):
        recording = tracks.playable(each, front_end)
        truth = tracks.frame_labels(each, front_end, names)
        integer = joined_classes(model.label_sound(recording))
        unrounded = integer
        if model.has_float_form:
            unrounded = joined_classes(model.label_sound(recording, "float"))
        louder = [joined_classes(model.label_sound(recording, decibels=g)) for g in _GAINS_DECIBELS]
        clip = np.full(len(truth), number if each.is_clip else NO_CLIP)
        rows = np.array([truth, clip, integer, unrounded, *louder])
        columns.append(rows[:, truth != tracks.UNLABELLED])
        progress(len(columns) / len(chosen))
    if not any(column.size for column in columns):
        return None
    truth, clips, integer, unrounded, *louder = np.concatenate(columns, axis=1)
    training = tracks.training_snippets(data.recordings("train"), front_end, names)
    return _Answered(truth, clips, integer, unrounded, float(np.mean(louder == truth)), *training)


def _check_same_split(model: Model, data: Dataset, frames: int) -> tuple[str, ...]:
    """A model of format version 1 knows only how many frames it learnt, and how many it missed."""
    facts = model.facts()
    if "train_frames" not in facts:
        return ()
    same = facts["train_frames"] == frames
    if same and "train_errors" in facts:
        same = facts["train_errors"] == evaluate(model, data, "train").errors
    if not same and "train_errors" in facts and data.has_sound:
        from software_ref.data.clips import frames_of_version_1  # these load the decoders
        from software_ref.data.labelled_frames import labelled_frames

        # Its training took the silent clips, and any DC offset, for sound.
        front_end, names = model.audio_front_end("the data"), data.spelling_of(model.classes)
        items, highest = data.recordings("train"), max(model.bins_read)
        values, labels, _ = labelled_frames(
            items, front_end, names, False, highest, no_progress, frames_of_version_1
        )
        given = model.label_spectra([values], "float" if model.has_float_form else "integer")
        answers = np.array(names)[joined_classes(given)]
        same = (len(labels), np.sum(answers != labels)) == (
            facts["train_frames"],
            facts["train_errors"],
        )
    if not same:
        raise InputError(
            "this model file has no record of the sound that it was trained on, and this split "
            "differs from the one that it was trained with, so the test could include that sound. "
            f"Train it again; or, if it has heard none of this data, use {option('split', 'all')}"
        )
    return ("This model has no record of what it heard; train it again if the data has changed.",)


def accuracy_under_gain(model: Model, values: Floats, truth: Integers, seed: int = 0) -> float:
    """The integer form's accuracy on (frames × bins) `values`, each up to 12 dB louder or softer.

    `truth` holds class indices, and `seed` draws the gains.
    """
    gains = np.random.default_rng(seed).uniform(-1, 1, (GAIN_DRAWS, len(values), 1)) * GAIN_HEADROOM
    right = 0
    for batch in row_batches(*values.shape):
        for gain in gains[:, batch]:
            codes = model.coding.encode(model.front_end.louder(values[batch], gain))
            right += int(np.sum(model.integer_class(codes) == truth[batch]))
    return right / gains.size


def row_batches(frames: int, bins: int) -> Iterator[slice]:
    """Slices of `frames` rows, of a size that stays in cache."""
    size = max(256, _BATCH_VALUES // bins)
    return (slice(start, start + size) for start in range(0, frames, size))
