import numpy as np
import pytest

from software_ref.conceptor.reservoir import draw_reservoir
from software_ref.errors import InputError

RANDOM = np.random.default_rng(0)
SIGNALS = RANDOM.standard_normal((3, 6, 2))
CONCEPTORS = RANDOM.uniform(0, 0.2, (3, 5, 5))


def test_the_weights_follow_section_3_1():
    recurrent, inputs, bias = draw_reservoir(50, 15, seed=0)
    assert (np.sum(recurrent > 0), np.sum(recurrent < 0)) == (375, 375)
    assert 0.999 < np.abs(np.linalg.eigvals(np.abs(recurrent))).max() < 1
    assert (inputs.std(), bias.std()) == pytest.approx((1, 0.1), rel=0.2)


def test_the_seed_decides_the_weights():
    first, again, other = (draw_reservoir(8, 2, seed).recurrent for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_the_starting_state_is_forgotten():
    reservoir, silence = draw_reservoir(20, 1, seed=0), np.zeros((100, 1))
    one, other = reservoir.run(silence), reservoir.run(silence, start=np.ones(20))
    assert np.abs(one - other)[0].max() > 0.1
    assert np.abs(one - other)[-1].max() < 1e-9


@pytest.mark.parametrize("conceptor", [None, CONCEPTORS[0], CONCEPTORS])
def test_a_batch_follows_the_update_rule(conceptor):
    reservoir = draw_reservoir(5, 2, seed=0)
    each = np.broadcast_to(np.eye(5) if conceptor is None else conceptor, (3, 5, 5))
    for signal, bias, states in zip(SIGNALS, each, reservoir.run(SIGNALS, conceptor), strict=True):
        x = np.zeros(5)
        for s, state in zip(signal, states, strict=True):
            x = bias @ np.tanh(reservoir.recurrent @ x + reservoir.inputs @ s + reservoir.bias)
            np.testing.assert_allclose(state, x)


@pytest.mark.parametrize("size", [0, 1, 2])
def test_tiny_reservoirs_run(size):
    states = draw_reservoir(size, 2, seed=0).run(SIGNALS.astype(np.float32))
    assert (states.shape, states.dtype) == ((3, 6, size), np.float32)
    assert np.isfinite(states).all()


def test_bad_input_names_its_cause():
    with pytest.raises(InputError, match="density"):
        draw_reservoir(5, 2, 0, density=30)
    with pytest.raises(InputError, match="3 channels"):
        draw_reservoir(5, 3, 0).run(SIGNALS)
