import itertools

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from software_ref.compute.workers import start_workers
from software_ref.data import Spectra
from software_ref.errors import InputError
from software_ref.quantile import Quantile, train_pair
from software_ref.quantile.search import best_pair
from software_ref.quantile.search.descent import descend
from software_ref.quantile.search.rows import code_frames
from software_ref.quantile.search.tree import build_tree


def brute_force(class0, class1, max_len, fit):
    """The paper's search with no cleverness, on whole numbers so that ties are exact."""
    frames, n0 = np.concatenate([class0, class1]), len(class0)
    bins = frames.shape[1]
    values = [
        np.sort(frames[:, first : first + length], axis=1)[:, rank]
        for length in range(1, max_len + 1)
        for first in range(bins - length + 1)
        for rank in range(length)
    ]
    f = np.array([a - b for a, b in itertools.product(values, repeat=2) if (a != b).any()])
    f0, f1 = f[:, :n0], f[:, n0:]
    mean0, mean1 = f0.mean(axis=1), f1.mean(axis=1)
    var0, var1 = f0.var(axis=1, ddof=1), f1.var(axis=1, ddof=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        if fit:
            wrong = [(f0 > t[:, None]).sum(1) + (f1 <= t[:, None]).sum(1) for t in f.T]
            errors = np.minimum(np.min(wrong, axis=0), n0)
            fisher = np.where(mean0 == mean1, 0, (mean0 - mean1) ** 2 / (var0 + var1))
        else:
            errors = (f0 >= 0).sum(1) + (f1 <= 0).sum(1)
            fisher = np.where(mean0 * mean1 < 0, np.minimum(mean0**2 / var0, mean1**2 / var1), 0)
    return errors.min(), fisher[errors == errors.min()].max()


def assert_optimal(class0, class1, max_len, fit, unit=1.0):
    found = best_pair(class0 * unit, class1 * unit, max_len, fit)
    errors, fisher = brute_force(class0, class1, max_len, fit)
    assert found.errors == errors
    assert found.fisher == pytest.approx(fisher, rel=1e-6, abs=1e-12)
    f0, f1 = (found.plus(rows * unit) - found.minus(rows * unit) for rows in (class0, class1))
    wrong0 = f0 > found.threshold if fit else f0 >= 0
    assert wrong0.sum() + (f1 <= found.threshold).sum() == errors


@st.composite
def small_tables(draw):
    bins, n0, n1 = draw(st.integers(2, 7)), draw(st.integers(2, 9)), draw(st.integers(2, 9))
    top = draw(st.sampled_from([1, 3, 20, 900_000]))
    cells = st.integers(-top, top)
    table = draw(arrays(np.int64, (n0 + n1, bins), elements=cells, fill=st.nothing()))
    for column in draw(st.sets(st.integers(0, bins - 1))):
        table[:, column] = table[0, column]
    assume(np.ptp(table, axis=1).any())
    return table[:n0], table[n0:]


@settings(max_examples=400)
@given(small_tables(), st.integers(1, 5), st.booleans(), st.sampled_from([1.0, 0.1, 1e-5]))
def test_equals_brute_force_with_ties_and_constant_columns(table, max_len, fit, unit):
    # Decimal units leave rounding noise in f, which must not be taken for a gap.
    assert_optimal(*table, max_len, fit, unit)


@pytest.mark.parametrize("fit", [False, True])
@pytest.mark.parametrize("separation", [0, 1, 6])
@pytest.mark.parametrize("seed", range(4))
def test_equals_brute_force_where_the_bounds_prune(seed, separation, fit):
    random = np.random.default_rng(seed)
    shapes = random.normal(size=(2, 12)) * separation
    class0, class1 = (
        np.rint(1e4 * (shape + random.normal(size=(rows, 12)).cumsum(axis=1))).astype(int)
        for shape, rows in zip(shapes, (64, 75), strict=True)
    )
    class0[0, 3] = -(10**7) * (seed % 2)  # an outlier makes the codes coarse
    assert_optimal(class0, class1, 4, fit, 1e-4)


@given(arrays(np.float64, (4, 9), elements=st.floats(-1e6, 1e6, allow_subnormal=False)))
def test_codes_keep_the_order_and_ties_of_each_frame(frames):
    with start_workers(1) as workers:
        coded = code_frames(frames[:2], frames[2:], workers)
    values, ranks, codes = (
        x[:, None] - x[None] for x in (coded.values, 1.0 * coded.ranks, 1.0 * coded.codes)
    )
    assert sorted(coded.values.T[np.r_[coded.classes]].tolist()) == sorted(frames.tolist())
    assert np.array_equal(np.sign(codes), np.sign(values))
    assert np.array_equal(np.sign(ranks), np.sign(values))
    assert np.abs(codes - values / coded.step).max() <= coded.slack + 1e-6


@pytest.mark.parametrize("fit", [False, True])
@pytest.mark.parametrize(("outlier", "width"), [(0, 1), (15, 2), (10**6, 4)])
@pytest.mark.parametrize("seed", range(5))
def test_equals_brute_force_with_envelopes_of_every_width(seed, outlier, width, fit):
    random = np.random.default_rng(seed)
    class0, class1 = np.rint(1e4 * random.normal(size=(2, 200, 9))).astype(int)
    class1[:, 2:5] += 3000
    class0[0, 3] -= outlier * 10**4
    with start_workers(1) as workers:
        tree = build_tree(code_frames(class0 * 1e-4, class1 * 1e-4, workers), 3, True, workers)
    assert tree.coarse.itemsize == width
    assert_optimal(class0, class1, 3, fit, 1e-4)


@pytest.mark.parametrize("fit", [False, True])
@pytest.mark.parametrize("outlier", [0, 15, 10**6])
def test_no_bound_rejects_a_pair_that_would_just_win(outlier, fit):
    class0, class1 = np.random.default_rng(0).normal(size=(2, 200, 9))
    class1[:, 2:5] += 2
    class0[0, 3] -= outlier
    with start_workers(1) as workers:
        tree = build_tree(code_frames(class0, class1, workers), 3, fit, workers)
    for pair in itertools.permutations(np.flatnonzero(tree.nodes.child == 0), 2):
        own = descend(tree, np.array([pair]), (401, 0.0, 0, 0, 0.0), fit, 1e-12)
        rival = (own[0], own[1] + 1e-9, 0, 0, 0.0)
        assert descend(tree, np.array([pair]), rival, fit, 1e-12) == own


def test_more_bins_than_a_byte_can_rank():
    class0, class1 = np.random.default_rng(0).integers(0, 10**4, (2, 20, 300))
    assert_optimal(class0, class1, 1, False)


def test_the_answer_does_not_depend_on_the_threads():
    class0, class1 = np.random.default_rng(0).integers(0, 4, (2, 30, 40)).astype(float)
    assert len({best_pair(class0, class1, 6, True, jobs) for jobs in (1, 2, 5)}) == 1


def test_progress_rises_to_one():
    shares = []
    best_pair(*np.random.default_rng(0).normal(size=(2, 30, 256)), 4, True, progress=shares.append)
    assert shares == sorted(shares)
    assert shares[0] < shares[-1] == 1


def test_flat_frames_are_refused():
    with pytest.raises(InputError, match="every training frame is flat"):
        best_pair(np.ones((3, 4)), np.zeros((3, 4)), 2, True)


def test_a_search_past_the_memory_limit_is_refused():
    rows = np.zeros((1000, 4000))
    with pytest.raises(InputError, match=r"over the limit of 16 GB; lower --max-len"):
        best_pair(rows, rows, 32, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_len": 0}, "1 to 32 bins"),
        ({"max_len": 33}, "1 to 32 bins"),
        ({"bits": 3}, "4 to 16 bits"),
        ({"jobs": 0}, "must be 1 to"),
        ({"criterion": "q"}, "'z' or 'b'"),
        ({"classes": None}, "choose two with `classes` from: a, b, c"),
        ({"classes": ["a", "x"]}, "no rows of class 'x'; its classes are: a, b, c"),
        ({"classes": ["a", "A"]}, "named twice"),
        ({"classes": ["a", "c"]}, "'c' has 0 training rows"),
    ],
)
def test_bad_requests_name_their_cause(options, message):
    data = Spectra.from_arrays(np.eye(5), list("aabbc"), is_test=[0, 0, 0, 0, 1])
    with pytest.raises(InputError, match=message):
        train_pair(data, **{"classes": ["a", "b"]} | options)


