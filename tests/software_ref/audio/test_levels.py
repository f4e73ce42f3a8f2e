import numpy as np
import pytest
import soundfile

from software_ref.audio import Recording, mono
from software_ref.errors import InputError

SOUND, OTHER, HISS = np.random.default_rng(0).normal(0, 0.1, (3, 4000))


@pytest.fixture
def read(tmp_path):
    def through_a_file(samples):
        soundfile.write(tmp_path / "a.wav", samples, 16_000, "DOUBLE")
        return Recording.open(tmp_path / "a.wav").read(16_000)

    return through_a_file


@pytest.mark.parametrize(
    ("channels", "expected"),
    [
        ([SOUND, -SOUND], SOUND),
        ([SOUND, -0.5 * SOUND], 0.75 * SOUND),
        ([SOUND, HISS / 2 - SOUND], SOUND - HISS / 4),
        ([0.3 + SOUND, 0.3 - SOUND], SOUND),
        ([-SOUND, SOUND, SOUND], SOUND),
        ([SOUND, -SOUND, -SOUND, SOUND], SOUND),
        ([3 * OTHER, SOUND, -SOUND], OTHER + 2 * SOUND / 3),
    ],
    ids=range(7),
)
def test_an_inverted_channel_does_not_cancel(read, channels, expected):
    np.testing.assert_allclose(read(np.transpose(channels)), expected, atol=1e-12)


@pytest.mark.parametrize(
    "second", [OTHER, OTHER - SOUND / 4, 0 * SOUND, 0 * SOUND - 0.05], ids=range(4)
)
def test_other_channels_are_averaged(read, second):
    np.testing.assert_array_equal(read(np.c_[SOUND, second]), (SOUND + second) / 2)


def test_the_whole_of_a_long_file_decides(read, monkeypatch):
    monkeypatch.setattr(mono, "_HELD_BYTES", 2**20)
    late = np.r_[np.zeros(200_000), SOUND]
    np.testing.assert_array_equal(read(np.c_[late, -late]), late)


@pytest.mark.parametrize("bits", [16, 24, 32])
@pytest.mark.parametrize("gain", [0.1, 2])
def test_floats_at_integer_scale_are_read_at_their_level(read, bits, gain):
    np.testing.assert_allclose(read(gain * SOUND * 2 ** (bits - 1)), gain * SOUND)


def test_a_few_steps_of_16_bits_are_not_taken_for_full_scale(read):
    steps = np.rint(10 * SOUND)
    np.testing.assert_array_equal(read(steps), steps / 2**15)


def test_floats_may_go_over_full_scale(read):
    np.testing.assert_array_equal(read(10 * SOUND), 10 * SOUND)


@pytest.mark.parametrize("peak", [30, 40_000, 2**24])
def test_floats_between_two_scales_are_refused(read, peak):
    with pytest.raises(InputError, match=r"a\.wav holds floats that peak at .* divide its samples"):
        read(SOUND / np.abs(SOUND).max() * peak)
