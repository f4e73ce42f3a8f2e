import itertools
from pathlib import Path

import pytest
from praatio import textgrid

from software_ref.audio import Recording, Segment
from software_ref.audio.label_reading import is_prediction, read_labels
from software_ref.audio.label_writing import SUFFIXES, label_lines
from software_ref.audio.segments import FRAME_SECONDS, without_overlaps
from software_ref.errors import InputError
from software_ref.front_end import AUDIO_FRONT_ENDS

RECORDING = Recording(Path("a.wav"), 8000, 8000)
EXPECTED = [Segment(0, 0.25, "h#"), Segment(0.5, 1, "ʃ")]
SHORT_GRID = """File type = "ooTextFile"
Object class = "TextGrid"
0 1 <exists> 3
"IntervalTier" "words" 0 1 1  0 1 "she"
"TextTier" "bell" 0 1 1  0.3 "ding"
"IntervalTier" "phones" 0 1 3  0 0.25 "h#"  0.25 0.5 ""  0.5 1 "ʃ"
"""
RAVEN = """Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tAnnotation\tSpecies\tSex
1\tWaveform 1\t1\t0\t0.25\t\t\tf
1\tSpectrogram 1\t1\t0\t0.25\t\th#\tf
2\tWaveform 1\t1\t0.5\t1\t\tʃ\tm
2\tSpectrogram 1\t1\t0.5\t1\t\tʃ\tm
"""


def read(tmp_path, name, content, tier=None):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_labels(tmp_path / name, RECORDING, tier)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.PHN", "0 2000 h#\r\n\r\n4000 8000 ʃ\r\n"),
        ("a.txt", "\ufeff0,5\t1\tʃ\n\\\t100\t200\n0\t0.25\th#\n0.3\t0.4\t\n"),
        ("a.csv", "My labels\n\nLabel;Start;End\nh#;0;0,25\n;;\nʃ ;0,5;1\n"),
        ("a.TextGrid", SHORT_GRID),
        ("a.textgrid", SHORT_GRID.encode("utf-16")),
        ("a.TextGrid", SHORT_GRID.replace("<exists> 3", '<exists> 3 ! 3 "tiers", 1 of points')),
        ("a.TextGrid", SHORT_GRID.replace("0.25", "2.5e-1").replace("0.5", ".5")),
        ("a.csv", "onset_s,offset_s,label\n0,0.25,h#\n0.5,1,ʃ"),
        ("a.csv", "start_ms,end_ms,label\n0,250,h#\n500,1000,ʃ"),
        ("a.csv", "Start [ms],End [ms],Class\n0,250,h#\n500,1000,ʃ"),
        ("a.csv", "onset_sample,offset_sample,label\n0,2000,h#\n4000,8000,ʃ"),
        ("a.csv", "start (samples),end (samples),label\n0,2000,h#\n4000,8000,ʃ"),
        ("a.csv", "start,duration,label\n0:00,0.25,h#\n0:00.5,0.5,ʃ"),
        ("a.csv", "0,0.25,h#\n0.5,1,ʃ"),
        (
            "a.tsv",
            "filename\tonset\toffset\tevent_label\na.wav\t0\t.25\th#\nb.wav\t0\t9\tx\na.wav\t.5\t1\tʃ",
        ),
        ("a.ann", "audio/a.wav\thome\t0\t0.25\th#\tm\naudio/a.wav\thome\t0.5\t1\tʃ\tm"),
        ("a.txt", "0\t0.25\th#\t0.81\n0.5\t1\tʃ\t0.9"),
        ("a.txt", RAVEN),
    ],
    ids=itertools.count(),
)
def test_labels_as_people_save_them(tmp_path, name, content):
    assert read(tmp_path, name, content) == EXPECTED


@pytest.mark.parametrize("form", SUFFIXES)
def test_what_is_written_reads_back(tmp_path, form):
    segments = [Segment(0, 0.125, '=say "1", 2'), Segment(0.125, 1, "ʃ")]
    assert read(tmp_path, "a" + SUFFIXES[form], "".join(label_lines(segments, form))) == segments


def test_labels_stay_text():
    assert list(label_lines([Segment(0, 1, "=1+1")], "csv"))[1].endswith(",'=1+1\n")
    assert next(label_lines([Segment(0, 1, "a\n1\t2")], "audacity")).endswith("\ta 1 2\n")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.phn", "0 10 a\n10 9000 b", "run past the audio: line 2 ends at 1.125 s, and a.wav"),
        ("a.phn", "50 10 a", "line 1 runs from '50' to '10'"),
        ("a.txt", "She had your dark suit", "line 1 runs from 'She'"),
        ("a.txt", "nan 1 a", "line 1 runs from 'nan'"),
        ("a.csv", "x.1,x.2\n1,2", "no header row"),
        ("a.csv", "start,end,label\n0,1", "line 2 has no label"),
        ("a.csv", "start,end,label\n0,0,0,5,a", "line 2 has more cells"),
        ("a.TextGrid", SHORT_GRID[:-20], "cut short"),
        ("a.TextGrid", SHORT_GRID.replace("phones", "Mary"), r"3 tiers \(words, bell, Mary\)"),
        ("a.TextGrid", SHORT_GRID.replace('"phones" 0 1 3', '"phones" 0 1 2'), "more than its"),
        ("a.csv", "start_ms,end,label\n0,1,a", "in different units"),
        ("a.csv", "start_frame,end_frame,label\n0,1,a", "no header row.*start_ms"),
        ("a.csv", "start,end,bird\n0,1,a", "among start, end, bird.*`tier`"),
    ],
    ids=itertools.count(),
)
def test_bad_labels_name_the_file_and_the_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read(tmp_path, name, content)