# What benchmarks/direct_search.cpp, which shares no code with the search, finds.
OPTIMA = [
    ("aa-ao", "z", 12, 229, 0.27494, (9, 17, 5), (38, 49, 11)),
    ("aa-dcl", "z", 12, 1, 16.76540, (1, 9, 9), (15, 24, 9)),
    ("aa-iy", "z", 12, 0, 18.54181, (4, 11, 8), (18, 28, 11)),
    ("aa-sh", "z", 12, 0, 8.47194, (79, 89, 11), (22, 33, 7)),
    ("ao-dcl", "z", 12, 1, 14.24251, (3, 9, 7), (14, 25, 11)),
    ("ao-iy", "z", 12, 0, 11.78415, (29, 38, 8), (59, 70, 11)),
    ("ao-sh", "z", 12, 0, 8.19683, (15, 24, 6), (74, 85, 12)),
    ("dcl-iy", "z", 12, 73, 1.66392, (1, 4, 4), (8, 14, 5)),
    ("dcl-sh", "z", 12, 0, 9.44152, (4, 7, 4), (74, 85, 12)),
    ("iy-sh", "z", 12, 1, 7.12392, (4, 8, 3), (152, 163, 12)),
    ("dcl-iy", "b", 3, 54, 5.72535, (1, 1, 1), (66, 68, 3)),
    ("aa-ao", "b", 3, 244, 1.19265, (30, 32, 3), (39, 41, 3)),
]


@pytest.mark.parametrize(("pair", "criterion", "max_len", "errors", "fisher", "a", "b"), OPTIMA)
def test_agrees_with_the_direct_search_on_esl(esl, pair, criterion, max_len, errors, fisher, a, b):
    model = train_pair(esl, pair.split("-"), criterion=criterion, max_len=max_len)
    assert model.training.errors == errors
    assert model.training.fisher == pytest.approx(fisher, abs=1e-5)
    assert set(model.neurons) == {Quantile(*a), Quantile(*b)}


def test_finds_the_papers_example(esl, example1):
    model = train_pair(esl, ["dcl", "iy"], max_len=13)
    assert model.neurons == example1.neurons
    assert model.threshold == pytest.approx(example1.threshold, abs=1e-5)
    assert (model.training.errors, round(model.training.fisher, 2)) == (38, 6.22)
