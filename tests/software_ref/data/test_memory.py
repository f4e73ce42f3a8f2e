"""However the data changes after training, no heard sound or speaker is in a test score."""

import shutil

import numpy as np
import pytest
import soundfile
from msgspec.structs import replace

from software_ref.catalogue import load_model
from software_ref.data import Spectra, load_data, load_data_for, split_rows
from software_ref.data.split.memory import fingerprint, row_fingerprints
from software_ref.errors import InputError
from software_ref.evaluation import evaluate
from software_ref.model_file import model_json
from software_ref.quantile import train_pair

NAMES = ["jackson", "theo", "nicolas", "george"]


def clip_names(names, takes=(1, 2)):
    return [f"{c}/{name}_{take}.wav" for c in ("yes", "no") for name in names for take in takes]


def held_out(model, folder):
    return {
        u.recording.path.stem.split("_")[0] for u in load_data_for(model, folder).recordings("test")
    }


@pytest.fixture
def trained(tmp_path, record):
    """A model, and the one speaker that it has not heard."""
    record(*clip_names(NAMES))
    data = load_data(tmp_path)
    return train_pair(data, max_len=1), data.recordings("test")[0].speaker


def test_added_speakers_are_tested_and_added_takes_of_heard_ones_are_not(tmp_path, record, trained):
    model, unheard = trained
    record(*clip_names(["aaron", "abe", "zoe"]), *clip_names(NAMES, [3]))
    assert held_out(model, tmp_path) == {unheard, "aaron", "abe", "zoe"}
    for seed in range(4):
        assert evaluate(model, load_data(tmp_path, seed=seed)).clips.frames == 6 + 3 * 4


def test_new_takes_of_heard_speakers_are_no_test_even_alone(tmp_path, record, trained):
    model, unheard = trained
    record(*(f"later/{name}" for name in clip_names(set(NAMES) - {unheard})))
    with pytest.raises(InputError, match=r"no rows .* to score.*0 of 12 recordings"):
        evaluate(model, load_data(tmp_path / "later"))


def test_speakers_who_swap_names_and_formats_keep_their_sides(tmp_path, trained):
    model, unheard = trained
    swapped = dict(zip(NAMES, NAMES[1:] + NAMES[:1], strict=True))
    for path in list(tmp_path.glob("*/*.wav")):
        name, take = path.stem.split("_")
        sound = soundfile.read(path, dtype="int16")
        soundfile.write(path.with_name(f"{swapped[name]}_{take}.flac"), *sound)
        path.unlink()
    assert held_out(model, tmp_path) == {swapped[unheard]}


def test_heard_clips_that_are_moved_to_a_test_folder_are_left_out(tmp_path, trained):
    model, unheard = trained
    for number, path in enumerate(sorted(tmp_path.glob("*/*.wav"))):
        moved = tmp_path / ("train" if number == 0 else "test") / path.parent.name
        moved.mkdir(parents=True, exist_ok=True)
        shutil.move(path, moved / f"{number * 7 % 16}{'x' * (unheard in path.name)}.wav")
    data = load_data_for(model, tmp_path)
    assert {u.recording.path.stem[-1] for u in data.recordings("test")} == {"x"}
    assert "out of the test, because the model was trained on them" in data.notes[-1]


def test_the_part_that_the_user_named_is_remembered(tmp_path, record):
    record(*(f"{c}/{a}_{b}.wav" for c in ("yes", "no") for a in range(4) for b in range(3)))
    model = train_pair(data := load_data(tmp_path, split_by="name2"), max_len=1)
    assert load_data_for(model, tmp_path).items == data.items


def test_a_recording_that_was_cut_in_time_is_heard_once_others_join_it(tmp_path, record):
    record("fan/a.wav", "pump/b.wav", seconds=2.1)
    model = train_pair(data := load_data(tmp_path), max_len=1)
    assert evaluate(model, load_data(tmp_path)).frames == data.is_test.sum() > 0
    record(*(f"{c}/{n}.wav" for c in ("fan", "pump") for n in range(3)))
    assert held_out(model, tmp_path) == {"0", "1", "2"}


def test_reordered_rows_keep_their_sides():
    values, labels = np.random.default_rng(0).normal(size=(80, 8)), np.arange(80) % 2
    data = split_rows(Spectra.from_arrays(values, labels))
    model, order = train_pair(data, max_len=1), np.random.default_rng(1).permutation(80)
    again = split_rows(Spectra.from_arrays(values[order].astype(np.float32), labels[order]))
    assert np.array_equal(again.split_for(model).is_test, data.is_test[order])


def test_a_model_file_holds_no_speaker_name(trained):
    assert not [name for name in NAMES if name.encode() in model_json(trained[0])]


def test_the_recipes_of_fingerprints_are_those_of_released_files():
    assert fingerprint(b"hwsim", b"salt") == 0xCE424290724C311F
    assert row_fingerprints(np.array([[0.5, -0.0, 3.25]])).tolist() == [0xF04615D728100000]


def test_a_model_with_no_memory_is_refused_a_split_that_has_changed(tmp_path, record, trained):
    model = replace(trained[0], heard=None)
    assert evaluate(model, load_data_for(model, tmp_path)).clips.frames == 4
    record(*clip_names(["aaron", "abe", "zoe"]))
    with pytest.raises(InputError, match="no record of the sound"):
        evaluate(model, load_data_for(model, tmp_path))


@pytest.mark.parametrize("name", ["dcl-iy", "phonemes5"])
def test_models_of_esl_are_not_tested_on_its_speakers_in_timit(timit_sample, name):
    speakers = {u.speaker for u in timit_sample.split_for(load_model(name)).recordings("test")}
    assert speakers == {"falr0", "fbcg1"}