def test_a_textgrid_in_latin_1(tmp_path):
    content = SHORT_GRID.replace("ʃ", "é! 1").encode("latin-1")
    assert read(tmp_path, "a.TextGrid", content)[1].label == "é! 1"


def test_a_tier_or_a_column_is_chosen_by_name(tmp_path):
    assert read(tmp_path, "a.TextGrid", SHORT_GRID, "Words") == [Segment(0, 1, "she")]
    assert read(tmp_path, "a.TextGrid", SHORT_GRID, "bell") == [Segment(0.3, 0.3, "ding")]
    assert [segment.label for segment in read(tmp_path, "a.txt", RAVEN, "Sex")] == ["f", "m"]
    with pytest.raises(InputError, match="no tiers named 'notes', among words, bell, phones"):
        read(tmp_path, "a.TextGrid", SHORT_GRID, "notes")
    with pytest.raises(InputError, match="no tiers or named columns"):
        read(tmp_path, "a.phn", "0 10 a", "words")


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
def test_praatio_reads_our_textgrids_and_we_read_its(tmp_path, form):
    segments = [Segment(0, 0.125, 'say "1"'), Segment(0.125, 1, "ʃ")]
    path = tmp_path / "a.TextGrid"
    path.write_text("".join(label_lines(segments, "textgrid")))
    grid = textgrid.openTextgrid(str(path), False)
    assert [tuple(entry) for entry in grid.getTier("labels").entries] == segments
    grid.addTier(textgrid.PointTier("clicks", [(0.5, "tick")], 0, 1))
    grid.save(str(path), form, True)
    assert read_labels(path, RECORDING) == segments
    assert read_labels(path, RECORDING, "clicks") == [Segment(0.5, 0.5, "tick")]
    assert not is_prediction(path)


def test_a_copy_of_a_predicted_textgrid_is_known_until_it_is_corrected(tmp_path):
    text = "".join(label_lines([Segment(0, 0.5, "hum"), Segment(0.5, 1, "é")], "textgrid"))
    for content, known in (
        (text.encode(), True),
        (text.replace("\n", "\r\n").encode("utf-16"), True),
        (text.replace("hum", "knock").encode(), False),
        (text.replace("0.500", "0.510").encode(), False),
    ):
        (tmp_path / "a.TextGrid").write_bytes(content)
        assert is_prediction(tmp_path / "a.TextGrid") == known


@pytest.mark.parametrize(
    ("stated", "left"),
    [
        ([(0, 3, "a"), (1, 2, "b")], [(0, 1, "a"), (1, 2, "b"), (2, 3, "a")]),
        (
            [(0, 9, "a"), (1, 5, "b"), (3, 4, "c")],
            [(0, 1, "a"), (1, 3, "b"), (3, 4, "c"), (4, 5, "b"), (5, 9, "a")],
        ),
        ([(0, 2, "a"), (1, 3, "b")], [(0, 1, "a"), (2, 3, "b")]),
        ([(0, 1, "a"), (0, 1, "b"), (1, 2, "b")], [(1, 2, "b")]),
        ([(0, 2, "a"), (1, 3, "a"), (3, 4, "a")], [(0, 3, "a"), (3, 4, "a")]),
        ([(0, 1, "a"), (0.02, 0.5, "b")], [(0.02, 0.5, "b"), (0.5, 1, "a")]),
        ([(0, 2, "a"), (1, 1, "b")], [(0, 0.98, "a"), (1, 1, "b"), (1.02, 2, "a")]),
        ([(0, 0.012, "a"), (0.01, 0.02, "b")], [(0, 0.012, "a"), (0.01, 0.02, "b")]),
    ],
    ids=["inside", "nested", "partly", "equal", "one class", "remnant", "point", "rounding"],
)
def test_no_sound_has_two_classes(stated, left):
    assert without_overlaps([Segment(*each) for each in stated]) == left


@pytest.mark.parametrize("kind", AUDIO_FRONT_ENDS.values())
def test_a_remnant_that_is_kept_holds_a_frame(kind):
    for rate in (2000, 11_025, 16_000, 44_100):
        assert kind.at_rate(rate).window_length / rate < FRAME_SECONDS
