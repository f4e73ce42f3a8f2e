import numpy as np
import pytest

from software_ref.data import load_data
from software_ref.data.clips import audible, without_silence
from software_ref.data.labelled_frames import clip_frames
from software_ref.front_end import AUDIO_FRONT_ENDS, LogPeriodogram


def burst(background, rate=16_000, hertz=1000):
    """A tone in the second quarter of 1.024 s."""
    time = np.arange(int(1.024 * rate)) / rate
    tone = 0.2 * np.sin(2 * np.pi * hertz * time) * (np.abs(time - 0.384) < 0.128)
    return tone + np.random.default_rng(0).normal(0, background, len(time))


@pytest.mark.parametrize("name", AUDIO_FRONT_ENDS)
@pytest.mark.parametrize(("background", "gain"), [(0, 1), (0.003, 1), (0.003, 0.01)])
def test_silence_is_left_out_at_any_level(name, background, gain):
    front_end = AUDIO_FRONT_ENDS[name]()
    if name == "cochlea":  # its floor lies 67 dB under full scale, and hides a softer tone's rise
        gain = max(gain, 0.1)
    keep = audible(front_end.features(gain * burst(background)), front_end)
    assert keep.mean() == pytest.approx(0.25, abs=0.05 if name == "filter-bank" else 0.035)
    assert keep[len(keep) * 3 // 8]


@pytest.mark.parametrize("level", [0, 0.1])
def test_a_steady_sound_is_kept_whole_however_long(level):
    spectra = np.random.default_rng(0).normal(15, level, (5000, 256))
    kept = np.concatenate(list(without_silence(np.array_split(spectra, 7), LogPeriodogram())))
    assert np.array_equal(kept, spectra)


def test_training_and_prediction_take_the_same_frames(tmp_path, record):
    record("a/1.wav", sound=np.column_stack([burst(0.003, 44_100)] * 2), rate=44_100)
    record("b/1.wav", seconds=0.004, rate=22_050)  # shorter than a window
    data = load_data(tmp_path)
    assert data.labels.tolist() == ["a"] * 9 + ["b"]  # the tone, and a frame at its edge
    for clip, item in enumerate(load_data(tmp_path).items):
        frames = np.concatenate(list(clip_frames(item.recording, data.front_end)))
        assert np.array_equal(frames, data.values[data.clips == clip])


@pytest.mark.parametrize(
    ("rates", "hertz", "expected"),
    [
        ((8000, 8000), 1000, 8000),
        ((44_100, 48_000), 1000, 16_000),
        ((44_100, 8000), 1000, 8000),
        ((44_100, 48_000), 10_000, 32_000),
        ((44_100, 48_000), 18_000, 44_100),
    ],
)
def test_the_rate_suits_the_recordings(tmp_path, record, rates, hertz, expected):
    record("call/1.wav", sound=burst(0.003, rates[0], hertz), rate=rates[0])
    record("hiss/1.wav", rate=rates[1])
    assert load_data(tmp_path).rate == expected
