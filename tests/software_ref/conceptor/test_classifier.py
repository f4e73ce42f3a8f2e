import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import check_estimator

from software_ref.conceptor import ConceptorClassifier, algebra
from software_ref.conceptor.sequences import views
from software_ref.errors import InputError


def noise(random, channels=2):
    return random.standard_normal((random.integers(20, 60), channels))


def bumps(label, random):
    signal = 0.2 * noise(random, 3)
    time = np.linspace(0, 1, len(signal))[:, None]
    return signal + np.exp(-(((time - np.roll([0.2, 0.5, 0.8], label)) / 0.1) ** 2))


def colour(label, random):
    signal = lfilter([1], [1, 0.8 * (label - 1)], noise(random), axis=0)
    return (signal - signal.mean(axis=0)) / signal.std(axis=0)


TASKS = {
    "order": bumps,
    "dynamics": colour,
    "scale": lambda label, random: 2.0**label * noise(random),
    "scales far apart": lambda label, random: [1e-4, 1e-3, 1][label] * noise(random),
    "one step": lambda label, random: random.normal(np.eye(3)[[label]], 0.15),
    "1-D lists": lambda label, random: colour(label, random)[:, 0].tolist(),
    "one step or many": lambda label, random: random.normal(label, 0.15, random.choice([1, 2, 90])),
    "unlike units": lambda label, random: bumps(label, random) * [1e-9, 1, 1e9] + [0, 1e6, 0],
    "constant channels": lambda label, random: np.insert(bumps(label, random), [0, 0], [0, 0.1], 1),
    "wide": lambda label, random: np.tile(bumps(label, random), 20),
}


def draw(make=bumps, each=12, seed=0, classes=(0, 1, 2)):
    random, labels = np.random.default_rng(seed), np.tile(classes, each)
    return [make(label, random) for label in labels], labels


@pytest.fixture(scope="module")
def fitted():
    return ConceptorClassifier().fit(*draw())


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.filterwarnings("error")
def test_the_defaults_suit_unlike_tasks(task):
    model = ConceptorClassifier().fit(*draw(TASKS[task]))
    assert model.score(*draw(TASKS[task], each=30, seed=1)) >= 0.95


def test_it_is_a_scikit_learn_estimator(fitted):
    sequences, labels = draw(seed=1)
    scores = fitted.decision_function(sequences)
    assert np.array_equal(fitted.classes_[scores.argmax(axis=1)], fitted.predict(sequences))
    np.testing.assert_allclose(fitted.predict_proba(sequences).sum(axis=1), 1)
    for twin in (clone(fitted).fit(*draw()), pickle.loads(pickle.dumps(fitted))):
        np.testing.assert_allclose(twin.decision_function(sequences), scores, atol=1e-9)
    assert cross_val_score(ConceptorClassifier(neurons=10), sequences, labels, cv=3).min() > 0.9
    with pytest.raises(NotFittedError):
        clone(fitted).predict(sequences)


@pytest.mark.parametrize("neurons", [8, 48])
def test_it_passes_scikit_learns_own_checks(neurons):
    results = check_estimator(ConceptorClassifier(neurons), on_skip=None)
    skipped = {each["check_name"] for each in results if each["status"] != "passed"}
    assert skipped <= {"check_array_api_input"}  # which needs SciPy imported in a special mode
    assert len(results) > 50


def test_a_table_keeps_its_width_but_a_list_may_have_any_lengths():
    table, labels = np.random.default_rng(0).normal([[0], [3]] * 5, 1, (10, 8)), [0, 1] * 5
    model = ConceptorClassifier().fit(table, labels)
    with pytest.raises(InputError, match=r"X has 6 features.*list\(X\)"):
        model.predict(table[:, :6])
    assert model.score(list(table[:, :6]), labels) == 1
    model.fit([row[index % 3 :] for index, row in enumerate(table)], labels)
    assert model.score(table[:, :6], labels) == 1


