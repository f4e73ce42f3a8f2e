"""Score a model that listens to whole recordings."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from software_ref.arrays import Integers
from software_ref.audio.features import stream_features
from software_ref.audio.recording import Recording
from software_ref.conceptor.model import SNIPPET_MIDDLE
from software_ref.conceptor.phones import accuracy_on_39
from software_ref.conceptor.tracks import UNLABELLED, playable, snippet_labels, training_snippets
from software_ref.data.clips import audible_flags
from software_ref.data.spectra import Split, listed
from software_ref.data.utterances import Utterance, Utterances
from software_ref.errors import InputError
from software_ref.evaluation import Evaluation, changed_split_notes
from software_ref.front_end import AudioFrontEnd
from software_ref.model import Model, joined_classes
from software_ref.scores import NO_CLIP, score

# The middles of four equal parts of ±12 dB. A whole recording is played at each.
_GAINS_DECIBELS = (-9.0, -3.0, 3.0, 9.0)


@dataclass(frozen=True)
class SequenceEvaluation(Evaluation):
    accuracy_39_phones: float | None  # if the classes are TIMIT's


def evaluate_recordings(
    model: Model,
    data: Utterances,
    split: Split = "test",
    progress: Callable[[float], None] = lambda done: None,
) -> SequenceEvaluation:
    """Score the five-frame snippets that lie wholly inside a labelled segment of one of the model's
    classes, and the audible frames of clips. The model hears everything, and is told no boundary.
    """
    names = _as_spelt_in(data, model.classes)
    chosen = [
        each
        for each in data.of_split(split)
        if any(segment.label in names for segment in each.segments)
    ]
    one_form, columns = not model.has_float_form, []
    for number, each in enumerate(chosen):
        recording = playable(each, model.front_end)
        truth = _frame_truth(each, recording, model.front_end, names)
        exact = joined_classes(model.label_sound(recording))
        best = exact if one_form else joined_classes(model.label_sound(recording, "float"))
        louder = [
            joined_classes(model.label_sound(recording, decibels=gain)) for gain in _GAINS_DECIBELS
        ]
        clip = np.full(len(truth), number if each.is_clip else NO_CLIP)
        columns.append(np.array([truth, clip, best, exact, *louder])[:, truth != UNLABELLED])
        progress(len(columns) / len(chosen))
    if not any(column.size for column in columns):
        raise InputError(
            f"the {split} split has no clip of {listed(model.classes)}, nor a segment of one that "
            "lasts five frames; try --split all, or other data"
        )
    truth, clips, best, exact, *louder = np.concatenate(columns, axis=1)
    training, training_clips = training_snippets(data, model.front_end, names)
    scores = score(
        model.classes, truth, best, training=training, clips=clips, training_clips=training_clips
    )
    return SequenceEvaluation(
        **vars(scores),
        integer_errors=int(np.sum(exact != truth)),
        integer_accuracy=float(np.mean(exact == truth)),
        accuracy_under_gain=float(np.mean(louder == truth)),
        accuracy_39_phones=accuracy_on_39(truth, best, model.classes),
    )


def other_recordings_notes(model: Model, data: Utterances) -> tuple[str, ...]:
    snippets, _ = training_snippets(data, model.front_end, _as_spelt_in(data, model.classes))
    return changed_split_notes(model, data.split_seed, len(snippets))


def clip_answers(model: Model, recording: Recording) -> Integers:
    """The answers that vote for a clip's class: those of its audible frames."""
    recording = recording.padded_for(model.front_end)
    heard = audible_flags(stream_features(recording, model.front_end), model.front_end)
    return joined_classes(model.label_sound(recording))[heard]


def _joined(batches: Iterable[Integers]) -> Integers:
    return np.concatenate(list(batches))


def _as_spelt_in(data: Utterances, classes: Sequence[str]) -> list[str]:
    """A few sentences need not hold every phone, so a class may be missing from the data."""
    spelling = {name.casefold(): name for name in data.classes}
    return [spelling.get(name.casefold(), name) for name in classes]


def _frame_truth(
    utterance: Utterance, recording: Recording, front_end: AudioFrontEnd, classes: Sequence[str]
) -> Integers:
    if utterance.is_clip:
        heard = audible_flags(stream_features(recording, front_end), front_end)
        return np.where(heard, classes.index(utterance.segments[0].label), UNLABELLED)
    truth = np.full(len(front_end.frame_starts(recording.samples_at(front_end.rate))), UNLABELLED)
    snippets = snippet_labels(utterance, front_end, classes)
    truth[SNIPPET_MIDDLE:][: len(snippets)] = snippets
    return truth
