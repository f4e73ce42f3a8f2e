from dataclasses import replace

import numpy as np
import pytest

from software_ref.conceptor import algebra
from software_ref.conceptor.statistics import Moments
from software_ref.conceptor.thesis import evidence
from software_ref.conceptor.thesis.biasing import BiasConceptors, markov_matrix
from software_ref.conceptor.thesis.membership_network import MembershipNetwork, train_network
from software_ref.conceptor.thesis.methods import Thesis, our_methods
from software_ref.conceptor.thesis.snippet_classifier import (
    Recipe,
    SnippetEncoder,
    held_out_evidence,
)
from software_ref.conceptor.thesis.snippets import Snippets

CLASSES = ("a", "b", "after a", "after b", "never said")
MEANS = np.array([[2, 0, 0], [0, 2, 0], [0, 0, 2], [0, 0, 2]])
SMALL = Recipe(neurons=6, input_scale=0.3)


def speech(seed, sentences):
    """Classes 2 and 3 sound the same; only the phone before tells them apart."""
    random, parts = np.random.default_rng(seed), []
    for sentence in range(sentences):
        firsts = random.integers(2, size=random.integers(3, 7))
        frames = np.column_stack([firsts, firsts + 2]).ravel().repeat(9)
        spans = np.lib.stride_tricks.sliding_window_view(np.arange(len(frames)), 5)
        sound = MEANS[frames] + random.normal(0, 0.4, (len(frames), 3))
        labels = np.where(np.ptp(frames[spans], axis=1) == 0, frames[spans[:, 0]], -1)
        speakers = np.full(len(spans), f"speaker {sentence % 3}")
        parts.append((sound.astype(np.float32)[spans], labels, spans[:, 0], speakers))
    return Snippets(*map(np.concatenate, zip(*parts, strict=True)), CLASSES)


TRAINING, TEST = speech(0, 60), speech(1, 6)
THESIS_METHODS = ["unbiased", "symbolic", "probabilistic", "fuzzy", "constant bias"]
OUR_METHODS = [
    f"ours: {name}"
    for name in ("recent classes", "constant bias", "no reservoir", "log transitions")
]


@pytest.fixture(scope="module")
def thesis():
    return Thesis(TRAINING, 0, SMALL)


@pytest.fixture(scope="module")
def methods(thesis):
    return thesis.methods() | our_methods(TRAINING, 0)


def moments_of(groups):
    moments = Moments(len(groups), groups[0].shape[1], pooled=False)
    moments.add(np.vstack(groups), np.repeat(range(len(groups)), [*map(len, groups)]))
    return moments


def at_best_aperture(rows):
    if not len(rows):
        return np.zeros((rows.shape[1],) * 2)
    conceptor = algebra.from_states(rows)
    factor = algebra.best_aperture_factor(conceptor, evidence.APERTURES)
    return algebra.adapt_aperture(conceptor, factor)


@pytest.mark.parametrize("name", THESIS_METHODS)
def test_each_method_is_the_thesis_taken_a_snippet_at_a_time(thesis, methods, name):
    reservoir = thesis.encoder.reservoir

    def z(windows, bias=None):
        joined = np.concatenate([reservoir.run(windows.astype(float), bias), windows], axis=-1)
        return joined.reshape(*windows.shape[:-2], 45)

    examples = [TRAINING.windows[TRAINING.labels == label] for label in range(len(CLASSES))]
    for_class = [at_best_aperture(z(windows)) for windows in examples]
    for_bias = [at_best_aperture(reservoir.run(w.astype(float)).reshape(-1, 6)) for w in examples]
    expected = []
    for window, position in zip(TEST.windows[:150], TEST.positions, strict=False):
        row = thesis.markov[np.argmax(expected[-1]) if position else -1]
        factors = {"symbolic": row > 0, "probabilistic": row}.get(name, np.ones(len(CLASSES)))
        if name == "fuzzy" and position:
            factors = thesis.network(np.array(expected[-1]) / 45)
        bias = algebra.disjunction(*map(algebra.adapt_aperture, for_bias, map(float, factors)))
        vector = z(window, None if name == "unbiased" else bias)
        expected.append([vector @ conceptor @ vector for conceptor in for_class])
    np.testing.assert_allclose(methods[name](TEST)[:150], expected, atol=1e-3)


@pytest.mark.parametrize("name", THESIS_METHODS + OUR_METHODS)
def test_no_method_reads_a_label_the_future_or_another_sentence(methods, name):
    method, heard = methods[name], methods[name](TEST)
    for labels in (np.full(len(TEST), -1), np.roll(TEST.labels, 7)):
        assert np.array_equal(method(replace(TEST, labels=labels)), heard)
    start_of_third = (np.cumsum(TEST.positions == 0) == 3) & (TEST.positions < 20)
    np.testing.assert_allclose(method(TEST.only(start_of_third)), heard[start_of_third], 1e-3, 1e-3)