def test_two_classes_have_one_score_and_arrays_and_tables_are_lists():
    series = np.random.default_rng(0).normal([[0], [3]] * 10, 1, (20, 8))
    labels = pd.Series(["low", "high"] * 10, index=range(100, 120))
    model = ConceptorClassifier().fit(pd.DataFrame(series), labels)
    assert (model.decision_function(series[..., None]) > 0).tolist() == [True, False] * 10
    assert model.predict(iter(series)).tolist() == labels.tolist()
    assert model.predict([]).shape == (0,)


def test_a_score_does_not_depend_on_the_rest_of_the_batch(fitted):
    sequences = draw(each=3, seed=1)[0]
    sequences += [sequences[0][:1], np.tile(sequences[1], (9, 1))]
    alone = np.vstack([fitted.decision_function([sequence]) for sequence in sequences])
    np.testing.assert_allclose(fitted.decision_function(sequences), alone, atol=1e-3)


def test_positive_and_negative_evidence_each_find_the_class(fitted):
    sequences, labels = draw(seed=1)
    for kind in ("course positive", "course negative"):
        assert np.array_equal(fitted.evidence(sequences)[kind].argmax(axis=1), labels)


def test_view_evidence_is_the_algebra_of_the_lifted_vectors():
    points = np.random.default_rng(0).standard_normal((13, 4))
    lifted = np.linalg.cholesky(views._products(points, points))  # vectors with those products
    spans, z = [slice(0, 5), slice(5, 6), slice(6, 12)], lifted[12]
    conceptors = [algebra.from_correlation(lifted[s].T @ lifted[s] / views._RIDGE) for s in spans]
    found = views.ViewEvidence([views.Conceptor.of(points[s]) for s in spans]).evidence(
        points[12:]
    )[0]
    none = algebra.negation(algebra.disjunction(*conceptors))
    for index, span in enumerate(spans):
        no_other = algebra.negation(
            algebra.disjunction(*conceptors[:index], *conceptors[index + 1 :])
        )
        expected = (
            -np.log(z @ algebra.negation(conceptors[index]) @ z + views._RIDGE),
            np.sqrt(z @ (no_other - none) @ z),
            z @ none @ lifted[span].sum(axis=0) / views._RIDGE,
        )
        np.testing.assert_allclose(found[index], expected, atol=1e-8)


def test_held_out_evidence_equals_learning_without_the_example():
    groups = np.split(np.random.default_rng(0).standard_normal((9, 4)), [4, 6])
    expected = []
    for group in groups:
        for row, point in enumerate(group):
            rest = [np.delete(g, row, axis=0) if g is group else g for g in groups]
            expected.append(
                views.ViewEvidence([*map(views.Conceptor.of, rest)]).evidence(point[None])[0]
            )
    found = views.ViewEvidence([*map(views.Conceptor.of, groups)]).held_out_evidence()
    np.testing.assert_allclose(found, expected, atol=1e-8)


@pytest.mark.parametrize("task", ["order", "dynamics", "scales far apart"])
def test_a_new_class_leaves_the_others_conceptors_as_they_were(task):
    sequences, labels = draw(TASKS[task], each=30, seed=1)
    model = ConceptorClassifier().fit(*draw(TASKS[task], classes=(0, 1)))
    before = model.evidence(sequences)["texture positive"]
    model.add_class(draw(TASKS[task], classes=(2,), seed=2)[0], 2)
    np.testing.assert_allclose(model.evidence(sequences)["texture positive"][:, :2], before)
    assert model.score(sequences, labels) >= 0.95


