import json
import shutil

import numpy as np
import pytest
import soundfile

from software_ref.conceptor.thesis.methods import THESIS, our_methods, train_unbiased
from software_ref.data.corpus import TIMIT_SAMPLE
from software_ref.errors import InputError
from software_ref.reproduction.conceptor_corpus import load_corpus
from software_ref.reproduction.conceptor_results import outcomes

PITCHES = {"h#": 0, "aa": 700, "m": 250, "sh": 3000}
SPEAKERS = [
    "TRAIN/DR1/MAAA0",
    "TRAIN/DR1/MBBB0",
    "TRAIN/DR1/FCCC0",
    "TEST/DR1/MDDD0",
    "TEST/DR2/MEEE0",
]


@pytest.fixture
def timit(tmp_path):
    """Tones, laid out as the LDC lays out TIMIT."""
    random, time = np.random.default_rng(0), np.arange(2400) / 16_000
    for speaker in SPEAKERS:
        (folder := tmp_path / "TIMIT" / speaker).mkdir(parents=True)
        for sentence in ("SA1", "SX5"):
            phones = random.permutation(list(PITCHES))
            sound = np.concatenate([np.sin(2 * np.pi * PITCHES[p] * time) / 3 for p in phones])
            sound += random.normal(0, 0.01, len(sound))
            soundfile.write(folder / f"{sentence}.WAV", sound, 16_000, format="NIST")
            lines = (f"{2400 * n} {2400 * (n + 1)} {phone}\n" for n, phone in enumerate(phones))
            (folder / f"{sentence}.PHN").write_text("".join(lines))
    return tmp_path / "TIMIT"


def test_the_command_writes_every_table_and_figure(command, timit, tmp_path):
    ended = command("hwsim", "reproduce", "conceptor", timit, "--seeds", 2, "--json")
    assert (ended.returncode, ended.stderr) == (0, "")
    facts = json.loads(ended.stdout)
    assert (facts["thesis_subset"], facts["training_snippets"], facts["test_snippets"]) == (
        True,
        240,
        120,
    )
    for key in ("methods", "methods_without_sa"):
        rows = {row["method"]: row for row in facts[key]}
        assert {"symbolic", "probabilistic", "fuzzy", "constant bias", "no reservoir"} < set(rows)
        assert all(len(row["by_seed"]) == 2 and row["accuracy"] > 0.5 for row in rows.values())
        gain = rows["fuzzy"]["accuracy"] - rows["constant bias"]["accuracy"]
        assert rows["fuzzy"]["gain_by_speaker"] == {"mddd0": pytest.approx(gain)}
    folder = tmp_path / "build/reproduce-conceptor"
    figures = ["3.1", *(f"{part}.{number}" for part in "4A" for number in range(1, 5))]
    assert sorted(p.name for p in folder.glob("*.png")) == [f"figure{f}.png" for f in figures]
    report = (folder / "report.md").read_text(encoding="utf-8")
    assert all(text in report for text in ("(28.2)", "60 (3817)", "240 (126186)", "(+1129)"))


def test_which_speakers_and_sentences_are_used(timit):
    def speakers(corpus):
        return [sorted(set(side.speakers.tolist())) for side in corpus.whole]

    assert speakers(load_corpus(timit)) == [["maaa0", "mbbb0"], ["mddd0"]]
    everyone = load_corpus(timit, all_speakers=True)
    assert speakers(everyone) == [["fccc0", "maaa0", "mbbb0"], ["mddd0", "meee0"]]
    assert [2 * len(side) for side in everyone.without_sa] == [len(side) for side in everyone.whole]
    shutil.rmtree(timit / "TEST/DR1")
    for path in timit.rglob("SX5.*"):
        path.unlink()
    rest = load_corpus(timit)
    assert (speakers(rest)[1], rest.thesis_subset, rest.without_sa) == (["meee0"], False, None)


def test_data_that_will_not_do_is_refused(timit):
    with pytest.raises(InputError, match="not a folder"):
        load_corpus("esl")
    for speaker in SPEAKERS[:2]:
        shutil.rmtree(timit / speaker)
    with pytest.raises(InputError, match="two for training and one for testing"):
        load_corpus(timit)
    (timit / "TEST/DR2").rename(timit / "TEST/north")
    with pytest.raises(InputError, match="not named as TIMIT's"):
        load_corpus(timit)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("quantile timit-sample", "takes no DATA"),
        ("conceptor --max-len 3", "takes no --max-len"),
        ("conceptor --seeds 0", "--seeds must be"),
    ],
)
def test_options_that_do_not_fit_are_refused(command, line, cause):
    ended = command("hwsim", "reproduce", *line.split())
    assert ended.returncode == 2
    assert cause in ended.stderr


def test_outcomes_count_each_phone_of_a_group_against_the_rest():
    truth, answers = np.array([0, 0, 1, 2, 2, 3]), np.array([0, 1, 2, 0, 2, 2])
    assert outcomes(truth, answers, [0, 1]).tolist() == [1, 2, 2, 3]


def test_the_documented_accuracies_on_the_sample():
    if not (TIMIT_SAMPLE.placed() or TIMIT_SAMPLE.cached.is_file()):
        pytest.skip("needs timit-sample: set HWSIM_DATA")
    training, test = load_corpus("timit-sample").whole
    assert (training.counts.sum(), test.counts.sum()) == (24_373, 7_585)

    def accuracy(method):
        return np.mean((method(test).argmax(axis=1) == test.labels)[test.labelled])

    assert 0.44 < accuracy(train_unbiased(THESIS, training, seed=0)) < 0.49
    ours = our_methods(training, seed=0)
    assert accuracy(ours["ours: recent classes"]) > accuracy(ours["ours: constant bias"]) + 0.02
