import csv
import shutil

import pytest

from software_ref.data import load_data
from software_ref.errors import InputError

SPEAKERS = ["ann", "bob", "cy", "di"]
ROWS = [(f"{n}.wav", ["NA", "café, h#"][n % 2], SPEAKERS[n // 2]) for n in range(8)]


def text(header="file,label,speaker", row='{},"{}",{}'):
    return "\n".join([header, *(row.format(*cells, n=n) for n, cells in enumerate(ROWS))]) + "\n"


FORMS = {
    "clean": text(),
    "semicolons": text("file;label;speaker;length", "{};{};{};0,1"),
    "tabs": text("file\tlabel\tspeaker", "{}\t{}\t{}"),
    "mark and CRLF": "\ufeff" + text().replace("\n", "\r\n"),
    "empty rows": text().replace("\n", "\n\n,,\n"),
    "title": "File, label\n\n" + text(),
    "letter case": text("File Name,LABEL,Speaker_ID")
    .replace("wav", "WAV")
    .replace("bob", "Bob", 1),
    "index": text(",file,label,speaker", '{n},{},"{}",{}'),
    "no suffix": text().replace(".wav", ""),
    "another computer's paths": text(row='C:\\Users\\me\\audio\\{},"{}",{}'),
    "accents apart": text().replace("é", "e\u0301"),
}


@pytest.fixture
def clips(tmp_path, record):
    record(*(f"audio/{name}" for name, _, _ in ROWS))
    return tmp_path


def summary(source):
    items = load_data(source).items
    return [(u.recording.path.name, u.segments[0].label, u.speaker.lower()) for u in items]


@pytest.mark.parametrize("form", FORMS)
def test_tables_of_clips_as_people_save_them(clips, form):
    (clips / "labels.csv").write_bytes(FORMS[form].encode())
    assert summary(clips) == summary(clips / "labels.csv") == ROWS
    data = load_data(clips / "labels.csv")
    assert (len(set(data.clips)), len(set(data.speakers[data.is_test]))) == (8, 1)


def test_esc50_is_split_by_its_folds(tmp_path, record):
    rows = [(f"{n % 5 + 1}-{n}-A-{n % 2}.wav", n % 5 + 1, n % 2, "ab"[n % 2], n) for n in range(20)]
    record(*(f"audio/{row[0]}" for row in rows))
    (tmp_path / "meta").mkdir()
    with (tmp_path / "meta/esc50.csv").open("w") as file:
        csv.writer(file).writerows([("filename", "fold", "target", "category", "src_file"), *rows])
    for source in (tmp_path, tmp_path / "meta/esc50.csv"):
        found = load_data(source)
        assert (found.classes, found.split_by) == (["a", "b"], "fold")
        assert len({u.recording.path.name[0] for u in found.items if u.is_test}) == 1
        assert sum(u.is_test for u in found.items) == 4


def test_times_label_long_recordings_but_not_the_slices_of_urbansound(clips):
    rows = "0.wav,0,0.05,a\n0.wav,0.05,0.1,b\n1.wav,0,0.1,a\n"
    (clips / "t.csv").write_text("file,start,end,class\n" + rows)
    found = load_data(clips)
    assert [(len(u.segments), u.is_clip) for u in found.items] == [(2, False), (1, False)]
    assert "left out 6 recordings" in found.notes[0]
    (clips / "t.csv").write_text("slice_file_name,start,end,class\n0.wav,58.5,62.5,a\n")
    assert load_data(clips).items[0].is_clip


@pytest.mark.parametrize(
    ("words", "tested"),
    [("train val test Train", ["4", "5"]), ("train val train train", ["2", "3"])],
)
def test_a_stated_split_is_kept(clips, words, tested):
    rows = (f"{n}.wav,{n % 2},{words.split()[n // 2]}\n" for n in range(8))
    (clips / "t.csv").write_text("file,label,split\n" + "".join(rows))
    found = load_data(clips)
    assert [u.recording.path.stem for u in found.items if u.is_test] == tested
    assert found.split_seed is None


def test_a_table_for_each_side(clips):
    (clips / "train.csv").write_text("file,label\n0.wav,a\n1.wav,b\n")
    (clips / "test.csv").write_text("file,label\n2.wav,a\n")
    assert [u.is_test for u in load_data(clips).items] == [False, False, True]
    shutil.copy(clips / "test.csv", clips / "old.csv")
    with pytest.raises(InputError, match="both list clips; give the one to use"):
        load_data(clips)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("9.wav,a", "line 2 names '9.wav', and there is no such recording"),
        ("1.wav,a", "line 2 could mean audio/1.wav or more/1.wav"),
        ("0.wav,a\n0.wav,b", "line 3 lists audio/0.wav again"),
        ("0.wav,", "line 2 has no 'label'"),
        ("0.wav,dog, barking", "line 2 has more cells than the header"),
        ("", "a header but no rows"),
    ],
)
def test_bad_tables_of_clips_name_their_cause(clips, record, rows, message):
    record("more/1.wav")
    (clips / "t.csv").write_text("file,label\n" + rows)
    with pytest.raises(InputError, match=f"t.csv: .*{message}"):
        load_data(clips / "t.csv")


def test_a_blank_speaker_is_refused_and_a_blank_remark_is_not(clips):
    (clips / "t.csv").write_text("file,label,speaker,remark\n0.wav,a,ann,\n1.wav,b,,late\n")
    with pytest.raises(InputError, match="line 3 has no 'speaker'"):
        load_data(clips)
