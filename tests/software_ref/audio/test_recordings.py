import csv
import tracemalloc

import numpy as np
import pytest
import soundfile

from software_ref.audio import Recording, read_features, write_features
from software_ref.data import load_data
from software_ref.data.corpus import ESL, TIMIT_SAMPLE
from software_ref.errors import InputError
from software_ref.front_end import LogPeriodogram
from software_ref.prediction import Labeller

NOISE = np.random.default_rng(0).integers(-100, 100, 20_000) / 128  # exact at 8 bits


def chord(rate, seconds=1.0):
    time = np.arange(round(rate * seconds)) / rate
    return sum(0.2 * np.sin(2 * np.pi * hertz * time) for hertz in (250, 2000, 7000))


@pytest.fixture(scope="module")
def sample():
    if not (TIMIT_SAMPLE.placed() or TIMIT_SAMPLE.cached.is_file()):
        pytest.skip("needs the timit-sample corpus: set HWSIM_DATA")
    return {(u.speaker, u.sentence.text): u for u in load_data("timit-sample").items}


def beside_esl(relative):
    path = (ESL.placed() or ESL.cached).parent.parent / relative
    if not path.exists():
        pytest.skip(f"needs {relative} in HWSIM_DATA")
    return path


def test_written_features_are_the_published_rows(esl, sample, tmp_path):
    rows = list(
        csv.DictReader(beside_esl("esl/frames-in-timit-sample.csv").read_text().splitlines())
    )
    assert len(rows) == 81
    for row in rows:
        first = int(row["first_sample"])
        path = sample[row["file"][4:9], "sa1"].recording.path
        write_features(path, tmp_path / "f.csv", LogPeriodogram(hop=first))
        written = np.loadtxt(tmp_path / "f.csv", delimiter=",", skiprows=1)
        np.testing.assert_allclose(written[1], esl.values[int(row["row"]) - 1], atol=1e-4, rtol=0)


def test_sphere_and_riff_copies_give_the_same_features(sample):
    licensed = load_data(beside_esl("timit-ldc-layout")).items
    assert [u.sentence.text for u in licensed] == ["sa2", "si1466"]
    for sphere in licensed:
        riff = sample[sphere.recording.path.parent.name.lower(), sphere.sentence.text]
        assert sphere.segments == riff.segments
        assert np.array_equal(*(read_features(u.recording.path) for u in (sphere, riff)))


@pytest.mark.parametrize(
    ("form", "subtype"),
    [
        *(("WAV", subtype) for subtype in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT")),
        ("FLAC", "PCM_24"),
        ("NIST", "PCM_16"),
    ],
)
def test_every_format_comes_to_one_scale(form, subtype, tmp_path):
    soundfile.write(tmp_path / "a.wav", (NOISE * 32768).astype(np.int16), 16_000, "PCM_16")
    samples = NOISE if subtype == "FLOAT" else (NOISE * 32768).astype(np.int16)
    soundfile.write(tmp_path / "b.wav", np.c_[samples, samples], 16_000, subtype, format=form)
    np.testing.assert_allclose(*(read_features(tmp_path / name) for name in ("a.wav", "b.wav")))


@pytest.mark.parametrize("rate", [22_050, 22_051, 44_100, 96_000])
def test_other_rates_keep_level_and_time_and_do_not_alias(rate, tmp_path):
    above = 0.2 * np.sin(2 * np.pi * 9000 * np.arange(8 * rate) / rate)
    soundfile.write(tmp_path / "a.wav", np.c_[chord(rate, 8) * 2, above], rate, "FLOAT")
    heard = Recording.open(tmp_path / "a.wav").read(16_000)
    assert len(heard) == 128_000
    np.testing.assert_allclose(heard[2000:-2000], chord(16_000, 8)[2000:-2000], atol=1e-6)


@pytest.mark.parametrize("rate", [15_000, 16_001])
def test_nearby_rates_keep_level_and_time(rate, tmp_path):
    soundfile.write(tmp_path / "a.wav", chord(rate, 20), rate, "FLOAT")
    heard = Recording.open(tmp_path / "a.wav").read(16_000)
    np.testing.assert_allclose(heard[2000:-2000], chord(16_000, 20)[2000:-2000], atol=1e-4)


def test_resampled_noise_is_flat_to_the_last_bin(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.random.default_rng(0).normal(0, 0.1, 10**6), 44_100)
    assert np.ptp(np.log(np.exp(read_features(tmp_path / "a.wav")).mean(axis=0))) < 0.3


@pytest.mark.parametrize("form", ["WAV", "FLAC", "NIST", "AIFF", "RF64", "W64"])
def test_truncated_audio_is_refused_and_nothing_is_written(form, tmp_path):
    soundfile.write(path := tmp_path / "cut.wav", NOISE, 16_000, format=form)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(InputError, match=r"cut\.wav is truncated"):
        write_features(path, tmp_path / "f.csv")
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("size", [b"\xff\xff\xff\xff", b"\x00\xf0\xff\x7f"])
def test_audio_written_to_a_pipe_is_not_called_truncated(size, tmp_path):
    soundfile.write(path := tmp_path / "piped.wav", NOISE, 16_000)
    content = path.read_bytes()
    path.write_bytes(content[:4] + size + content[8:40] + size + content[44:])
    assert Recording.open(path).samples == len(NOISE)


@pytest.mark.parametrize(
    ("content", "rate", "message"),
    [
        (b"", 0, "is empty: it has no bytes"),
        (b"x.1,x.2\n" * 9, 0, "is damaged or is not audio"),
        (NOISE[:0], 16_000, "is empty: it has a header"),
        (NOISE[:511], 16_000, "is too short: it lasts 31.9 ms and one frame takes 32 ms"),
        (NOISE, 8000, "has too low a rate.*rate.8000"),
        (np.r_[NOISE[:8000], np.nan], 16_000, "has a sample at 0.500 s that is NaN"),
    ],
    ids=range(6),
)
def test_bad_audio_names_the_file_and_the_cause(content, rate, message, tmp_path):
    path = tmp_path / "bad.wav"
    soundfile.write(path, content, rate, "FLOAT") if rate else path.write_bytes(content)
    with pytest.raises(InputError, match=f"bad.wav {message}"):
        read_features(path)


def test_a_low_rate_will_do_if_it_holds_the_models_bins(example1, tmp_path):
    soundfile.write(tmp_path / "phone.wav", NOISE, 8000)
    assert Labeller(example1, tmp_path / "phone.wav").recording.seconds == 2.5
    soundfile.write(tmp_path / "low.wav", NOISE, 4000)
    with pytest.raises(InputError, match=r"low.wav .* 4000 Hz, and the model reads up to 2312 Hz"):
        Labeller(example1, tmp_path / "low.wav")


def test_memory_does_not_grow_with_the_recording(example1, tmp_path):
    def peak(repeats):
        soundfile.write(tmp_path / "a.wav", np.tile(NOISE, repeats), 16_000)
        tracemalloc.start()
        Labeller(example1, tmp_path / "a.wav").write_labels(tmp_path / "out", "textgrid")
        largest = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return largest

    assert peak(300) < 1.2 * peak(30)
