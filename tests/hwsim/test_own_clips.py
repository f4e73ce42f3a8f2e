"""A folder of clips, from `make-recordings` to an answer for each."""

import csv
import json
import shutil

import numpy as np
import pytest
from typer.testing import CliRunner

from hwsim.cli import app
from software_ref.catalogue import load_model
from software_ref.data import Spectra, load_data
from software_ref.data.synthetic import write_recordings
from software_ref.data.teaching import teaching_frames
from software_ref.errors import InputError
from software_ref.network.search import front
from software_ref.text.delimited import cell_text

NAMES = {"dove": "=dove, é", "thrush": "007", "jay": "NA", "finch": "h# x"}


def hwsim(*arguments):
    ended = CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)
    return json.loads(ended.stdout)


@pytest.fixture(scope="module")
def birds(tmp_path_factory):
    """Two birds at 8 kHz in mono, and two more at 44.1 kHz in stereo, under awkward names."""
    folder = tmp_path_factory.mktemp("birds")
    write_recordings(folder, "birds", 44_100, 2, sources=4, takes=1)
    write_recordings(slow := tmp_path_factory.mktemp("slow"), "birds", 8000, 1, sources=2, takes=1)
    shutil.copytree(slow, folder, dirs_exist_ok=True)
    for old, new in NAMES.items():
        (folder / old).rename(folder / new)
    return folder


def test_a_mixed_folder_gives_a_network_that_answers_for_clips(birds, tmp_path, monkeypatch):
    monkeypatch.setattr(front, "_MOVES", 40_000)
    monkeypatch.setattr("software_ref.data.teaching._FRAMES", 300)
    model = tmp_path / "m.json"
    trained = hwsim("train", birds, "--model", "network", "--max-len", 1, "--jobs", 1, "-o", model)
    assert (load_model(model).front_end.rate, trained["split_by"]) == (8000, "name")
    assert trained["train_frames"] == len(load_data(birds).subset("train"))
    scored = hwsim("evaluate", model, birds)
    assert (scored["clips"]["count"], scored["clips"]["majority_accuracy"]) == (4, 0.25)
    assert scored["notes"] == trained["notes"][1:]  # less the one on the rate
    everything = hwsim("evaluate", model, birds, "--split", "all")
    assert everything["clips"]["accuracy"] > 0.8

    told = hwsim("predict", model, birds, "-o", tmp_path / "answers.csv")
    with (tmp_path / "answers.csv").open(newline="", encoding="utf-8") as file:
        rows = [(row["file"], row["answer"]) for row in csv.DictReader(file)]
    assert not any(cell.startswith("=") for row in rows for cell in row)
    assert {cell_text(name): cell_text(answer) for name, answer in rows} == told["answers"]
    wrong = sum(not name.startswith(f"{answer}/") for name, answer in told["answers"].items())
    assert (wrong, told["frames"]) == (everything["clips"]["errors"], everything["frames"])
    one = hwsim("predict", model, birds / "007/ada_1.wav", "-o", tmp_path / "one.csv")
    assert one["answer"] == told["answers"]["007/ada_1.wav"]


def test_two_classes_give_a_pair(birds, tmp_path):
    model = tmp_path / "m.json"
    trained = hwsim("train", birds, "--classes", '"=dove, é",NA', "--max-len", 2, "-o", model)
    assert (trained["classes"], "fisher" in trained) == (["=dove, é", "NA"], True)


def test_answers_never_replace_a_table_of_labels(birds, tmp_path):
    (tmp_path / "labels.csv").write_text("file,label\n1.wav,jay\n")
    with pytest.raises(InputError, match="did not write"):
        hwsim("predict", "dcl-iy", birds, "-o", tmp_path / "labels.csv")


def test_made_recordings_are_always_the_same(tmp_path):
    for kind in ("words", "machines"):
        contents = []
        for folder in (tmp_path / kind / "a", tmp_path / kind / "b"):
            write_recordings(folder, kind, sources=1, takes=1)
            contents.append([path.read_bytes() for path in sorted(folder.glob("*/*.wav"))])
        assert contents[0] == contents[1]
        assert len(set(contents[0])) == 4


def test_made_recordings_replace_nothing_and_come_whole_or_not_at_all(tmp_path):
    def interrupt(done):
        if done > 0.4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_recordings(tmp_path / "new", sources=1, takes=1, progress=interrupt)
    with pytest.raises(InputError, match="--sources must be 1 to 12, got 13"):
        write_recordings(tmp_path / "new", sources=13)
    assert not any(tmp_path.iterdir())
    (tmp_path / "mine.wav").touch()
    with pytest.raises(InputError, match="is in use; name a new folder"):
        write_recordings(tmp_path)


def test_teaching_frames_are_even_at_many_levels_and_never_test_frames():
    rows = np.arange(1200)
    data = Spectra.from_arrays(
        np.column_stack([0 * rows, rows]), rows % 10 == 0, ["ann"] * 1200, rows >= 1000
    )
    frames = teaching_frames(Spectra(**vars(data) | {"clips": rows}))
    assert np.unique(frames.labels, return_counts=True)[1].tolist() == [500, 500]
    assert np.ptp(frames.values[:, 0]) == pytest.approx(6 * np.log(10), rel=0.02)
    source = np.rint(np.diff(frames.values).ravel())
    assert source.max() < 1000
    assert source[frames.speakers == "run 0"].max() < 250
