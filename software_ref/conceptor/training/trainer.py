"""From labelled recordings to a model with both forms."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from software_ref.coding import Coding
from software_ref.compute.progress import Progress, no_progress, part_of
from software_ref.compute.workers import one_blas_thread
from software_ref.conceptor.model import ConceptorModel, ConceptorTraining
from software_ref.conceptor.recogniser.layer import VALUE_BITS
from software_ref.conceptor.tracks import UNLABELLED, training_snippets
from software_ref.conceptor.training.examples import Augmentation, Examples, Piece, read_pieces
from software_ref.conceptor.training.forms import Fit
from software_ref.conceptor.training.settings import Layout, Settings
from software_ref.data.dataset import Dataset
from software_ref.data.spectra import check_frame_count
from software_ref.data.utterance import Utterance
from software_ref.errors import InputError, option
from software_ref.front_end import AudioFrontEnd

MAX_CLASSES = 1000
_DEFAULTS = Settings()
_TRIAL_FRAMES = 40_000
_ROBUSTNESS_IS_WORTH = 0.02  # of validation accuracy


@one_blas_thread()
def train_conceptor(
    data: Dataset,
    classes: Sequence[str] | None = None,
    settings: Settings = _DEFAULTS,
    *,
    front_end: AudioFrontEnd | None = None,
    bits: int | None = None,
    progress: Progress = no_progress,
) -> ConceptorModel:
    """Learn conceptors from the training split of labelled recordings.

    `front_end` defaults to the data's, or else to mel bands at a rate that suits it. With `bits`,
    which must be 8, the model has the integer form alone.
    """
    if bits not in (None, VALUE_BITS):
        raise InputError(
            f"a conceptor model's integer form has {VALUE_BITS} bits, not {bits}; "
            f"use {option('bits', VALUE_BITS)} or leave it out"
        )
    front_end = front_end or data.sound_front_end("mel-bands")
    names = data.resolve_classes(classes)
    wanted = set(names)
    if len(names) > MAX_CLASSES:
        raise InputError(
            f"{len(names)} classes are over the limit of {MAX_CLASSES} for conceptors; choose some "
            f"with {option('classes')}"
        )
    recordings = [
        each
        for each in data.recordings("train")
        if any(segment.label in wanted for segment in each.segments)
    ]
    samples = sum(each.recording.samples_at(front_end.rate) for each in recordings)
    check_frame_count(samples // front_end.hop, front_end.bins, "use fewer recordings or classes")
    pieces = _all_pieces(recordings, front_end, names, part_of(progress, 0, 0.2))
    lengths = [
        (segment.end - segment.start) * front_end.rate / front_end.hop
        for each in recordings
        for segment in each.segments
        if segment.label in wanted
    ]
    wide, narrow = settings.layouts(front_end, len(names), float(np.median(lengths or [0])))
    unheard = _unheard(pieces, names, narrow)
    coding = Coding.covering([(piece.frames.min(), piece.frames.max()) for piece in pieces])
    examples_of = partial(Examples, front_end=front_end, coding=coding, seed=settings.seed)
    augmentation = _choose_augmentation(pieces, examples_of, narrow, len(names))
    examples = examples_of(pieces, augmentation=augmentation)

    frames, done = sum(len(piece.frames) for piece in pieces), 0

    def tick(count: int) -> None:
        nonlocal done
        done += count
        fits = 1 + settings.bias + (bits is None)
        progress(min(0.3 + 0.7 * done / (2 * fits * examples.copies * frames), 1))

    small = Fit(examples, narrow, len(names), tick=tick)
    guide = small if settings.bias else None
    if guide:
        small = Fit(examples, narrow, len(names), guide, tick)
    integer = small.integer(settings.kilobytes)
    real = None if bits else Fit(examples, wide, len(names), guide, tick).real()
    snippets = len(training_snippets(recordings, front_end, names)[0])
    training = ConceptorTraining(
        snippets, augmentation.value, unheard, settings.seed, data.split_seed or 0
    )
    return data.recorded_in(
        ConceptorModel(tuple(names), front_end, coding, integer, real, training)
    )


def _all_pieces(
    recordings: Sequence[Utterance],
    front_end: AudioFrontEnd,
    classes: Sequence[str],
    progress: Progress,
) -> list[Piece]:
    pieces = []
    for done, each in enumerate(recordings, 1):
        pieces += read_pieces(each, front_end, classes)
        progress(done / len(recordings))
    return pieces


def _unheard(pieces: Sequence[Piece], classes: Sequence[str], layout: Layout) -> tuple[str, ...]:
    """A class with no frames is kept, and is never the answer; but two must have some."""
    heard = {
        state // layout.states for piece in pieces for state in np.unique(piece.states(layout))
    }
    names = [classes[index] for index in sorted(heard - {UNLABELLED})]
    if len(names) < 2:
        raise InputError(
            f"training needs labelled sound of two or more classes, and has it for "
            f"{names[0] if names else 'none'!r}; add recordings or classes, or move some out of "
            "the test split"
        )
    return tuple(name for name in classes if name not in names)


def _choose_augmentation(
    pieces: Sequence[Piece], examples_of: Callable[..., Examples], layout: Layout, classes: int
) -> Augmentation:
    """The most robust that costs little on held-out training speakers. Other voices help with
    speech, but would blur sounds that differ only in pitch; other levels, only in loudness."""
    stride = -(-sum(len(piece.frames) for piece in pieces) // _TRIAL_FRAMES)
    sample = [pieces[i] for i in np.random.default_rng(0).permutation(len(pieces))[::stride]]
    speakers = sorted({piece.speaker for piece in sample})
    if len(speakers) > 1:
        held_out = [speakers.index(piece.speaker) % 3 == 1 for piece in sample]
    else:
        held_out = [index % 3 == 1 for index in range(len(sample))]
    taught = [piece for piece, held in zip(sample, held_out, strict=True) if not held]
    tested = [piece for piece, held in zip(sample, held_out, strict=True) if held]
    if not tested or not any(np.any(piece.states(layout) >= 0) for piece in taught):
        return Augmentation.NONE
    accuracies = {
        each: _accuracy(Fit(examples_of(taught, augmentation=each), layout, classes), tested)
        for each in Augmentation
    }
    enough = max(accuracies.values()) - _ROBUSTNESS_IS_WORTH
    return next(each for each in Augmentation if accuracies[each] >= enough)


def _accuracy(fit: Fit, pieces: Sequence[Piece]) -> float:
    recogniser, right, total = fit.integer(), 0, 0
    for piece in pieces:
        traces = recogniser.label([fit.examples.coding.encode(piece.frames)])
        right += int(np.sum(np.concatenate([each.classes for each in traces]) == piece.classes))
        total += int(np.sum(piece.classes != UNLABELLED))
    return right / total
