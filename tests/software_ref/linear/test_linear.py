import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import check_estimator

from software_ref.data import Spectra
from software_ref.errors import InputError
from software_ref.linear import METHODS, fit_linear, parse_ranges, train_linear
from software_ref.linear.estimator import LinearClassifier
from software_ref.quantile.separation import separation

RANGES = (2, 5), (7, 9)


@pytest.fixture(scope="module")
def data():
    random = np.random.default_rng(0)
    values = random.normal(size=(300, 10)) + random.uniform(0, 9, (300, 1))
    values[np.arange(120, 300), random.integers(1, 5, 180)] += 3
    values[120:, 6:9] -= 1
    return Spectra.from_arrays(values, ["a"] * 120 + ["b"] * 180)


def fisher(f):
    return (f[:120].mean(0) - f[120:].mean(0)) ** 2 / (
        f[:120].var(0, ddof=1) + f[120:].var(0, ddof=1)
    )


@pytest.mark.parametrize("method", ["lda", "ordered-lda"])
def test_lda_points_as_scikit_learns_does(data, method):
    arrange = np.sort if method == "ordered-lda" else np.asarray
    columns = np.hstack([arrange(data.values[:, 1:5]), arrange(data.values[:, 6:9])])
    theirs = LinearDiscriminantAnalysis().fit(columns, data.labels).coef_[0]
    ours = fit_linear(data, None, method, RANGES).weights
    np.testing.assert_allclose(ours / ours.max(), theirs / theirs.max(), atol=1e-6)


@pytest.mark.parametrize("classes", ["ab", "ba"])
@pytest.mark.parametrize("method", ["owa", "monotone-owa"])
def test_no_allowed_weights_beat_an_owa(data, method, classes):
    model = fit_linear(data, list(classes), method, RANGES)
    sign = 1 if classes == "ab" else -1
    for first, length, side in ((2, 4, sign), (7, 3, -sign)):
        weights = np.zeros(length)
        for neuron, weight in zip(model.neurons, model.weights, strict=True):
            weights[neuron.rank - 1 if neuron.first == first else []] = side * weight
        assert (weights.sum(), weights.min() >= 0) == (pytest.approx(1), True)
        assert method == "owa" or np.diff(weights).min() > -1e-12
    random = np.random.default_rng(1)
    arrange = np.sort if method == "monotone-owa" else np.asarray
    plus, minus = (arrange(random.dirichlet([0.7] * n, 5000)).T for n in (4, 3))
    tried = fisher(np.sort(data.values[:, 1:5]) @ plus - np.sort(data.values[:, 6:9]) @ minus).max()
    assert tried <= separation(model, data, "train").fisher < 1.05 * tried


@pytest.mark.parametrize("max_weight", [1, 3, 31, 255])
@pytest.mark.parametrize("method", ["monotone-owa", "owa", "balanced-lda"])
def test_rounding_keeps_the_balance(data, method, max_weight):
    linear, network = train_linear(data, method=method, ranges=RANGES, max_weight=max_weight)
    assert linear.weights.sum() == pytest.approx(0, abs=1e-8)
    assert network.balanced
    assert max(abs(term.weight) for term in network.decisions[0].terms) <= max_weight


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("ranges", [RANGES, ((2, 7), (5, 9)), None])
def test_the_network_follows_the_real_weights(data, method, ranges):
    linear, network = train_linear(data, method=method, ranges=ranges, bits=12, max_weight=255)
    answers = network.predict(data.values)
    assert np.mean((answers == "b") == (linear.decision_function(data.values) > 0)) > 0.96
    assert network.training.errors == np.sum(answers != data.labels) < 75


def test_it_is_a_scikit_learn_estimator(data):
    scores = cross_val_score(LinearClassifier("owa", RANGES), data.values, data.labels, cv=3)
    assert scores.min() > 0.8


def test_ranges_as_people_type_them():
    assert parse_ranges("62-74,1") == parse_ranges(" 62..74, 1:1") == ((62, 74), (1, 1))
    with pytest.raises(InputError, match="such as 62-74,1"):
        parse_ranges("62-74")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ranges": ((5, 2), (1, 1))}, "of the bins 1 to 10, got 5 to 2"),
        ({"ranges": ((1, 1), (1, 11))}, "got 1 to 11"),
        ({"ranges": ((3, 3), (3, 3))}, "choose other --ranges"),
        ({"max_weight": 256}, "1 to 255"),
        ({"method": "qda"}, "choose monotone-owa"),
    ],
)
def test_bad_requests_name_their_cause(data, options, message):
    with pytest.raises(InputError, match=message):
        train_linear(data, **{"method": "owa", "ranges": RANGES} | options)


def test_it_passes_scikit_learns_checks():
    check_estimator(LinearClassifier(), on_skip=None)
