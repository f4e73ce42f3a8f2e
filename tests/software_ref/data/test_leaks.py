"""Nothing that belongs together may lie on both sides of a drawn split."""

import shutil

import numpy as np
import pytest
import soundfile

from software_ref.data import Spectra, load_data, split_rows
from software_ref.data.split.drawing import drawn_split
from software_ref.errors import InputError
from software_ref.front_end import named_front_end

NAMES = ["jackson", "theo", "nicolas", "george"]
LAYOUTS = {
    "spoken digits": "{digit}_{name}_{take}.wav",
    "digits in folders": "{word}/{digit}_{name}_{take}.wav",
    "Speech Commands": "{word}/0a{number}c2a8d_nohash_{take}.wav",
    "UrbanSound8K": "{word}/706{number}-{digit}-0-{take}.wav",
    "segments": "{word}/rec{number}_seg0{take}.wav",
    "numbered names": "{word}/{name}{take}.wav",
    "class first": "{word}/{word} {name} ({take}).wav",
    "take first": "{word}/0{take}_{name}.wav",
    "a shared prefix": "{word}/speaker_0{number}_take_{take}.wav",
    "folders": "{word}/{name}/{take}.wav",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_speaker_in_a_file_name_stays_on_one_side(tmp_path, record, layout):
    owners = {
        LAYOUTS[layout].format(digit=digit, word=word, number=number, name=name, take=take): name
        for digit, word in enumerate(["zero", "dog_bark"])
        for number, name in enumerate(NAMES)
        for take in range(3)
    }
    record(*owners)
    found = load_data(tmp_path)
    tested = [owners[str(u.recording.path.relative_to(tmp_path))] for u in found.items if u.is_test]
    assert (len(found.classes), len(tested), len(set(tested))) == (2, 6, 1)
    assert "held out 1 of 4 speakers" in found.notes[-1]


@pytest.mark.parametrize("name", ["{c}/{n}.wav", "{c}/{c}_{n}.wav", "{c}/ann/{n}.wav"])
def test_without_speakers_whole_recordings_are_held_out(tmp_path, record, name):
    record(*(name.format(c=c, n=n) for c in ("yes", "no") for n in range(8)))
    found = load_data(tmp_path)
    assert (found.split_by, sum(u.is_test for u in found.items)) == ("recording", 4)


@pytest.mark.parametrize("seed", range(4))
def test_copies_stay_with_their_originals(tmp_path, record, seed):
    record(*(f"{c}/{n}.wav" for c in "ab" for n in range(6)))
    for path in list(tmp_path.glob("*/*.wav")):
        sound, rate = soundfile.read(path, dtype="int16")
        soundfile.write(path.with_name(f"9{path.stem}.flac"), sound, rate)
    data = load_data(tmp_path, seed=seed)
    test, train = ({*map(bytes, data.subset(side).values)} for side in ("test", "train"))
    assert test
    assert not test & train


def test_a_copy_of_a_training_clip_is_no_test(tmp_path, record):
    record("train/a/1.wav", "train/b/2.wav", "test/a/3.wav")
    shutil.copy(tmp_path / "train/b/2.wav", tmp_path / "train/b/4.wav")
    (tmp_path / "test/b").mkdir()
    shutil.copy(tmp_path / "train/b/2.wav", tmp_path / "test/b/5.wav")
    found = load_data(tmp_path)
    assert [u.recording.path.name for u in found.items if u.is_test] == ["3.wav"]
    assert "1 test recordings are copies" in found.notes[-1]


def test_a_stated_split_that_shares_speakers_is_kept_and_told(tmp_path, record):
    record("train/a/ann/1.wav", "train/a/bob/1.wav", "test/a/ann/2.wav", "val/a/cy/2.wav")
    found = load_data(tmp_path)
    assert [u.speaker for u in found.items if u.is_test] == ["ann"]
    assert "on both sides (ann)" in found.notes[0]


def test_the_test_list_of_speech_commands_is_kept(tmp_path, record):
    record("go/a_nohash_0.wav", "go/b_nohash_0.wav", "up/a_nohash_0.wav")
    (tmp_path / "testing_list.txt").write_text("go/b_nohash_0.wav\n")
    assert [u.is_test for u in load_data(tmp_path).items] == [False, True, False]


def test_one_long_recording_is_cut_in_time(tmp_path, record):
    record("take.wav", seconds=16)
    events = [f"{n}\t{n + 1}\t{'ab'[n % 2]}\n" for n in range(8)]
    (tmp_path / "take.txt").write_text("".join(events) + "8\t16\thum\n")
    early, late = load_data(tmp_path / "take.wav").items
    assert (early.is_test, early.segments[-1]) == (False, (8, 14, "hum"))
    assert (late.is_test, late.segments) == (True, [(6, 7, "a"), (7, 8, "b"), (14, 16, "hum")])


def test_one_recording_of_each_class_is_cut_in_time(tmp_path, record):
    record("fan/a.wav", "pump/b.wav", seconds=4.096)
    data = load_data(tmp_path)
    assert (data.split_by, len(data), data.is_test.sum(), data.clips) == ("time", 256, 64, None)


@pytest.mark.parametrize("seed", range(3))
def test_rows_with_no_speaker_are_held_out_in_one_run(seed):
    values = np.random.default_rng(0).normal(size=(80, 8))
    data = split_rows(Spectra.from_arrays(values, np.arange(80) % 2), seed)
    assert (data.is_test.sum(), np.ptp(np.flatnonzero(data.is_test))) == (20, 19)
    twice = split_rows(Spectra.from_arrays(np.tile(values, (2, 1)), np.arange(160) % 2), seed)
    assert twice.is_test.any()
    assert np.array_equal(twice.is_test[:80], twice.is_test[80:])


def test_a_file_column_groups_rows_into_clips(tmp_path):
    rows = (f"1,2,{n},{c},{c}_{name}_1.wav\n" for c in "ab" for name in NAMES for n in range(3))
    (tmp_path / "t.csv").write_text("x.1,x.2,x.3,label,file\n" + "".join(rows))
    data = load_data(tmp_path / "t.csv")
    assert (len(set(data.clips)), len(set(data.speakers[data.is_test]))) == (8, 1)


@pytest.mark.parametrize("seed", range(6))
def test_every_class_keeps_a_training_speaker(seed):
    labels, speakers = np.array(list("aaabb")), np.array(list("11112"))
    assert drawn_split(labels, speakers, seed).tolist() in ([False] * 5, [False] * 4 + [True])


def test_a_low_rate_in_one_class_cannot_give_it_away(tmp_path, record):
    record("a/1.wav", rate=11_025)
    record("b/1.wav", rate=44_100)
    assert load_data(tmp_path).front_end == named_front_end(rate=8000)


def test_two_counters_that_the_sound_cannot_tell_apart_get_a_question(tmp_path, record):
    record(*(f"{c}/{a}_{b}.wav" for c in ("yes", "no") for a in range(4) for b in range(3)))
    with pytest.raises(InputError, match=r"name1 +0, 1, 2, 3\n +name2 +0, 1, 2\n +recording"):
        load_data(tmp_path)
    assert {
        u.recording.path.stem[2] for u in load_data(tmp_path, split_by="Name2").recordings("test")
    } in ({"0"}, {"1"}, {"2"})
    assert load_data(tmp_path, split_by="recording").split_by == "recording"
    with pytest.raises(InputError, match="no column or part called 'name3'"):
        load_data(tmp_path, split_by="name3")


@pytest.mark.parametrize("column", ["speaker_name", "Actor", "participant id"])
def test_a_column_that_names_people_is_the_source_of_rows(tmp_path, column):
    rows = (f"{n},{n % 3},{'ab'[n % 2]},{NAMES[n // 2 % 4]}\n" for n in range(32))
    (tmp_path / "t.csv").write_text(f"x.1,x.2,label,{column}\n" + "".join(rows))
    data = load_data(tmp_path / "t.csv")
    assert (data.split_by, len(set(data.speakers[data.is_test])), data.is_test.sum()) == (
        "speaker",
        1,
        8,
    )


def test_folds_that_share_their_speakers_do_not_leak():
    data = Spectra.from_arrays(np.zeros((32, 4)), np.arange(32) % 2)
    data = split_rows(data, speakers=np.arange(32) // 8, folds=np.arange(32) // 2 % 4)
    assert (data.split_by, len(set(data.speakers[data.is_test]))) == ("speaker", 1)
