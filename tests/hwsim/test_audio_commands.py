import json

import numpy as np
import pytest
import soundfile

from software_ref.audio import Recording
from software_ref.audio.label_reading import read_labels
from software_ref.catalogue import load_model
from software_ref.data.corpus import TIMIT_SAMPLE
from software_ref.front_end import AUDIO_FRONT_ENDS
from software_ref.outputs import write_file


def take(rate, seed):
    """Noise, a whistle from 0.5 s to 1 s, and noise again, at the speaker's own loudness."""
    random = np.random.default_rng(seed)
    time = np.arange(rate * 3 // 2) / rate
    whistle = np.sin(2 * np.pi * random.uniform(1950, 2050) * time) * (np.abs(time - 0.75) < 0.25)
    return random.uniform(0.05, 0.5) * (whistle + random.normal(0, 0.02, len(time)))


@pytest.fixture
def hwsim(command, tmp_path):
    (tmp_path / "takes").mkdir()
    for seed in range(8):
        soundfile.write(tmp_path / f"takes/{seed}.wav", take(16_000, seed), 16_000)
        (tmp_path / f"takes/{seed}.txt").write_text("0\t.5\tsil\n.5\t1\twhistle\n1\t1.5\tsil\n")
    soundfile.write(tmp_path / "new.flac", take(44_100, 99), 44_100)

    def run(line):
        ended = command("hwsim", *line.split(), "--json")
        assert (ended.returncode, ended.stderr) == (0, "")
        return json.loads(ended.stdout)

    return run


@pytest.mark.parametrize("name", AUDIO_FRONT_ENDS)
def test_from_labelled_audio_to_timed_labels(hwsim, name, tmp_path):
    errors = hwsim(f"train takes --front-end {name} --max-len 6 -o m.json")["train_errors"]
    assert errors <= (name == "filter-bank")  # whose resonators ring on into the next frame
    assert type(load_model(tmp_path / "m.json").front_end) is AUDIO_FRONT_ENDS[name]
    scored = hwsim("evaluate m.json takes")
    assert min(scored["accuracy"], scored["accuracy_without_silence"]) > 0.95
    hwsim("predict m.json new.flac -o new.TextGrid")
    found = read_labels(tmp_path / "new.TextGrid", Recording.open(tmp_path / "new.flac"))
    assert [segment.label for segment in found] == ["sil", "whistle", "sil"]
    assert [segment.end for segment in found] == pytest.approx([0.5, 1, 1.5], abs=0.033)


def test_a_recording_and_its_features_get_the_same_answers(hwsim, tmp_path):
    written = hwsim("features new.flac --hop 100")
    assert (written["file"], written["frames"]) == ("build/new.csv", 235)
    header = (tmp_path / "build/new.csv").read_text().partition("\n")[0]
    assert header == ",".join(f"x.{number}" for number in range(1, 257))
    heard = hwsim("predict dcl-iy new.flac --hop 100 --format frames --plot p.png")
    read = hwsim("predict dcl-iy build/new.csv")
    assert heard["counts"] == read["counts"]
    assert min(read["counts"].values()) > 50
    times, rows = (
        np.loadtxt(tmp_path / facts["file"], delimiter=",", skiprows=1, usecols=(0, 2))
        for facts in (heard, read)
    )
    np.testing.assert_allclose(times[:, 0] * 16_000, (rows[:, 0] - 1) * 100 + 256)
    np.testing.assert_allclose(times[:, 1], rows[:, 1], atol=1e-3)
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


def test_a_linear_model_labels_audio_and_is_verified_as_hardware(hwsim):
    trained = hwsim("train takes --model ordered-lda --ranges 61-67,9-11 --seed 2 -o m.json")
    assert (trained["train_errors"], len(trained["weights"])) == (0, 10)
    scored = hwsim("evaluate m.json takes")
    assert (scored["errors"], scored["split_seed"]) == (0, 2)
    assert 14 <= hwsim("predict m.json new.flac --plot p.svg")["counts"]["whistle"] <= 17
    verified = hwsim("verify m.json takes --target rtl")
    assert (verified["frames"], verified["mismatches"]) == (360, 0)


@pytest.mark.usefixtures("esl")
def test_the_paper_is_reproduced(hwsim, tmp_path):
    if not (TIMIT_SAMPLE.placed() or TIMIT_SAMPLE.cached.is_file()):
        pytest.skip("needs the timit-sample corpus: set HWSIM_DATA")
    facts = hwsim("reproduce quantile --max-len 13 -o paper")
    first, second = (
        {row["name"]: row["matches"] for row in facts[t]} for t in ("table1", "table2")
    )
    # The default length takes three times as long. docs/results.md explains the differences.
    differing = [[name for name, same in first.items() if not same[split]] for split in (0, 1)]
    assert differing == [["aa-ao"], ["aa-ao", "aa-iy", "aa-sh", "ao-iy", "dcl-iy"]]
    assert second.pop("monotone-owa") == [True, False, True, True]
    assert list(second.values()) == [[True] * 4] * 5
    assert len(list((tmp_path / "paper").glob("figure?.png"))) == 3


@pytest.mark.usefixtures("hwsim")
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("features cut.flac -o old.csv", "cut.flac is truncated"),
        ("features new.flac -o takes/0.wav", "named as audio"),
        ("predict dcl-iy cut.flac -o old.csv", "cut.flac is truncated"),
        ("predict dcl-iy missing.wav", "cannot read missing.wav"),
        ("predict dcl-iy old.csv -o old.csv", "would replace"),
        ("predict dcl-iy old.csv", "expects 256 bins a frame, got 2"),
        ("predict dcl-iy old.csv --format textgrid", "no times"),
        ("predict dcl-iy new.flac --plot p.png --start 9 -o old.csv", "lasts 1.50 s"),
        ("train old.csv --front-end mfcc", "--front-end is for audio"),
        ("train takes --sex x", "the sex is f or m"),
        ("train takes --ranges 1,2", "add --model owa"),
        ("evaluate dcl-iy new.flac", "is one recording"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(command, tmp_path, line, message):
    (tmp_path / "cut.flac").write_bytes((tmp_path / "new.flac").read_bytes()[:-4000])
    write_file(tmp_path / "old.csv", "x.1,x.2,label\n1,2,a\n2,1,b\n")

    def snapshot():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    before = snapshot()
    ended = command("hwsim", *line.split())
    assert (ended.returncode, ended.stdout) == (2, "")
    assert ended.stderr.startswith("error: ")
    assert message in ended.stderr
    assert snapshot() == before
