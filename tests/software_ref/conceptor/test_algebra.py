import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from software_ref.conceptor import algebra
from software_ref.conceptor.algebra import adapt_aperture, conjunction, disjunction, negation
from software_ref.errors import InputError

SIZE = 4
EYE = np.eye(SIZE)
SOFT = st.floats(0.01, 0.99)
ANY = st.sampled_from([0.0, 1.0]) | SOFT
FACTORS = st.floats(0.1, 10)


@st.composite
def conceptors(draw, weights=ANY):
    # Few seeds, so that operands often share axes.
    random = np.random.default_rng(draw(st.integers(0, 3)))
    axes = np.linalg.qr(random.standard_normal((SIZE, SIZE))).Q
    return axes * draw(st.lists(weights, min_size=SIZE, max_size=SIZE)) @ axes.T


def same(one, other, within=1e-8):
    np.testing.assert_allclose(one, other, atol=within, rtol=0)


def at_most(smaller, larger):
    assert np.linalg.eigvalsh(larger - smaller).min() > -1e-8


@given(conceptors(SOFT), conceptors(SOFT), FACTORS)
def test_regular_conceptors_follow_the_textbook_formulas(a, b, factor):
    inv = np.linalg.inv
    same(conjunction(a, b), inv(inv(a) + inv(b) - EYE))
    same(disjunction(a, b), EYE - inv(inv(EYE - a) + inv(EYE - b) - EYE))
    same(adapt_aperture(a, factor), a @ inv(a + (EYE - a) / factor**2))
    same(algebra.from_correlation(algebra.to_correlation(a, factor), factor), a)


@given(conceptors(), conceptors())
def test_singular_conceptors_give_the_limit_of_regular_ones(a, b):
    near_a, near_b = (c * (1 - 2e-9) + 1e-9 * EYE for c in (a, b))
    same(disjunction(a, b), disjunction(near_a, near_b), within=1e-3)
    same(conjunction(a, b), conjunction(near_a, near_b), within=1e-3)


@pytest.mark.parametrize("join", [conjunction, disjunction])
@given(a=conceptors(), b=conceptors(), c=conceptors())
def test_joins_commute_and_associate(join, a, b, c):
    same(join(a, b), join(b, a))
    same(join(join(a, b), c), join(a, b, c))
    same(join(a), a)


@given(conceptors(), conceptors())
def test_de_morgan_and_the_order_of_abstraction(a, b):
    same(negation(negation(a)), a)
    same(negation(disjunction(a, b)), conjunction(negation(a), negation(b)))
    at_most(conjunction(a, b), a)
    at_most(a, disjunction(a, b))
    at_most(disjunction(a, b), EYE)


@given(conceptors())
def test_zero_and_identity_are_false_and_true(a):
    same(disjunction(a, 0 * EYE), a)
    same(disjunction(a, EYE), EYE)
    same(conjunction(a, EYE), a)
    same(conjunction(a, 0 * EYE), 0 * EYE)


@given(conceptors(), conceptors(), FACTORS, FACTORS)
def test_aperture_adaptation_interacts_with_the_logic(a, b, g, h):
    same(adapt_aperture(adapt_aperture(a, g), h), adapt_aperture(a, g * h))
    same(negation(adapt_aperture(a, g)), adapt_aperture(negation(a), 1 / g))
    with_g = adapt_aperture(a, g)
    same(disjunction(with_g, adapt_aperture(a, h)), adapt_aperture(a, np.hypot(g, h)))
    same(disjunction(with_g, adapt_aperture(b, g)), adapt_aperture(disjunction(a, b), g))


@pytest.mark.parametrize(("factor", "middle"), [(0, 0), (1e-200, 0), (1e200, 1), (np.inf, 1)])
def test_extreme_factors_move_only_the_eigenvalues_between_0_and_1(factor, middle):
    axes = np.linalg.qr(np.random.default_rng(0).standard_normal((3, 3))).Q
    same(adapt_aperture(axes * [0, 0.3, 1] @ axes.T, factor), axes * [0, middle, 1] @ axes.T)


@pytest.mark.parametrize("scale", [1e-8, 1, 1e8])
def test_few_states_at_infinite_aperture_give_their_projector(scale):
    states = scale * np.random.default_rng(0).standard_normal((3, 20))
    same(algebra.from_states(states, np.inf), np.linalg.pinv(states) @ states)


def test_the_gradient_rule_finds_the_steepest_rise_of_the_norm():
    conceptor = algebra.from_states(np.random.default_rng(0).standard_normal((50, 6)) / 40)
    factors = np.geomspace(1, 1000, 400)
    norms = [np.sum(adapt_aperture(conceptor, factor) ** 2) for factor in factors]
    slopes = np.gradient(norms, np.log(factors))
    energies, _ = algebra.principal_axes(algebra.to_correlation(conceptor))
    same(algebra.norm_gradient(energies, factors), slopes, within=0.01)
    assert algebra.best_aperture_factor(conceptor) == pytest.approx(factors[slopes.argmax()], 0.06)
    assert algebra.best_aperture_factor(np.diag([0.0, 1.0])) == 1


@given(conceptors(), st.lists(st.floats(-1, 1), min_size=SIZE, max_size=SIZE).map(np.array))
def test_membership_is_scaled_evidence(a, z):
    same(algebra.membership(a, z), z @ a @ z / SIZE)
    assert 0 <= algebra.membership(a, [z, -z])[1] <= 1 + 1e-12


@given(conceptors(SOFT), conceptors(SOFT))
def test_similarity_is_equation_4_1(a, b):
    (u, s, _), (v, t, _) = np.linalg.svd(a), np.linalg.svd(b)
    overlap = np.sum((np.sqrt(s)[:, None] * (u.T @ v) * np.sqrt(t)) ** 2)
    same(algebra.similarity(a, b), overlap / np.linalg.norm(s) / np.linalg.norm(t))
    assert algebra.similarity(a, 0 * b) == 0


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: negation(2 * EYE), "from_correlation"),
        (lambda: negation(np.triu(EYE + 0.1)), "symmetric"),
        (lambda: negation(np.zeros((2, 3))), "square"),
        (lambda: negation([[0], [0, 1]]), "numbers"),
        (lambda: disjunction(EYE, np.eye(2)), "one size"),
        (lambda: conjunction(), "at least one"),
        (lambda: adapt_aperture(EYE, np.nan), "from 0 to infinity"),
        (lambda: algebra.from_states([[np.nan]]), "NaN"),
        (lambda: algebra.from_states(np.zeros((0, 3))), "not empty"),
        (lambda: algebra.from_correlation(-EYE), "negative"),
        (lambda: algebra.to_correlation(EYE), "eigenvalue of 1"),
        (lambda: algebra.membership(EYE, [1, 2]), "4 values"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
