"""When does biasing by context beat a constant bias? The changes of docs/papers.md, in turn.

Four-fold cross-validation over the training speakers of timit-sample; the test speakers are not
read. Each variant stands beside the constant bias that differs from it in nothing but context.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from software_ref.conceptor.statistics import Moments
from software_ref.conceptor.thesis import evidence, methods
from software_ref.conceptor.thesis.biasing import (
    BiasConceptors,
    PreviousClass,
    markov_matrix,
    replay,
    steered,
)
from software_ref.conceptor.thesis.snippet_classifier import (
    SnippetClassifier,
    SnippetEncoder,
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
    standardised = replace(methods.THESIS, standardised=True, input_scale=0.2)
    for name, recipe in (
        ("the thesis, probabilistic", methods.THESIS),
        ("+ standardised input", standardised),
    ):
        thesis = methods.Thesis(training, SEED, recipe)
        variants = thesis.methods()
        yield name, variants["probabilistic"], variants["constant bias"]
    encoder, bias = thesis.encoder, PreviousClass(thesis.bias_conceptors.join(thesis.markov))
    yield (
        "+ classes learned under the bias",
        one_pass(encoder, bias, training, held_out_evidence(encoder, training)),
        methods.learned_under_constant(encoder, training, bias.table[-1]),
    )


def our_variants(training):
    markov = markov_matrix(training)
    first = methods.train_unbiased(methods.FIRST_PASS, training, SEED)
    second = SnippetEncoder.draw(methods.SECOND_PASS, training, SEED)
    recent = methods.recent_classes(second, training)
    join, held_out = recent.classes.join, held_out_evidence(first.encoder, training)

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
    yield "no reservoir, log transitions added", methods.with_transitions(first, markov), first
    yield (
        "no reservoir, recent classes appended to z",
        appended(first, recent, training, held_out),
        first,
    )
    strong = replace(methods.FIRST_PASS, neurons=50, input_scale=0.2)
    yield (
        "an unbiased reservoir of 50, against none",
        methods.train_unbiased(strong, training, SEED),
        first,
    )


def one_pass(encoder, bias, training, heard):
    """Learn under the contexts that `heard` gives, and then listen to its own evidence."""
    steering = steered(bias, training, heard)
    return partial(SnippetClassifier(encoder, training, steering).listen, bias=bias)


def true_evidence(training, otherwise):
    """Evidence that picks the true class, for the snippets that have one."""
    certain = np.eye(len(training.classes))[training.labels]
    return np.where(training.labelled[:, None], certain, otherwise)


def appended(first, recent, training, held_out):
    """The same context with no conceptor in the way: as more features."""

    def vectors(snippets, heard):
        context = 3 * np.sqrt(replay(recent, snippets, heard))
        return np.hstack([first.encoder.vectors(snippets.windows), context])

    rows = vectors(training, held_out).astype(float)
    moments = Moments(len(training.classes), rows.shape[1], pooled=False)
    moments.add(rows, training.labels)
    classes = evidence.Centred(moments)
    return lambda snippets: classes.evidence(vectors(snippets, first(snippets)))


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
