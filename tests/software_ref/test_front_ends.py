import numpy as np
import pytest
import python_speech_features
from hypothesis import given
from hypothesis import strategies as st

from software_ref.errors import InputError
from software_ref.front_end import (
    AUDIO_FRONT_ENDS,
    ConstantQ,
    EqualLoudness,
    FilterBank,
    LogPeriodogram,
    Mfcc,
    named_front_end,
)
from software_ref.model_file import read_model, save_model
from software_ref.quantile import Quantile, QuantilePair

NOISE = np.random.default_rng(0).normal(0, 0.05, 6000)
each_front_end = pytest.mark.parametrize("name", AUDIO_FRONT_ENDS)


def tone(hertz):
    return 0.5 * np.sin(2 * np.pi * hertz * np.arange(2048) / 16_000)


@pytest.mark.parametrize("rate", [8000, 16_000, 48_000])
def test_mfccs_equal_python_speech_features(rate):
    mfcc = Mfcc.at_rate(rate)
    theirs = python_speech_features.mfcc(
        NOISE * 32768, rate, winlen=0.015, winstep=0.0075, numcep=15, nfft=mfcc.fft_length
    )
    ours = mfcc.features(NOISE)
    assert len(theirs) - len(ours) in (0, 1)  # they pad a last frame with zeros
    np.testing.assert_allclose(ours, theirs[: len(ours)], atol=1e-8)


@pytest.mark.parametrize(
    ("hertz", "decibels"), [(125, -16.1), (500, -3.2), (1000, 0), (2000, 1.2), (8000, -1.1)]
)
def test_equal_loudness_adds_the_a_curve(hertz, decibels):
    added = EqualLoudness().features(NOISE) - LogPeriodogram().features(NOISE)
    assert added[:, round(hertz / 31.25) - 1] * 10 / np.log(10) == pytest.approx(decibels, abs=0.1)


@pytest.mark.parametrize("hertz", [250, 1000, 4000])
def test_constant_q_finds_a_tone_at_the_periodograms_level(hertz):
    spectrum = ConstantQ().features(tone(hertz))[0]
    assert ConstantQ().hertz(spectrum.argmax() + 1) == pytest.approx(hertz)
    assert spectrum.max() == pytest.approx(LogPeriodogram().features(tone(hertz)).max(), abs=0.02)


def test_constant_q_peaks_are_equally_wide_in_octaves():
    low, high = (ConstantQ().features(tone(hertz))[0] for hertz in (2000, 4000))
    np.testing.assert_allclose(low[119:122], high[143:146], atol=0.05)


@each_front_end
def test_gain_moves_the_bins_as_the_front_end_says(name):
    front_end = named_front_end(name)
    foreseen = front_end.louder(front_end.features(NOISE), 1.0)
    # A filter bank's codes round a peak down, by less than a quarter of it.
    error = 2 * np.log(5 / 4) if isinstance(front_end, FilterBank) else 1e-8
    found = front_end.features(NOISE * np.exp(0.5))
    np.testing.assert_allclose(found, foreseen, rtol=0, atol=error)
    assert np.mean(found - foreseen) == pytest.approx(0, abs=error / 10)


@each_front_end
def test_digital_silence_is_finite(name):
    features = named_front_end(name).features(np.zeros(2000))
    assert len(features) > 0
    assert np.isfinite(features).all()


@given(
    st.sampled_from(list(AUDIO_FRONT_ENDS)),
    st.integers(20, 1500),
    st.lists(st.integers(0, len(NOISE)), max_size=12),
)
def test_blocks_of_any_size_give_the_same_whole_frames(name, hop, cuts):
    hop += -hop % 32 * (name == "filter-bank")
    front_end = named_front_end(name, hop=hop)
    whole = front_end.features(NOISE)
    assert len(whole) == (len(NOISE) - front_end.window_length) // hop + 1
    batches = front_end.stream(np.split(NOISE, sorted(cuts)), front_end.frame_starts(len(NOISE)))
    np.testing.assert_allclose(np.concatenate(list(batches)), whole, atol=1e-8)


@each_front_end
def test_a_model_file_keeps_its_front_end(name, tmp_path):
    front_end = named_front_end(name, 22_050, 128)
    save_model(
        QuantilePair(Quantile.bin(2), Quantile.bin(3), 0, ("a", "b"), front_end), tmp_path / "m"
    )
    assert read_model(tmp_path / "m").front_end == front_end


def test_a_model_refuses_another_recipe_but_not_another_hop():
    LogPeriodogram().check_source(LogPeriodogram(hop=7))
    with pytest.raises(InputError, match=r"the data is .*A-weighted"):
        LogPeriodogram().check_source(EqualLoudness())


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: named_front_end(hop=0), "the hop must be"),
        (lambda: named_front_end(rate=0), "rate must be 1000 to"),
        (lambda: named_front_end("plp"), "choose log-periodogram"),
        (lambda: ConstantQ(bins=200), "reach past half"),
        (lambda: Mfcc(filters=4), "need 15 to"),
        (lambda: LogPeriodogram().features(np.zeros(600, np.int16)), "divide int16"),
    ],
)
def test_bad_settings_name_their_cause(make, message):
    with pytest.raises(InputError, match=message):
        make()
