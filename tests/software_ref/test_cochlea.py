import numpy as np
import pytest

from software_ref.errors import InputError
from software_ref.front_end import Cochlea


@pytest.mark.parametrize("rate", [1000, 8000, 16_000, 44_100, 192_000])
@pytest.mark.parametrize("share", [0.02, 0.13, 0.3, 0.44])
def test_a_tone_has_the_power_that_the_analog_filters_give_it(rate, share):
    bank, hertz = Cochlea.at_rate(rate), max(share * rate, 110)
    tone = 0.5 * np.sin(2 * np.pi * hertz * np.arange(rate // 2) / rate)
    levels = bank.with_hop(7).features(tone)
    power = np.exp(levels[len(levels) // 2 :]).mean(axis=0)
    ratios = hertz / (125 * 2 ** (np.arange(bank.bins) / 4))
    gains = 1 / (1 + (4 * (ratios - 1 / ratios)) ** 2)
    np.testing.assert_allclose(power, 100 + (16_384 * gains) ** 2 / 2, rtol=0.02)


def test_a_frame_tells_of_its_middle():
    bank, times = Cochlea(hop=1), np.arange(3200) / 16_000
    onset = 0.5 * np.sin(2 * np.pi * 4000 * times) * (times >= 0.1)
    power = np.exp(bank.features(onset)[:, 20])
    middle = np.argmax(power > power[-1] / 2) + bank.window_length / 2
    assert middle / 16_000 == pytest.approx(0.1, abs=0.001)


def test_chosen_frames_remember_the_sound_between_them():
    bank, noise = Cochlea(hop=1), np.random.default_rng(1).normal(0, 0.05, 20_000)
    starts = [0, 5, 5, 8000, 8001, 19_808]
    chosen = np.concatenate(list(bank.stream([noise], starts)))
    np.testing.assert_allclose(chosen, bank.features(noise)[starts])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"bins": 24}, "24 channels reach 6727 Hz"),
        ({"quality": float("nan")}, "quality must be 1 to 50"),
        ({"floor": 0}, "floor must be"),
        ({"bins_per_octave": 0}, "bins_per_octave must be"),
    ],
)
def test_bad_settings_name_their_cause(settings, message):
    with pytest.raises(InputError, match=message):
        Cochlea(**settings)
