"""When does biasing by context beat a constant bias? The ladder of docs/conceptor-thesis.md.

Four-fold cross-validation over the training speakers of timit-sample; the test speakers are not
read. Each variant stands beside the constant bias that differs from it in nothing but context.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from software_ref.conceptor.thesis import evidence, methods
from software_ref.conceptor.thesis.biasing import (
    BiasConceptors,
    Constant,
    PreviousClass,
    markov_matrix,
    replay,
)
from software_ref.conceptor.thesis.recogniser import (
    CENTRED_APERTURE,
    POOLED_EXAMPLES,
    Encoder,
    Recogniser,
    Steering,
    held_out_evidence,
)
from software_ref.conceptor.thesis.snippets import Snippets
from software_ref.conceptor.tracks import read_tracks
from software_ref.data import load_data
from software_ref.data.utterance import class_names
from software_ref.front_end import Mfcc

FOLDS = 4
SEED = 0


def thesis_variants(training):
    """(name, method, control), changing the thesis's probabilistic biasing a step at a time."""
    markov = markov_matrix(training)
    standardised = replace(methods.THESIS, standardised=True, input_scale=0.2)
    for name, recipe in (
        ("the thesis, probabilistic", methods.THESIS),
        ("+ standardised input", standardised),
    ):
        encoder = Encoder.draw(recipe, training, SEED)
        recogniser = Recogniser.train(encoder, training)
        classes = BiasConceptors.at_best_apertures(encoder.state_correlations(training))
        bias, every_class = (
            PreviousClass(classes.join(markov)),
            classes.join(np.ones(markov.shape[1])),
        )
        control = methods.constantly_biased(recogniser, Constant(every_class))
        yield name, partial(recogniser.listen, bias=bias), control
    yield (
        "+ classes learned under the bias",
        one_pass(encoder, bias, training, held_out_evidence(encoder, training)),
        methods.learned_under_constant(encoder, training, bias.table[-1]),
    )


def our_variants(training):
    markov = markov_matrix(training)
    first = Encoder.draw(methods.FIRST_PASS, training, SEED)
    second = Encoder.draw(methods.SECOND_PASS, training, SEED)
    recent = methods.recent_classes(second, training)
    join, held_out = recent.classes.join, held_out_evidence(first, training)

    def constant(bias):
        return methods.learned_under_constant(second, training, bias.conceptors(bias.opening(1)))

    previous, control = PreviousClass(join(markov)), constant(recent)
    yield "+ centred evidence, weak input", one_pass(second, previous, training, held_out), control
    previous = PreviousClass(join(np.sqrt(markov)))
    yield "+ γ = √P", one_pass(second, previous, training, held_out), control
    truth = true_evidence(training, held_out)
    yield (
        "  learned under the true previous class",
        one_pass(second, previous, training, truth),
        control,
    )
    yield (
        "+ context from a first pass",
        methods.two_passes(first, second, previous, training),
        control,
    )
    yield (
        "+ **recent classes (ours)**",
        methods.two_passes(first, second, recent, training),
        control,
    )
    yield "  with no first pass", one_pass(second, recent, training, held_out), control
    diagonals = recent.classes.correlations * np.eye(second.reservoir.size)
    correlations = second.state_correlations(training)
    for name, classes in (
        ("  with diagonal bias conceptors", BiasConceptors(diagonals)),
        ("  with the ∇-rule's bias apertures", BiasConceptors.at_best_apertures(correlations)),
    ):
        bias = replace(recent, classes=classes)
        yield name, methods.two_passes(first, second, bias, training), constant(bias)
    plain = methods.train_unbiased(methods.FIRST_PASS, training, SEED)
    yield "no reservoir, log transitions added", methods.with_transitions(plain, markov), plain
    yield (
        "no reservoir, recent classes appended to z",
        appended(first, recent, training, held_out),
        plain,
    )
    strong = replace(methods.FIRST_PASS, neurons=50, input_scale=0.2)
    yield (
        "an unbiased reservoir of 50, against none",
        methods.train_unbiased(strong, training, SEED),
        plain,
    )


def one_pass(encoder, bias, training, heard):
    """Learn under the contexts that `heard` gives, and then listen to its own evidence."""
    steering = Steering(bias, replay(bias, training, heard))
    return partial(Recogniser.train(encoder, training, steering).listen, bias=bias)


def true_evidence(training, otherwise):
    """Evidence that picks the true class, for the snippets that have one."""
    certain = np.eye(len(training.classes))[training.labels]
    return np.where(training.labelled[:, None], certain, otherwise)


def appended(first, recent, training, held_out):
    """The same context with no conceptor in the way: as more features."""

    def vectors(snippets, heard):
        context = 3 * np.sqrt(replay(recent, snippets, heard))
        return np.hstack([first.vectors(snippets.windows), context])

    rows = evidence.with_ones(vectors(training, held_out)).astype(float)
    by_class = (rows[training.labels == label] for label in range(len(training.classes)))
    moments = evidence.Moments(np.array([z.T @ z for z in by_class]))
    classes = evidence.Centred(moments, CENTRED_APERTURE, POOLED_EXAMPLES)
    listener = methods.unbiased(Recogniser.train(first, training))
    return lambda snippets: classes.evidence(vectors(snippets, listener(snippets)))


def main():
    everyone = load_data("timit-sample").items
    classes = class_names(everyone)
    tracks = read_tracks([u for u in everyone if not u.is_test], Mfcc(), classes)
    snippets = Snippets.of(tracks, classes)
    right = {}
    for fold in snippets.speaker_folds(FOLDS):
        training, held = snippets.only(~fold), snippets.only(fold)
        scored = {}
        for variants in (thesis_variants, our_variants):
            for name, *pair in variants(training):
                for method in pair:
                    if method not in scored:
                        scored[method] = method(held).argmax(axis=1) == held.labels
                flags = right.setdefault(name, np.zeros((2, len(snippets))))
                flags[:, fold] = [scored[method] for method in pair]
    print("| variant | accuracy % | control % | gain, by speaker |\n|---|---|---|---|")
    speakers = [snippets.labelled & (snippets.speakers == s) for s in np.unique(snippets.speakers)]
    for name, flags in right.items():
        own, control = 100 * flags[:, snippets.labelled].mean(axis=1)
        gains = [100 * np.mean((flags[0] - flags[1])[rows]) for rows in speakers]
        error = np.std(gains, ddof=1) / np.sqrt(len(gains))
        print(f"| {name} | {own:.1f} | {control:.1f} | {np.mean(gains):+.1f} ± {error:.1f} |")


if __name__ == "__main__":
    main()
