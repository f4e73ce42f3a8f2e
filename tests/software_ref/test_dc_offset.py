import numpy as np
import pytest
import soundfile
from msgspec.structs import replace

from software_ref.audio import Recording, read_features
from software_ref.coding import Coding
from software_ref.data.clips import audible_frames, audible_in, frames_of_version_1
from software_ref.errors import InputError
from software_ref.front_end import AUDIO_FRONT_ENDS, LogPeriodogram, Table, named_front_end
from software_ref.front_end.framed import check_offset_bins
from software_ref.integer_front_end import PCM, IntegerFrontEnd, to_pcm

every_front_end = pytest.mark.parametrize("name", AUDIO_FRONT_ENDS)
INTEGER = [name for name in AUDIO_FRONT_ENDS if name != "cochlea"]
CODING = Coding.spanning(-14.0, 30.0)


def soft_burst(rate=16_000, seconds=0.5):
    time = np.arange(round(seconds * rate)) / rate
    tone = 0.01 * np.sin(2 * np.pi * 700 * time) * (np.abs(time - 0.25) < 0.06)
    return tone + np.random.default_rng(0).normal(0, 3e-4, len(time))


@pytest.fixture
def clip(tmp_path):
    def record(sound, front_end, rate=16_000):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.wav"
        soundfile.write(path, sound, rate, "DOUBLE")
        return Recording.open(path).padded_for(front_end)

    return record


@every_front_end
@pytest.mark.parametrize(
    ("rate", "seconds"), [(16_000, 0.5), (44_100, 0.5), (16_000, 0.005), (44_100, 0.005)]
)
def test_an_offset_changes_no_feature_even_if_resampled_or_padded(name, rate, seconds, clip):
    front_end = named_front_end(name)
    plain, *raised = (
        np.concatenate(list(audible_frames(clip(sound, front_end, rate), front_end)))
        for sound in soft_burst(rate, seconds) + np.c_[[0, 328, -1638]] / 2**15  # 1% and 5%
    )
    assert len(plain)
    for frames in raised:
        np.testing.assert_allclose(frames, plain, atol=1e-5)


@every_front_end
def test_a_front_end_that_keeps_dc_has_the_same_audible_frames_and_its_own_features(name, clip):
    front_end = AUDIO_FRONT_ENDS[name]()
    plain, raised = (clip(soft_burst() + offset, front_end) for offset in (0, 0.05))
    keep = audible_in(plain, front_end)
    assert 0.15 < keep.mean() < 0.4
    np.testing.assert_array_equal(audible_in(raised, front_end), keep)
    frames = np.concatenate(list(audible_frames(raised, front_end)))
    np.testing.assert_array_equal(frames, read_features(raised.path, front_end)[keep])


@every_front_end
def test_an_ordinary_clip_gives_a_model_of_version_1_the_frames_that_it_always_did(name, clip):
    front_end, time = AUDIO_FRONT_ENDS[name](), np.arange(8000) / 16_000
    rumbling = clip(soft_burst() + 0.02 * np.sin(2 * np.pi * 10 * time) * (time < 0.1), front_end)
    before, now = (
        np.concatenate(list(frames(rumbling, front_end)))
        for frames in (frames_of_version_1, audible_frames)
    )
    np.testing.assert_array_equal(now, before)
    assert len(next(frames_of_version_1(clip(0 * time, front_end), front_end)))


@every_front_end
@pytest.mark.parametrize("remove_dc", [False, True])
@pytest.mark.parametrize("rate", [8000, 16_000])
def test_silence_a_constant_and_dither_are_not_audible(name, remove_dc, rate, clip):
    front_end = named_front_end(name, rate, remove_dc=remove_dc)
    dither = np.random.default_rng(0).integers(-1, 2, 3 * rate) / 2**15
    for sound in (0 * dither, 0 * dither + 0.05, np.full(20, 0.05), dither, dither - 0.01):
        assert not audible_in(clip(sound, front_end, rate), front_end).any()
    assert not audible_in(clip(0 * dither + 0.05, front_end, 44_100), front_end).any()
    assert audible_in(clip(8 * dither, front_end, rate), front_end).mean() > 0.95


@pytest.mark.parametrize("name", INTEGER)
def test_an_offset_changes_no_integer_and_the_codes_follow_the_floats(name):
    front_end, samples = named_front_end(name), to_pcm(soft_burst())
    coding = Coding.spanning(-100.0, 100.0) if name == "mfcc" else CODING
    integer = IntegerFrontEnd(front_end, coding)
    codes = integer.codes(samples)
    for offset in (328, -1638, 30_000):
        np.testing.assert_array_equal(integer.codes(samples + offset), codes)
    errors = np.abs(codes - coding.encode(front_end.features(samples / 2**15)))
    assert (errors <= 1).mean() > 0.99
    assert (errors[:, 0] <= 1).mean() > 0.8  # where what is left of the offset would show


@pytest.mark.parametrize("most", [PCM.low, PCM.high])
def test_the_widest_difference_from_the_offset_does_not_wrap(most):
    samples = np.full(512, most)
    samples[100] = ~most
    frames = IntegerFrontEnd(named_front_end(), CODING).streams(samples)["frames"]
    assert frames.exponents.tolist() == [7]
    np.testing.assert_allclose(frames.values[0], (samples - samples.mean()) / 2, atol=1)


@pytest.mark.parametrize("name", ["log-periodogram", "equal-loudness", "mel-bands", "constant-q"])
def test_removal_alters_only_the_offset_bins_of_sound_with_no_offset(name):
    sound, front_end = np.random.default_rng(0).normal(0, 0.1, 16_000), named_front_end(name)
    change = front_end.features(sound) - replace(front_end, remove_dc=False).features(sound)
    altered = np.flatnonzero(np.abs(change).mean(axis=0) > 0.05)
    assert altered.tolist() == list(range(front_end.offset_bins))


def test_spectra_with_their_offset_suit_a_model_unless_it_reads_bin_1():
    trained, published = named_front_end(), LogPeriodogram()
    trained.check_source(published)
    check_offset_bins(trained, published, [2, 60])
    check_offset_bins(trained, trained, [1])
    check_offset_bins(trained, Table(256), [1])
    with pytest.raises(InputError, match="reads bin 1 of frames without their DC offset"):
        check_offset_bins(trained, published, [1, 60])
    with pytest.raises(InputError, match="reads bin 1 of frames with their DC offset"):
        check_offset_bins(published, trained, [1, 60])