@pytest.mark.parametrize("name", THESIS_METHODS + OUR_METHODS)
def test_only_the_methods_with_context_remember_the_last_snippet(methods, name):
    windows = TEST.windows.copy()
    windows[::2] = np.roll(windows[::2], 1, axis=-1)
    changed = methods[name](replace(TEST, windows=windows)) != methods[name](TEST)
    forgetful = name == "unbiased" or name.endswith(("constant bias", "no reservoir"))
    assert changed[1::2].any() != forgetful


def test_recent_classes_tell_apart_what_the_constant_bias_cannot(methods):
    alike = TEST.labels >= 2
    right = {
        name: (methods[name](TEST).argmax(1) == TEST.labels)[alike].mean() for name in OUR_METHODS
    }
    assert right["ours: recent classes"] > 0.95
    assert right["ours: constant bias"] < 0.65


def test_training_contexts_come_from_other_speakers():
    encoder = SnippetEncoder.draw(Recipe(neurons=0, centred=True), TRAINING, 0)
    first = TRAINING.speakers == "speaker 0"
    relabelled = replace(TRAINING, labels=np.where(first, 0, TRAINING.labels))
    before, after = (held_out_evidence(encoder, each) for each in (TRAINING, relabelled))
    assert np.array_equal(before[first], after[first])
    assert not np.allclose(before[~first], after[~first])


@pytest.mark.parametrize("counts", [(90, 7, 0, 40, 1), (3, 3), (50, 60)])
def test_classical_evidence_is_the_formula_at_any_rank(counts):
    random = np.random.default_rng(0)
    groups = [random.normal(1, 1, (count, 40)) for count in counts]
    moments = moments_of(groups)
    vectors = random.standard_normal((3, 40))
    expected = [40 * algebra.membership(at_best_aperture(group), vectors) for group in groups]
    np.testing.assert_allclose(evidence.Classical(moments).evidence(vectors).T, expected, atol=1e-4)


def test_centred_evidence_is_the_formula():
    random = np.random.default_rng(0)
    groups = [random.normal(mean, 1, (count, 40)) for mean, count in ((0, 60), (1, 1), (0, 0))]
    moments = moments_of(groups)
    vectors = random.standard_normal((3, 40))
    found = evidence.Centred(moments, aperture=2, pooled_examples=10).evidence(vectors)
    scatters = [np.cov(groups[0].T, ddof=0) * 60, 0]
    for index, (group, scatter) in enumerate(zip(groups, scatters, strict=False)):
        covariance = (scatter + 10 * scatters[0] / 61) / (len(group) + 10)
        free = algebra.negation(algebra.from_correlation(covariance, 2))
        offsets = vectors - group.mean(axis=0)
        fit = np.linalg.slogdet(free)[1] - 4 * np.sum(offsets @ free * offsets, axis=1)
        np.testing.assert_allclose(found[:, index], np.log(len(group) / 61) + fit / 2, 1e-5)
    assert np.all(found[:, 2] == -np.inf)


def test_the_quick_join_is_right_for_singular_conceptors():
    random = np.random.default_rng(0)
    conceptors = [algebra.from_states(random.standard_normal((2, 9)), 30) for _ in range(3)]
    classes = BiasConceptors(np.array([algebra.to_correlation(c) for c in conceptors]))
    for factors in ([0.0, 0.0, 0.0], [1.0, 0.0, 0.01]):
        expected = algebra.disjunction(*map(algebra.adapt_aperture, conceptors, factors))
        np.testing.assert_allclose(classes.join(np.array(factors))[0], expected, atol=1e-6)


def test_the_markov_matrix_steps_over_boundaries_but_not_between_sentences():
    labels, positions = np.array([0, 0, -1, 1, 2, 0]), np.array([0, 1, 2, 3, 0, 1])
    matrix = markov_matrix(Snippets(None, labels, positions, None, ("a", "b", "c")))
    shares = [0.6, 0.2, 0.2]
    np.testing.assert_allclose(matrix, [[0.5, 0.5, 0], shares, [1, 0, 0], shares])


def test_the_networks_gradients_are_those_of_its_loss():
    random = np.random.default_rng(0)
    weights = [random.standard_normal(shape) for shape in ((3, 4), (4, 5), (5, 3))]
    network = MembershipNetwork(weights, [random.standard_normal(n) for n in (4, 5, 3)], [])
    batch = random.random((2, 7, 3))
    for values, gradient in zip(weights + network.biases, network.gradients(*batch), strict=True):
        step, before = 1e-7 * random.standard_normal(values.shape), network.loss(*batch)
        values += step
        assert network.loss(*batch) - before == pytest.approx(np.sum(gradient * step), rel=1e-3)


def test_the_network_learns_the_next_memberships():
    cycle = np.eye(3, dtype=np.float32)
    network = train_network(np.tile(cycle, (1500, 1)), seed=0)
    assert network(cycle).argmax(axis=1).tolist() == [1, 2, 0]
    assert network.losses[-1][1] < network.losses[0][1] / 5