def test_a_new_class_may_differ_only_in_a_channel_that_was_constant():
    def make(label, random):
        return np.insert(bumps(label % 2, random), 0, label // 2, axis=1)

    model = ConceptorClassifier().fit(*draw(make, classes=(0, 1)))
    model.partial_fit(*draw(make, classes=(2,), seed=2))
    assert model.score(*draw(make, seed=1)) == 1


def test_examples_may_come_one_at_a_time():
    model = ConceptorClassifier()
    for sequence, label in zip(*draw(each=4, classes=(2, 0, 1)), strict=True):
        model.partial_fit([sequence], [label], classes=[0, 1, 2, 3])
    assert model.classes_.tolist() == [0, 1, 2]
    assert model.score(*draw(seed=1)) >= 0.9


@pytest.mark.parametrize("others", [1, 12])
@pytest.mark.filterwarnings("error")
def test_a_class_of_one_example_is_found(others):
    sequences, labels = draw(each=others, classes=(0, 1))
    model = ConceptorClassifier().fit(sequences + draw(classes=(2,), seed=2)[0][:1], [*labels, 2])
    assert model.score(*draw(seed=1)) >= 0.9


@pytest.mark.parametrize("labels", [["a"] * 4, ["a", "b"] * 2])
@pytest.mark.filterwarnings("error")
def test_data_that_tells_nothing_gives_even_odds(labels):
    model = ConceptorClassifier().fit([np.full((5, 2), 0.1)] * 4, labels)
    np.testing.assert_allclose(model.predict_proba([np.ones((3, 2))]), 1 / len(set(labels)), 1e-3)


def test_only_the_largest_classes_are_thinned():
    sequences, labels = draw(each=10, classes=(0, 0, 0, 0, 1, 1, 2))
    model = ConceptorClassifier(max_examples=40).fit(sequences, labels)
    assert [len(each.examples.steps) for each in model._known.values()] == [15, 15, 10]
    assert model.score(*draw(seed=1)) == 1


GOOD = np.ones((4, 3))


@pytest.mark.parametrize(
    ("sequences", "labels", "cause"),
    [
        ([], [], "list of sequences is empty"),
        (None, [0], "expected a list of sequences"),
        ([GOOD, np.ones((4, 2))], [0, 1], "sequence 1 has a width of 2, but .* 3 channels"),
        ([GOOD, GOOD * [1, np.nan, 1]], [0, 1], "sequence 1 holds NaN at step 0, channel 1"),
        ([np.ma.masked_equal(GOOD, 1)], [0], "holds NaN"),
        ([GOOD * np.inf], [0], "holds inf"),
        ([GOOD, GOOD[:0]], [0, 1], "sequence 1 is empty"),
        ([GOOD[None]], [0], "3 dimensions"),
        ([[[1, 2], [3]]], [0], "not an array of real numbers"),
        ([GOOD * 1j], [0], "complex"),
        ([np.zeros((1, 5000))], [0], "limits"),
        ([GOOD, GOOD], [0], "2 labels"),
        ([GOOD, GOOD], [0, None], "label 1 is None"),
        ([GOOD, GOOD], [0, np.nan], "label 1 is nan"),
        ([GOOD, GOOD], [0, 0.5], "label 1 is 0.5, which looks like a continuous"),
        ([GOOD, GOOD], [0, "a"], "mix strings and numbers"),
    ],
)
def test_bad_input_names_its_cause_and_loses_nothing(fitted, sequences, labels, cause):
    before = fitted.decision_function([GOOD])
    for learn in (fitted.fit, fitted.partial_fit):
        with pytest.raises(InputError, match=cause):
            learn(sequences, labels)
    assert np.array_equal(fitted.decision_function([GOOD]), before)


def test_other_mistakes_name_their_cause(fitted):
    for call, cause in (
        (lambda: fitted.predict(GOOD), "training data has 3 channels.*even for one sequence"),
        (lambda: fitted.add_class([], 3), "at least one example"),
        (lambda: fitted.add_class([GOOD], 2), "a class already"),
        (lambda: fitted.add_class([GOOD], "new"), "mix strings and numbers"),
        (lambda: ConceptorClassifier(neurons=0).fit([GOOD], [0]), "neurons must be"),
    ):
        with pytest.raises(InputError, match=cause):
            call()


def test_importing_the_package_loads_nothing_heavy():
    program = (
        "import sys, software_ref.conceptor.algebra, software_ref.conceptor.reservoir;"
        "print(*{'sklearn', 'scipy', 'numba', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""
