import numpy as np
import pytest

from software_ref.data import Spectra, load_data, split_rows
from software_ref.data.tables.frames import load_frames
from software_ref.errors import InputError
from software_ref.front_end import Table

VALUES = np.arange(24, dtype=np.float32).reshape(8, 3)
LABELS, SPEAKERS = np.arange(8) % 2, np.repeat(list("abcd"), 2)


def test_arrays_give_what_a_table_does(tmp_path):
    rows = (
        f"{a},{b},{c},{y},{s}\n" for (a, b, c), y, s in zip(VALUES, LABELS, SPEAKERS, strict=True)
    )
    (tmp_path / "t.csv").write_text("x.1,x.2,x.3,label,speaker\n" + "".join(rows))
    np.savez(tmp_path / "a.npz", values=VALUES, labels=LABELS, speakers=SPEAKERS)
    np.savez_compressed(tmp_path / "b.npz", X=VALUES, y=LABELS * 1.0, groups=SPEAKERS.astype("S"))
    for name, array in (("c", VALUES), ("c.labels", LABELS[:, None]), ("c.speakers", SPEAKERS)):
        np.save(tmp_path / f"{name}.npy", array)
    table = load_data(tmp_path / "t.csv")
    for name in ("a.npz", "b.npz", "c.npy"):
        data = load_data(tmp_path / name)
        for field in ("values", "labels", "speakers", "is_test"):
            assert np.array_equal(getattr(data, field), getattr(table, field))
        assert np.array_equal(load_frames(tmp_path / name, Table(3)), VALUES)


def test_three_axes_are_clips(tmp_path):
    np.savez(tmp_path / "a.npz", VALUES.reshape(4, 2, 3), list("abab"), is_test=[0, 0, 1, 1])
    data = load_data(tmp_path / "a.npz")
    assert data.clips.tolist() == [0, 0, 1, 1, 2, 2, 3, 3]
    assert ("".join(data.labels), data.is_test.sum()) == ("aabbaabb", 4)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"x": VALUES, "y": LABELS.astype(object)}, "never loads a pickle"),
        ({"x": VALUES}, "it has no labels"),
        ({"data": VALUES, "y": LABELS}, "no array named values"),
        ({"x": VALUES, "y": np.eye(2)[LABELS]}, r"expected 8 labels.*\(8, 2\)"),
        ({"x": VALUES * 1j, "y": LABELS}, "expected real numbers"),
        ({"x": VALUES * np.nan, "y": LABELS}, "frame 1, bin 1 is nan"),
        ({"x": VALUES, "y": LABELS * np.nan}, "empty or NaN"),
    ],
)
def test_bad_arrays_name_their_cause(tmp_path, arrays, message):
    np.savez(tmp_path / "a.npz", **arrays)
    with pytest.raises(InputError, match=f"a.npz: .*{message}"):
        load_data(tmp_path / "a.npz")


def test_speakers_given_in_python_may_be_numbers_or_a_list():
    data = Spectra.from_arrays(np.zeros((8, 2)), ["a", "b"] * 4)
    expected = split_rows(data, speakers=np.array(list("00112233"))).is_test
    assert np.array_equal(split_rows(data, speakers=[0, 0, 1, 1, 2, 2, 3, 3]).is_test, expected)
    with pytest.raises(InputError, match="expected 8 speakers, one a frame"):
        split_rows(data, speakers=[0, 1])
