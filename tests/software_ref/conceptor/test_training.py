from dataclasses import replace

import numpy as np
import pytest
import soundfile
from msgspec import structs
from scipy.stats import multivariate_normal

from software_ref.audio.features import read_features
from software_ref.audio.segments import Segment
from software_ref.catalogue import load_model
from software_ref.conceptor.phones import PHONES, accuracy_on_39
from software_ref.conceptor.recogniser import Layer
from software_ref.conceptor.statistics import Moments
from software_ref.conceptor.training import Settings, train_conceptor
from software_ref.conceptor.training.conceptors import fit_evidence
from software_ref.conceptor.training.settings import Layout
from software_ref.data import load_data
from software_ref.errors import InputError
from software_ref.evaluation import evaluate
from software_ref.front_end import AUDIO_FRONT_ENDS
from software_ref.model_file import save_model
from tests.conceptor_data import RATE, sound, write_timed

SMALL = Settings(neurons=16)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return load_data(write_timed(tmp_path_factory.mktemp("tones")))


@pytest.fixture(scope="module")
def model(data):
    return train_conceptor(data, settings=SMALL)


def frames_of(data, model):
    return read_features(data.items[0].recording.path, model.front_end)


def test_both_forms_learn_and_survive_the_file(data, model, tmp_path):
    result = evaluate(model, data)
    assert min(result.accuracy, result.integer_accuracy, result.accuracy_under_gain) > 0.95
    assert result.accuracy_39_phones is None
    save_model(model, tmp_path / "m.json")
    assert load_model(tmp_path / "m.json") == model


def test_the_test_split_has_no_say(data, model):
    training = replace(data, items=[each for each in data.items if not each.is_test])
    assert structs.replace(train_conceptor(training, settings=SMALL), heard=model.heard) == model


@pytest.mark.parametrize(
    "options", [{"look_ahead_ms": 0}, {"look_ahead_ms": 50}, {"bias": True}, {"context": False}]
)
def test_no_answer_hears_past_its_look_ahead(data, options):
    model = train_conceptor(data, settings=Settings(neurons=8, **options))
    assert model.look_ahead_ms == {50: 45}.get(
        options.get("look_ahead_ms"), 120 * ("bias" in options)
    )
    assert evaluate(model, data).accuracy > 0.9
    frames, ahead = frames_of(data, model)[:80], 2 + round(model.look_ahead_ms / 7.5)
    for form in ("float", "integer"):
        whole = model.predict(frames, form)
        for heard in range(ahead + 1, len(frames), 5):
            cut = model.predict(frames[:heard], form)
            assert np.array_equal(cut[:-ahead], whole[: heard - ahead])


def test_without_context_a_snippet_is_judged_alone(data):
    model = train_conceptor(data, settings=Settings(neurons=8, context=False))
    frames = frames_of(data, model)

    def evidence(frames):
        return np.concatenate(
            [trace.evidence for trace in model.real.label([model.encode(frames)])]
        )

    assert np.allclose(evidence(frames[40:45])[2], evidence(frames)[42], rtol=1e-3, atol=1e-2)
    assert model.real.decoder.transitions == model.real.decoder.jump == 0


