import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from msgspec.structs import replace
from scipy.stats import poisson

from software_ref.audio import Recording
from software_ref.catalogue import load_model
from software_ref.data import load_data, load_data_for
from software_ref.data.split.memory import fingerprint, remember
from software_ref.detector import Trigger
from software_ref.detector.conditions import Condition, Noise
from software_ref.detector.event_scores import events_at, poisson_interval
from software_ref.errors import InputError
from software_ref.evaluation import evaluate
from tests.tone_detector import RATE, sound, tone_detector, write, write_clips

MODEL = tone_detector()


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    return load_data(write_clips(tmp_path_factory.mktemp("clips")))


def having_heard(*paths):
    content = [fingerprint(Recording.open(path).digest()) for path in paths]
    return replace(MODEL, heard=remember(content, [], np.array([], str), None))


def labelled(path, samples, *labels):
    write(path, samples)
    path.with_suffix(".txt").write_text("".join(f"{a}\t{b}\t{name}\n" for a, b, name in labels))
    return path


def test_clips_are_a_forced_choice_and_a_hit_is_exactly_one_right_event(clips):
    found = evaluate(MODEL, clips)
    assert found.classes == ["low", "high", "(none)"]
    assert found.clips.confusion == [[4, 0, 1], [1, 4, 0], [0, 1, 3]]
    assert found.accuracy == found.facts()["clips"]["accuracy"] == pytest.approx(11 / 14)
    events = found.events
    assert (events.hits, events.missed, events.wrong_class, events.repeated) == (6, 1, 1, 2)
    assert (events.hit_rate, events.none_clips, events.none_clips_fired) == (0.6, 4, 1)
    # The peak is within the tone, which ends 1 s before the clip; the event is 0.2 s after it.
    assert 0 <= events.latency_seconds <= 0.25
    assert found.facts()["events"]["false_alarms_per_hour"] is None


def test_a_model_that_knows_no_none_always_answers_and_is_not_asked_of_other_classes(clips):
    found = evaluate(tone_detector(knows_none=False), clips)
    assert (found.classes, found.clips.frames) == (["low", "high"], 10)
    assert "4 clips of other classes are not scored" in found.notes[-1]


def test_each_point_of_the_curve_is_the_score_of_a_model_with_that_threshold(clips, tmp_path):
    noise = write(tmp_path / "noise.wav", sound(9, (1, "low"), (5, "high")))
    curve = evaluate(MODEL, clips, background=noise).events.curve
    assert len({point.false_alarms_per_hour for point in curve}) > 2
    for threshold in (17, 20, 50):
        events = evaluate(tone_detector(threshold=threshold), clips, background=noise).events
        assert events.curve == curve
        assert curve[threshold].hit_rate == events.hits / 10
        assert curve[threshold].false_alarms_per_hour == events.false_alarms / events.hours


@given(
    arrays(np.uint8, (60, 2), elements=st.integers(0, 9), fill=st.just(0)),
    *(st.integers(1, 5) for _ in range(3)),
)
def test_skipping_quiet_ticks_changes_no_event(scores, threshold, patience, hold_off):
    model = replace(MODEL, trigger=Trigger(2, threshold, patience, hold_off))
    assert list(events_at(model, scores, threshold)) == list(model.events([scores]))


def test_false_alarms_are_all_events_in_background_that_training_did_not_hear(clips, tmp_path):
    write(tmp_path / "a.wav", sound(12, (1, "low"), (4, "high"), (11.79, "low")))
    write(tmp_path / "b.flac", sound(6, (2, "low"), rate=44_100), 44_100)
    heard = write(tmp_path / "c.wav", sound(18, (2, "low")))
    model = having_heard(heard)
    found = evaluate(model, clips, background=tmp_path)
    assert (found.events.false_alarms, found.events.hours) == (3, 18 / 3600)
    assert found.events.false_alarms_per_hour == 600
    assert "Left 1 of the 3 background recordings out" in found.notes[-1]
    assert evaluate(model, clips, background=[heard]).events.false_alarms_per_hour is None
    assert evaluate(model, clips, "train", background=[tmp_path]).events.false_alarms == 4


def test_the_interval_leaves_a_fortieth_in_each_tail():
    low, high = poisson_interval(7, 0.5)
    assert (poisson.sf(6, low / 2), poisson.cdf(7, high / 2)) == pytest.approx((0.025, 0.025))


def test_a_clip_of_none_that_training_heard_is_no_test(clips):
    (heard,) = (u.recording.path for u in clips.recordings() if u.recording.path.match("other/3.*"))
    assert evaluate(having_heard(heard), clips).clips.confusion[2] == [0, 0, 3]


