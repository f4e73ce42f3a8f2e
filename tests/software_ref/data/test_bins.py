import numpy as np
import pandas as pd
import pytest

import hwsim
from software_ref.data import load_data, load_data_for
from software_ref.data.tables.frames import load_frames
from software_ref.errors import InputError
from software_ref.front_end import LogPeriodogram, Table

ROWS, NAMES = 60, ("low", "mid", "high")
RANDOM = np.random.default_rng(0)
NOISE = RANDOM.normal(size=(ROWS, 3)).round(3)
CLASS = np.arange(ROWS) // 30
SPEAKER = np.arange(ROWS) % 6


def table(tmp_path, names=NAMES, values=NOISE, **more):
    columns = {**dict(zip(names, values.T, strict=True)), "label": np.array(["a", "b"])[CLASS]}
    pd.DataFrame(columns | more).to_csv(tmp_path / "t.csv", index=False)
    return tmp_path / "t.csv"


@pytest.mark.parametrize(
    "more",
    [
        {"classID": CLASS},
        {"label_noisy": CLASS + RANDOM.normal(size=ROWS), "Speaker No.": SPEAKER},
        {"take": RANDOM.integers(9, size=ROWS), "time_s": RANDOM.random(ROWS)},
        {"class_0": CLASS, "class_1": 1 - CLASS},
        {"y0": CLASS, "y1": 1 - CLASS},
        {"klasse": CLASS * 0.7},
        {"zeit": np.arange(ROWS) * 0.032},
        {"nummer": np.concatenate([RANDOM.permutation(30), 30 + RANDOM.permutation(30)])},
        {"gain": SPEAKER * 1.37 % 2, "speaker": SPEAKER},
        {"comment": np.where(CLASS, "windy", "")},
    ],
    ids=lambda more: next(iter(more)),
)
def test_a_column_that_describes_the_rows_is_never_a_bin(tmp_path, more):
    data = load_data(table(tmp_path, **more))
    assert data.front_end == Table(3, None, NAMES)
    assert np.array_equal(data.values, NOISE)


@pytest.mark.parametrize(
    ("values", "doubt"),
    [
        (CLASS * 10 + RANDOM.integers(5, size=ROWS), "only whole numbers"),
        (RANDOM.random(6).round(3)[np.arange(ROWS) // 10], "only 6 different values"),
        (RANDOM.random(ROWS).cumsum(), "runs one way"),
        (1e4 * (CLASS + RANDOM.random(ROWS)), "too large for a level"),
    ],
)
def test_a_column_in_doubt_stops_until_it_is_renamed(tmp_path, values, doubt):
    with pytest.raises(InputError, match=f"'q' .*{doubt}.*name it q_id"):
        load_data(table(tmp_path, q=values))
    assert (
        "The bins are low, mid, high, and not q_id."
        in load_data(table(tmp_path, q_id=values)).notes
    )


@pytest.mark.parametrize(
    "values",
    [(10 * NOISE).round(), NOISE + 20 * CLASS[:, None], np.maximum(NOISE, [-9, -9, 1])],
    ids=["whole decibels", "classes far apart", "a floor"],
)
def test_true_bins_are_kept(tmp_path, values):
    assert load_data(table(tmp_path, values=values)).front_end.names == NAMES


@pytest.mark.parametrize("name", ["set", "Subset", "partition", "usage"])
def test_a_split_column_by_another_name(tmp_path, name):
    data = load_data(table(tmp_path, **{name: np.where(SPEAKER == 2, "test", "train")}))
    assert data.is_test.tolist() == (SPEAKER == 2).tolist()


def test_only_columns_that_decide_the_split_must_be_filled_in(tmp_path):
    gap = np.where(np.arange(ROWS) == 3, "", SPEAKER.astype(str))
    assert len(load_data(table(tmp_path, speaker=SPEAKER, category=gap))) == ROWS
    with pytest.raises(InputError, match="line 5 has no 'speaker'"):
        load_data(table(tmp_path, speaker=gap))


def test_named_bins_are_matched_by_name(tmp_path):
    model = Table(3, None, NAMES)
    path = table(tmp_path, ("High", "low", "MID"), NOISE[:, [2, 0, 1]], other=NOISE[:, 0] + 1)
    assert np.array_equal(load_frames(path, model), NOISE)
    assert np.array_equal(model.check(pd.read_csv(path)), NOISE)
    with pytest.raises(InputError, match="in another order"):
        model.check_source(Table(3, None, NAMES[::-1]))
    pd.read_csv(path).drop(columns="label").to_csv(path)
    assert np.array_equal(load_frames(path, model), NOISE)


@pytest.mark.parametrize(
    ("own", "given", "message"),
    [
        (NAMES, ("low", "middle", "high"), "such as 'mid', and has 'middle'"),
        (NAMES, ("low",), "lacks 2 of the model's bins, such as 'mid'"),
        (NAMES, ("x.1", "x.2", "x.3"), "such as 'low', and has 'x.1'"),
        (("x.1", "x.2", "x.3"), ("x.0", "x.1", "x.2"), "such as 'x.3', and has 'x.0'"),
        (("100hz", "200hz", "400hz"), ("100hz", "300hz", "900hz"), "such as '200hz'"),
        (("mel1", "mel2", "mel3"), ("mfcc1", "mfcc2", "mfcc3"), "such as 'mel1'"),
        (("x.1", "x.2"), ("x.1", "x.2", "x.3"), "expects 2 bins a frame, got 3"),
    ],
)
def test_other_bins_are_refused_by_name(tmp_path, own, given, message):
    path = table(tmp_path, given, NOISE[:, : len(given)], speaker=SPEAKER)
    with pytest.raises(InputError, match=message):
        load_frames(path, Table(len(own), None, own))


def test_bins_with_the_same_numbers_or_no_names_go_by_position(tmp_path):
    path = table(tmp_path, ("bin01", "bin02", "bin03"))
    for model in (Table(3, None, ("x.1", "x.2", "x.3")), Table(3)):
        assert np.array_equal(load_frames(path, model), NOISE)
    with pytest.raises(InputError, match=r"such as 'x\.256', and has 'x\.0'"):
        LogPeriodogram().check_source(Table(256, None, tuple(f"x.{n}" for n in range(256))))


def test_named_bins_beside_a_file_column_stop_with_both_ways_out(tmp_path):
    with pytest.raises(InputError, match=r"holds no audio.*if its rows are spectra"):
        load_data(table(tmp_path, file="a.wav"))


def test_reordering_columns_changes_no_score_and_moves_no_row_into_the_test(tmp_path):
    values = NOISE + np.outer(CLASS, [6, 0, -6])
    model = hwsim.train(load_data(table(tmp_path, values=values, classID=CLASS)), max_len=1)
    before = hwsim.evaluate(model, load_data(tmp_path / "t.csv"))
    path = table(tmp_path, NAMES[::-1], values[:, ::-1])
    for data in (load_data(path), load_data_for(model, path)):
        assert hwsim.evaluate(model, data).accuracy == before.accuracy == 1
        assert 0 < data.split_for(model).is_test.sum() < ROWS / 2