def test_at_full_rank_the_evidence_is_a_shrunk_gaussian_likelihood():
    random = np.random.default_rng(0)
    clouds = [random.normal(size=(600, 3)) @ random.normal(size=(3, 3)) + at for at in range(4)]
    moments = Moments(4, 3, pooled=False)
    moments.add(np.concatenate(clouds), np.repeat(np.arange(4), 600))
    layout = Layout(0, (0,), (), states=2, reach=0, lag=0, context=True)
    identity = Layer.real(np.eye(3), np.zeros(3))
    evidence = fit_evidence(identity, moments, layout, copies=1, dimensions=3, rank=3, shared=True)
    points = random.normal(size=(20, 3))
    for state, got in enumerate(evidence(points.astype(np.float32)).T):
        scatter = sum(600 * np.cov(each.T, bias=True) for each in clouds[state // 2 * 2 :][:2])
        own = multivariate_normal(clouds[state].mean(axis=0), (scatter + 400 * np.eye(3)) / 1600)
        expected = own.logpdf(points) - multivariate_normal(np.zeros(3)).logpdf(points)
        assert np.allclose(got, layout.evidence_weight * expected, atol=1e-3)


@pytest.mark.parametrize("name", AUDIO_FRONT_ENDS)
def test_any_front_end_serves(tmp_path, name):
    data = load_data(write_timed(tmp_path, speakers=3, make=lambda n, s, r: sound(n, 2 * s, r)))
    model = train_conceptor(data, settings=SMALL, front_end=AUDIO_FRONT_ENDS[name]())
    result = evaluate(model, data)
    assert min(result.accuracy, result.integer_accuracy) > 0.9


def test_augmentation_does_not_blur_pitch_or_loudness(tmp_path):
    pitches = load_data(write_timed(tmp_path / "p", ("2000", "2200", "2420")))
    by_pitch = train_conceptor(pitches, settings=SMALL)
    assert evaluate(by_pitch, pitches).accuracy > 0.95

    def hiss(name, seconds, random):
        return sound("hiss", seconds, random, level={"soft": 0.07, "loud": 0.1}[name])

    levels = load_data(write_timed(tmp_path / "l", ("soft", "loud"), make=hiss))
    by_level = train_conceptor(levels, settings=SMALL)
    assert by_level.training.augmentation == "none"
    assert evaluate(by_level, levels).accuracy > 0.9


def write_clips(folder, clips):
    for name, samples in clips.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(folder / f"{name}.wav", samples, RATE, "PCM_16")
    return load_data(folder)


def test_one_example_digital_silence_a_click_and_a_class_never_heard(tmp_path):
    random = np.random.default_rng(0)
    clips = {
        f"{split}/{name}/{split}": np.zeros(length) if name == "mute" else sound(name, 0.3, random)
        for split, length in (("train", 4000), ("test", 3000))
        for name in ("low", "mute")
    }
    clips |= {"train/hiss/click": sound("hiss", 0.002, random)}
    data = write_clips(tmp_path, clips | {"test/high/only": sound("high", 0.3, random)})
    model = train_conceptor(data, settings=SMALL)
    assert model.training.unheard == ("high", "mute")
    result = evaluate(model, data)
    for clips in (result.clips, result.float_clips):
        assert clips.classes == ["high", "hiss", "low", "mute"]
        assert (clips.recall[2], clips.precision[0], clips.precision[3]) == (1, None, None)


def test_one_class_alone_is_refused(data):
    with pytest.raises(InputError, match="two or more classes, and has it for 'low'"):
        train_conceptor(data, ["low"])


def test_too_many_classes_or_frames_are_refused_before_any_sound_is_read(data):
    one = data.items[-1]
    many = replace(one, segments=[Segment(0, 0.1, f"c{number}") for number in range(1001)])
    with pytest.raises(InputError, match="1001 classes are over the limit of 1000"):
        train_conceptor(replace(data, items=[many]))
    endless = replace(one, recording=replace(one.recording, samples=2 * 10**9))
    with pytest.raises(InputError, match="over the limit"):
        train_conceptor(replace(data, items=[endless]))


def test_a_budget_is_kept_or_refused(data):
    model = train_conceptor(data, settings=Settings(kilobytes=3), bits=8)
    assert model.real is None
    assert 2500 < model.integer.integer_bytes <= 3000
    with pytest.raises(InputError, match=r"takes \d.\d kB; raise `kilobytes`"):
        train_conceptor(data, settings=Settings(kilobytes=0.5))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"look_ahead_ms": -1}, "0 to 1000 ms"),
        ({"look_ahead_ms": float("nan")}, "0 to 1000 ms"),
        ({"neurons": 10**6}, "0 to 1024 neurons"),
        ({"kilobytes": 0}, "above 0"),
        ({"context": False, "look_ahead_ms": 30}, "need context"),
        ({"bias": True, "neurons": 0}, "give it neurons"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        Settings(**options)


def test_bad_frames_are_refused(model):
    with pytest.raises(InputError, match="expects 26 bins a frame, got 15"):
        model.predict(np.zeros((9, 15)))
    with pytest.raises(InputError, match="frame 1, bin 1 is nan"):
        model.predict(np.full((9, 26), np.nan))
    assert model.predict(np.empty((0, 26))).shape == (0,)


def test_39_phones_merge_their_groups_and_skip_the_glottal_stop():
    truth, answers = (
        [PHONES.index(name) for name in row.split()] for row in ("aa pau q s", "ao h# s q")
    )
    assert accuracy_on_39(np.array(truth), np.array(answers), PHONES) == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("options", "bits", "least", "least_without_silence"),
    [
        ({}, None, 0.65, 0.55),
        ({"look_ahead_ms": 0}, None, 0.60, 0),
        ({"context": False}, None, 0.54, 0.45),
        ({"kilobytes": 25}, 8, 0.62, 0),
    ],
)
def test_accuracy_on_timit(timit_sample, options, bits, least, least_without_silence):
    model = train_conceptor(timit_sample, settings=Settings(**options), bits=bits)
    result = evaluate(model, timit_sample)
    assert (result.frames, len(result.classes)) == (7585, 61)
    assert result.accuracy >= least
    assert result.accuracy_without_silence >= least_without_silence
    assert options or result.accuracy_39_phones >= 0.71
    assert max(model.integer.multiplies, model.integer.integer_bytes) <= 25_000
