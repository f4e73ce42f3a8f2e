"""The methods that the reproduction compares, each a function from snippets to evidence."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeAlias

import numpy as np

from software_ref.arrays import Floats
from software_ref.conceptor.thesis.biasing import (
    Bias,
    BiasConceptors,
    Fuzzy,
    PreviousClass,
    RecentClasses,
    markov_matrix,
    steered,
)
from software_ref.conceptor.thesis.membership_network import train_network
from software_ref.conceptor.thesis.snippet_classifier import (
    Recipe,
    SnippetClassifier,
    SnippetEncoder,
    held_out_evidence,
)
from software_ref.conceptor.thesis.snippets import Snippets

Method: TypeAlias = Callable[[Snippets], Floats]

THESIS = Recipe()
# Ours, chosen on training speakers by benchmarks/context_biasing.py. A weak input and a strong b
# hold tanh(·) nearly still, so that what varies in B tanh(·) is the context.
FIRST_PASS = Recipe(neurons=0, standardised=True, centred=True)
SECOND_PASS = replace(FIRST_PASS, neurons=24, input_scale=0.05, bias_scale=1.0, state_gain=100.0)
BIAS_APERTURE = 0.2
TRANSITION_WEIGHT = 0.07
_UNSEEN_TRANSITION = 0.01


class Thesis:
    """The thesis's system, trained with a reservoir drawn from `seed`."""

    def __init__(self, training: Snippets, seed: int, recipe: Recipe = THESIS) -> None:
        self.encoder = SnippetEncoder.draw(recipe, training, seed)
        self.classifier = SnippetClassifier(self.encoder, training)
        self.state_correlations = self.encoder.state_correlations(training)
        self.bias_conceptors = BiasConceptors.at_best_apertures(self.state_correlations)
        self.constant_bias = self.bias_conceptors.join(np.ones(len(training.classes)))
        self.markov = markov_matrix(training)
        self.dimension = self.encoder.vectors(training.windows[:1]).size  # of z
        memberships = self.classifier(training.only(training.labelled)) / self.dimension
        self.network = train_network(memberships.astype(np.float32), seed)

    def methods(self) -> dict[str, Method]:
        """Its four methods, and the control that is biased but knows no context."""
        join, listen = self.bias_conceptors.join, self.classifier.listen
        fuzzy = Fuzzy(self.bias_conceptors, self.network, self.dimension)
        return {
            "unbiased": self.classifier,
            "symbolic": partial(listen, bias=PreviousClass(join(np.sign(self.markov)))),
            "probabilistic": partial(listen, bias=PreviousClass(join(self.markov))),
            "fuzzy": partial(listen, bias=fuzzy),
            "constant bias": partial(self.classifier, steering=lambda rows: self.constant_bias),
        }


def train_unbiased(recipe: Recipe, training: Snippets, seed: int) -> SnippetClassifier:
    """A classifier that judges each snippet alone."""
    return SnippetClassifier(SnippetEncoder.draw(recipe, training, seed), training)


def learned_under_constant(
    encoder: SnippetEncoder, training: Snippets, conceptor: Floats
) -> Method:
    """The control that learns and listens under one bias conceptor."""
    classifier = SnippetClassifier(encoder, training, lambda rows: conceptor)
    return partial(classifier, steering=lambda rows: conceptor)


def recent_classes(encoder: SnippetEncoder, training: Snippets) -> RecentClasses:
    """Our bias, from the states that `encoder` gives each class."""
    classes = BiasConceptors(BIAS_APERTURE**2 * encoder.state_correlations(training))
    return RecentClasses(classes, training.counts / training.counts.sum())


def two_passes(
    first: SnippetClassifier, second: SnippetEncoder, bias: Bias, training: Snippets
) -> Method:
    """An unbiased first pass gives the context, under which the second learns and listens.

    Were the second to hear its own evidence, it would count the context twice and lock on to it.
    """
    held_out = held_out_evidence(first.encoder, training)
    classifier = SnippetClassifier(second, training, steered(bias, training, held_out))
    return lambda snippets: classifier(snippets, steered(bias, snippets, first(snippets)))


def with_transitions(method: Method, markov: Floats) -> Method:
    """No biasing: add the log probability of following the previous prediction."""
    bonus = TRANSITION_WEIGHT * np.log(markov + _UNSEEN_TRANSITION)

    def online(snippets: Snippets) -> Floats:
        evidence = method(snippets)
        for rows in snippets.steps():
            later = rows[snippets.positions[rows] > 0]
            evidence[later] += bonus[evidence[later - 1].argmax(axis=1)]
        return evidence

    return online


def our_methods(training: Snippets, seed: int) -> dict[str, Method]:
    """Our variant and its controls, trained with a reservoir drawn from `seed`."""
    plain = train_unbiased(FIRST_PASS, training, seed)
    second = SnippetEncoder.draw(SECOND_PASS, training, seed)
    bias = recent_classes(second, training)
    mean_bias = bias.conceptors(bias.opening(1))
    return {
        "ours: recent classes": two_passes(plain, second, bias, training),
        "ours: constant bias": learned_under_constant(second, training, mean_bias),
        "ours: no reservoir": plain,
        "ours: log transitions": with_transitions(plain, markov_matrix(training)),
    }
