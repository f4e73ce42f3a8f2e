import hashlib

import numpy as np
import pytest

from software_ref.catalogue import load_model
from software_ref.coding import Coding
from software_ref.data.corpus import TIMIT_SAMPLE
from software_ref.errors import InputError
from software_ref.front_end import ConstantQ, EqualLoudness, LogPeriodogram, MelBands, Mfcc, Table
from software_ref.integer_front_end import PCM, Fft, IntegerFrontEnd, to_pcm
from software_ref.step import Format, Frames

FRONT_ENDS = [
    LogPeriodogram(),
    LogPeriodogram(hop=700, full_scale=1.0),
    LogPeriodogram.at_rate(11_025),
    EqualLoudness.at_rate(8000),
    ConstantQ.at_rate(8000),
    MelBands(),
    MelBands(bins=80),  # some of its bands hold no bin
    MelBands.at_rate(44_100),
    Mfcc(),
]
CODING = Coding.spanning(-14, 34)


def noise(front_end, level, frames=12):
    count = front_end.window_length + frames * front_end.hop
    return to_pcm(np.random.default_rng(0).normal(0, level, count))


@pytest.mark.parametrize("level", [3e-4, 0.2])
@pytest.mark.parametrize("front_end", FRONT_ENDS, ids=str)
def test_codes_are_those_of_the_float_front_end(front_end, level):
    samples = noise(front_end, level)
    spectra = front_end.features(samples / 32768)
    coding = Coding.covering(spectra)
    errors = IntegerFrontEnd(front_end, coding).codes(samples) - coding.encode(spectra)
    assert np.mean(errors == 0) > 0.75
    assert np.mean(np.abs(errors) <= 1) > 0.98
    assert abs(errors.mean()) < 0.1


@pytest.mark.parametrize("front_end", FRONT_ENDS, ids=str)
def test_digital_silence_gives_the_floor(front_end):
    silence = 0 * noise(front_end, 0)
    coding = Coding.spanning(-40, 40)
    wanted = coding.encode(front_end.features(silence / 32768))
    assert np.abs(IntegerFrontEnd(front_end, coding).codes(silence) - wanted).max() <= 1


@pytest.mark.parametrize("front_end", FRONT_ENDS, ids=str)
def test_full_scale_square_waves_stay_within_every_interval(front_end):
    integer = IntegerFrontEnd(front_end, CODING)
    time = np.arange(len(noise(front_end, 0, frames=2)))
    for half_period in (1, 2, 3, 4, 8, 37, 10**6):
        wave = np.where(time // half_period % 2, PCM.high, PCM.low)
        for name, frames in integer.streams(wave).items():
            low, high, beats, exponent = integer.stages[name].output
            assert frames.values.shape == (3, beats)
            assert low <= frames.values.min() <= frames.values.max() <= high
            assert frames.exponents is None or frames.exponents.max() <= exponent
        if not isinstance(front_end, Mfcc):  # a wrap would lose the peak
            peak = CODING.encode(front_end.features(wave / 32768)).max()
            assert abs(integer.codes(wave).max() - peak) <= 1 or half_period == 10**6


def test_the_fft_is_numpys_and_keeps_to_its_interval_on_extreme_frames():
    fft = Fft(Format(PCM.low, PCM.high, 16, 0), 16, range(9))
    signs = np.arange(2**16)[:, None] >> np.arange(16) & 1
    frames = np.where(signs, PCM.high, PCM.low)
    parts, exponents = fft(Frames(frames, np.zeros(len(frames), np.int64)))
    assert 0.7 * fft.output.high < np.abs(parts).max() <= fft.output.high < 2**15
    exact = np.fft.rfft(frames) / 2.0 ** exponents[:, None]
    assert np.abs(parts[:, ::2] + 1j * parts[:, 1::2] - exact).max() < 4


def test_batches_and_streams_agree_and_frames_are_whole():
    integer = IntegerFrontEnd(MelBands(), CODING)
    samples = noise(MelBands(), 0.01, frames=400)
    assert np.array_equal(integer.codes(samples), integer.streams(samples)["codes"].values)
    assert [len(integer.codes(samples[:n])) for n in (0, 239, 240, 359, 360)] == [0, 0, 1, 1, 2]


def test_the_codes_are_the_same_on_every_machine():
    samples = np.arange(4000) ** 3 // 7 % 9001 - 4500
    digest = hashlib.sha256()
    for front_end in FRONT_ENDS:
        digest.update(IntegerFrontEnd(front_end, CODING).codes(samples).astype("u1").tobytes())
    assert digest.hexdigest()[:16] == "9f21e433bf78ad1f"


def test_bins_that_are_not_needed_cost_no_table_and_change_no_other():
    front_end = ConstantQ.at_rate(8000)
    samples = noise(front_end, 0.01)
    whole, few = (IntegerFrontEnd(front_end, CODING, needed) for needed in (None, {3, 90}))
    assert len(few.stages["spectrum"].table) == 4 * front_end.window_length
    assert np.abs(few.codes(samples) - whole.codes(samples))[:, [2, 89]].max() <= 1


def test_dcl_iy_agrees_with_its_float_form():
    if not (TIMIT_SAMPLE.placed() or TIMIT_SAMPLE.cached.is_file()):
        pytest.skip("needs the timit-sample corpus: set HWSIM_DATA")
    from benchmarks.integer_front_end import agreement

    result = agreement(load_model("dcl-iy"))
    assert result.frames > 1000
    assert result.same >= 0.99


@pytest.mark.parametrize(
    ("front_end", "coding", "message"),
    [
        (Table(8), CODING, "'table'.* has no integer form; train the model on audio"),
        (MelBands(fft_length=300), CODING, "power of two.* got 300; train with fft_length=512"),
        (MelBands(), Coding(8, 1e-30, 0), "takes a step of"),
    ],
)
def test_what_has_no_integer_form_is_refused_by_name(front_end, coding, message):
    with pytest.raises(InputError, match=message):
        IntegerFrontEnd(front_end, coding)


@pytest.mark.parametrize("samples", [np.zeros(600), np.full(600, 40_000), np.zeros((600, 2), int)])
def test_anything_but_one_channel_of_16_bits_is_refused(samples):
    with pytest.raises(InputError, match="16-bit"):
        IntegerFrontEnd(MelBands(), CODING).codes(samples)
