"""Accuracy and time of hwsim's conceptor models, and what each part adds."""

import time
from functools import partial
from unittest import mock

import numpy as np

from benchmarks.conceptors.speakers import (
    FOLDS,
    final,
    fold,
    heading,
    percentages,
    row,
    tested,
    without_shared_sentences,
)
from software_ref.conceptor.phones import PHONES
from software_ref.conceptor.training import Settings, forms, train_conceptor, trainer
from software_ref.conceptor.training.examples import Augmentation
from software_ref.model import joined_classes

MODELS = {
    "the default: 120 ms of look-ahead": {},
    "`--look-ahead 60`": {"look_ahead_ms": 60},
    "`--look-ahead 0`": {"look_ahead_ms": 0},
    "`--no-context`: five frames alone": {"context": False},
    "`--bias`": {"bias": True},
    "`--bits 8`": {"bits": 8},
    "`--bits 8 --bias`": {"bits": 8, "bias": True},
    "`--bits 8 --kilobytes 25`": {"bits": 8, "kilobytes": 25},
}


def measure(data, bits=None, **settings):
    """Percentages, seconds to train from the audio files, and times real time when labelling."""
    started = time.perf_counter()
    model = train_conceptor(data, PHONES, Settings(**settings), bits=bits)
    trained = time.perf_counter()
    form = "float" if model.has_float_form else "integer"
    answers = [joined_classes(model.label_sound(each.recording, form)) for each in tested(data)]
    speed = sum(each.recording.seconds for each in tested(data)) / (time.perf_counter() - trained)
    scores = [*percentages(tested(data), answers), without_shared_sentences(tested(data), answers)]
    return scores, trained - started, speed, model


def models():
    measure(fold(0), bits=8)  # loads the compiled decoder
    heading(
        "model",
        "61 phones",
        "without h#",
        "39 phones",
        "without sa",
        "training, s",
        "× real time",
        "8-bit",
    )
    for name, options in MODELS.items():
        scores, seconds, speed, model = measure(final(), **options)
        size = f"{model.integer.multiplies:,} MAC, {model.integer.integer_bytes / 1000:.1f} kB"
        row(name, *scores, seconds, f"{speed:,.0f}", "" if model.real else size)


def _constant_bias(energies, following, by_class=forms.bias_conceptors):
    return np.broadcast_to(by_class(energies, following).mean(axis=0), energies.shape)


def _without_transitions(counts, layout, most, fit=forms.fit_decoder):
    return fit(counts, layout._replace(context=False), 0)


def parts(seeds=3):
    """Cross-validated on the training speakers; the spread is over the reservoir's seeds."""
    unchanged = partial(mock.patch.dict, {})
    trials = {
        "the default": (unchanged, {}),
        "no reservoir": (unchanged, {"neurons": 0}),
        "bias by the previous class": (unchanged, {"bias": True}),
        "a constant bias": (
            partial(mock.patch.object, forms, "bias_conceptors", _constant_bias),
            {"bias": True},
        ),
        "no Markov decoding": (
            partial(mock.patch.object, forms, "fit_decoder", _without_transitions),
            {},
        ),
        "no augmentation": (
            partial(
                mock.patch.object, trainer, "_choose_augmentation", lambda *_: Augmentation.NONE
            ),
            {},
        ),
        "no look-ahead": (unchanged, {"look_ahead_ms": 0}),
        "no look-ahead, and no reservoir": (unchanged, {"look_ahead_ms": 0, "neurons": 0}),
        "five frames alone, with 128 neurons": (unchanged, {"context": False, "neurons": 128}),
        "five frames alone, and no reservoir": (unchanged, {"context": False}),
    }
    heading("change", "61 phones", "without h#")
    for name, (patch, options) in trials.items():
        with patch():
            scores = [
                np.mean([measure(fold(each), seed=seed, **options)[0] for each in range(FOLDS)], 0)
                for seed in range(seeds)
            ]
        means, spreads = np.mean(scores, axis=0), np.std(scores, axis=0, ddof=1)
        row(name, *(f"{means[at]:.1f} ± {spreads[at]:.1f}" for at in (0, 1)))
