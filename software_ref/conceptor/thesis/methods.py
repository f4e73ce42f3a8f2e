"""The methods that the reproduction compares, each a function from snippets to evidence."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self, TypeAlias

import numpy as np

from software_ref.arrays import Floats
from software_ref.conceptor.thesis.biasing import (
    Bias,
    BiasConceptors,
    Constant,
    Fuzzy,
    PreviousClass,
    RecentClasses,
    markov_matrix,
    replay,
)
from software_ref.conceptor.thesis.membership_network import MembershipNetwork, train_network
from software_ref.conceptor.thesis.recogniser import (
    Encoder,
    Recipe,
    Recogniser,
    Steering,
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


@dataclass(frozen=True, eq=False)
class Thesis:
    """The thesis's system, trained."""

    recogniser: Recogniser
    bias_conceptors: BiasConceptors
    markov: Floats
    network: MembershipNetwork
    dimension: int  # of z

    @classmethod
    def train(cls, training: Snippets, seed: int, recipe: Recipe = THESIS) -> Self:
        encoder = Encoder.draw(recipe, training, seed)
        recogniser = Recogniser.train(encoder, training)
        dimension = encoder.vectors(training.windows[:1]).size
        memberships = recogniser.evidence(training.windows[training.labelled]) / dimension
        return cls(
            recogniser,
            BiasConceptors.at_best_apertures(encoder.state_correlations(training)),
            markov_matrix(training),
            train_network(memberships.astype(np.float32), seed),
            dimension,
        )

    def methods(self) -> dict[str, Method]:
        join, listen = self.bias_conceptors.join, self.recogniser.listen
        fuzzy = Fuzzy(self.bias_conceptors, self.network, self.dimension)
        every_class = Constant(join(np.ones(self.markov.shape[1])))
        return {
            "unbiased": unbiased(self.recogniser),
            "symbolic": partial(listen, bias=PreviousClass(join(np.sign(self.markov)))),
            "probabilistic": partial(listen, bias=PreviousClass(join(self.markov))),
            "fuzzy": partial(listen, bias=fuzzy),
            "constant bias": constantly_biased(self.recogniser, every_class),
        }


def unbiased(recogniser: Recogniser) -> Method:
    return lambda snippets: recogniser.evidence(snippets.windows)


def train_unbiased(recipe: Recipe, training: Snippets, seed: int) -> Method:
    return unbiased(Recogniser.train(Encoder.draw(recipe, training, seed), training))


def constantly_biased(recogniser: Recogniser, bias: Constant) -> Method:
    return lambda snippets: recogniser.evidence(snippets.windows, _steady(bias, snippets))


def learned_under_constant(encoder: Encoder, training: Snippets, conceptor: Floats) -> Method:
    bias = Constant(conceptor)
    return constantly_biased(Recogniser.train(encoder, training, _steady(bias, training)), bias)


def recent_classes(
    encoder: Encoder, training: Snippets, aperture: float = BIAS_APERTURE
) -> RecentClasses:
    classes = BiasConceptors(aperture**2 * encoder.state_correlations(training))
    return RecentClasses(classes, training.counts / training.counts.sum())


def two_passes(first: Encoder, second: Encoder, bias: Bias, training: Snippets) -> Method:
    """An unbiased first pass gives the context, under which the second learns and listens.

    Were the second to hear its own evidence, it would count the context twice and lock on to it.
    """
    listener = Recogniser.train(first, training)
    contexts = replay(bias, training, held_out_evidence(first, training))
    recogniser = Recogniser.train(second, training, Steering(bias, contexts))

    def method(snippets: Snippets) -> Floats:
        heard = replay(bias, snippets, listener.evidence(snippets.windows))
        return recogniser.evidence(snippets.windows, Steering(bias, heard))

    return method


def with_transitions(method: Method, markov: Floats, weight: float = TRANSITION_WEIGHT) -> Method:
    """No biasing: add the log probability of following the previous prediction."""
    bonus = weight * np.log(markov + _UNSEEN_TRANSITION)

    def online(snippets: Snippets) -> Floats:
        evidence = method(snippets)
        for rows in snippets.steps():
            later = rows[snippets.positions[rows] > 0]
            evidence[later] += bonus[evidence[later - 1].argmax(axis=1)]
        return evidence

    return online


def our_methods(training: Snippets, seed: int) -> dict[str, Method]:
    first, second = (Encoder.draw(recipe, training, seed) for recipe in (FIRST_PASS, SECOND_PASS))
    bias = recent_classes(second, training)
    plain = unbiased(Recogniser.train(first, training))
    mean_bias = bias.conceptors(bias.opening(1))
    return {
        "ours: recent classes": two_passes(first, second, bias, training),
        "ours: constant bias": learned_under_constant(second, training, mean_bias),
        "ours: no reservoir": plain,
        "ours: log transitions": with_transitions(plain, markov_matrix(training)),
    }


def _steady(bias: Constant, snippets: Snippets) -> Steering:
    return Steering(bias, bias.opening(len(snippets)))