def test_the_noise_folder_is_noise_and_never_a_clip(tmp_path):
    noise = write(tmp_path / "train/_background_noise_/n.wav", sound(3, seed=77))
    write(tmp_path / "train/_background_noise_/tone.wav", sound(0.2, (0, "low")))
    data = load_data(write_clips(tmp_path))
    found = evaluate(MODEL, data, "all")
    assert found.clips.frames == 17
    assert [each.condition for each in found.conditions] == [
        "20 dB softer",
        "at 10 dB SNR in the data's _background_noise_",
    ]
    _, fair, heard = evaluate(having_heard(*noise.parent.iterdir()), data).conditions
    assert fair.condition.endswith("white and pink noise")
    assert heard.condition.endswith("which training heard")


def test_conditions_have_the_level_and_the_noise_that_they_say():
    clean = sound(1, (0.3, "low"))
    plain = Condition().samples(clean)
    added = Condition(0, Noise.seeded(RATE), 10).samples(clean) - plain
    assert plain.var() / added.var() == pytest.approx(10, rel=0.01)
    assert plain.std() / Condition(-20).samples(clean).std() == pytest.approx(10, rel=0.01)


def test_a_long_recording_is_scored_as_it_is(tmp_path):
    tones = [(1, "low"), (4, "high"), (7, "low"), (10, "low"), (13, "high"), (19.8, "high")]
    labels = [(1, 1.2, "low"), (7, 7.2, "high"), (10, 10.2, "other"), (13.1, 13.1, "high")]
    labels += [(16, 16.2, "low"), (19.8, 20, "high")]
    path = labelled(tmp_path / "take.wav", sound(20, *tones), *labels)
    found = evaluate(MODEL, load_data_for(MODEL, path), "all")
    events = found.events
    assert (events.count, events.hits, events.wrong_class, events.missed) == (5, 3, 1, 1)
    assert (events.false_alarms, events.false_alarms_in) == (2, "recordings")
    assert events.hours * 3600 == pytest.approx(20 - 3 * 1.2 - 1 - 0.2)
    assert found.clips.confusion == [[1, 0, 1], [1, 2, 0], [1, 0, 0]]
    quiet = write(tmp_path / "elsewhere/quiet.wav", sound(2))
    events = evaluate(MODEL, load_data_for(MODEL, path), "all", background=quiet).events
    assert (events.false_alarms_per_hour, events.events_between_labels) == (0, 2)


def test_a_recording_whose_label_file_is_empty_has_only_false_alarms(tmp_path):
    labelled(tmp_path / "train/a.wav", sound(3, (1, "low"), seed=1), (1, 1.2, "low"))
    labelled(tmp_path / "test/b.wav", sound(3, (1, "low"), seed=2), (1, 1.2, "low"))
    labelled(tmp_path / "test/c.wav", sound(3, (1, "low"), seed=3))
    events = evaluate(MODEL, load_data(tmp_path)).events
    assert (events.hits, events.false_alarms) == (1, 1)
    assert events.hours * 3600 == pytest.approx(4.8)


def test_an_event_that_comes_after_the_next_word_has_begun_is_still_a_hit(tmp_path):
    labels = [(1, 1.2, "low"), (1.2, 2, "high")]
    path = labelled(tmp_path / "take.wav", sound(4, (1, "low"), (1.8, "high")), *labels)
    assert evaluate(MODEL, load_data_for(MODEL, path), "all").events.hits == 2


def test_of_a_recording_cut_in_time_only_the_held_out_end_is_tested(tmp_path):
    words = [(1 + 4 * place, ("low", "high")[place % 2]) for place in range(8)]
    samples = sound(33, *words, (3, "low"), (7, "low"), (31, "low"))
    path = labelled(tmp_path / "take.wav", samples, *((at, at + 0.2, name) for at, name in words))
    data = load_data(path)
    test, train = (evaluate(MODEL, data, split).events for split in ("test", "train"))
    assert (test.count, test.hits, test.false_alarms) == (2, 2, 1)
    assert (train.count, train.hits, train.false_alarms) == (6, 6, 2)
    assert test.hours * 3600 == pytest.approx(2 * 2.8)


def test_clips_with_an_offset_or_shorter_than_a_frame_are_scored(tmp_path):
    for name in ("low", "high"):
        for seed in range(3):
            write(tmp_path / name / f"{seed}.wav", sound(1, (0.3, name), seed=seed) + 0.4)
    write(tmp_path / "low/short.wav", sound(0.005) + 0.4)
    found = evaluate(MODEL, load_data(tmp_path), "all")
    assert (found.clips.errors, found.events.hits, found.events.missed) == (1, 6, 1)


def test_background_is_for_detectors(tmp_path):
    path = labelled(tmp_path / "take.wav", sound(2), (0, 1, "dcl"), (1, 2, "iy"))
    with pytest.raises(InputError, match="false alarms, and this is a quantile-pair model"):
        evaluate(load_model("dcl-iy"), load_data(path), "all", background=path)
