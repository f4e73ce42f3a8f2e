import shutil

import numpy as np
import pytest
import soundfile

from software_ref.audio import Segment
from software_ref.audio.label_writing import SUFFIXES, label_lines
from software_ref.data import load_data
from software_ref.data.folders.listing import list_folder
from software_ref.errors import InputError
from software_ref.outputs import write_file
from software_ref.outputs.protection import one_command

NIGHTS = ("marsh/n1", "marsh/n2", "wood/n3", "wood/n4")
TRUTH = [Segment(0, 0.25, "owl"), Segment(0.25, 0.5, "frog")]
TRACK = "0\t0.25\towl\n0.25\t0.5\tfrog\n"
RAVEN = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\t"


@pytest.fixture
def sites(tmp_path, record):
    record(*(f"{night}.wav" for night in NIGHTS), seconds=0.5)
    return tmp_path


def raven(columns, rows):
    views = ("Waveform 1", "Spectrogram 1")
    lines = ((n, view, 1, *row) for n, row in enumerate(rows, 1) for view in views)
    return RAVEN + columns + "\n" + "".join("\t".join(map(str, line)) + "\n" for line in lines)


def labels(source, **options):
    found = {}
    for item in load_data(source, **options).items:
        found.setdefault(item.recording.path.stem, []).extend(item.segments)
    return found


def everywhere(segments=TRUTH):
    return dict.fromkeys(("n1", "n2", "n3", "n4"), segments)


def predicted(form):
    return "".join(label_lines([Segment(0, 0.5, "owl")], form))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("{}.Table.1.selections.txt", raven("Annotation", TRUTH)),
        ("{}.wav.Band.Limited.Energy.Detector.selections.txt", raven("Species", TRUTH)),
        (
            "{}.BirdNET.selection.table.txt",
            raven(
                "Common Name\tBegin Path\tFile Offset (s)", [(*s, "/old.wav", s[0]) for s in TRUTH]
            ),
        ),
        ("{}.BirdNET.results.txt", TRACK.replace("\n", "\t0.9\n")),
        ("Selections/{}.Table.1.selections.txt", raven("Annotation", TRUTH)),
        ("{}.ann", TRACK),
    ],
    ids=range(6),
)
def test_label_files_under_their_tools_names(sites, name, text):
    for night in NIGHTS:
        path = sites / name.format(night.split("/")[1] if "/" in name else night)
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    assert labels(sites) == everywhere()
    if "/" not in name:
        assert labels(sites / "wood/n3.wav") == {"n3": TRUTH}


def test_one_raven_table_for_many_files(sites):
    rows = [
        (start + n / 2, end + n / 2, label, f"D:\\{night}.wav".replace("/", "\\"), start)
        for n, night in enumerate(NIGHTS[:3])
        for start, end, label in TRUTH
    ]
    rows[1] = (0.25, 0.6, *rows[1][2:])  # it runs on into the next file
    table = sites / "marsh/n1.Table.1.selections.txt"
    table.write_text(raven("Species\tBegin Path\tFile Offset (s)", rows))
    assert labels(sites) == labels(table.rename(sites / "all.txt"))
    assert labels(sites) == {"n1": TRUTH, "n2": TRUTH, "n3": TRUTH}
    assert "Left out 1 recordings that have no selections." in load_data(sites).notes
    (sites / "all.txt").rename(table)
    assert labels(sites / "marsh/n1.wav") == {"n1": TRUTH}
    table.write_text(raven("Species\tBegin Path", [row[:4] for row in rows]))
    with pytest.raises(InputError, match="add the measurement File Offset"):
        load_data(sites)


@pytest.mark.parametrize("header", ["", "filename\tonset\toffset\tevent_label\n"])
def test_dcase_events(sites, header):
    rows = [f"{night}.wav\t{s.start}\t{s.end}\t{s.label}\n" for night in NIGHTS[:3] for s in TRUTH]
    (sites / "strong.tsv").write_text(header + "".join(rows) + "wood/n4.wav\t\t\t\n")
    assert labels(sites) == everywhere() | {"n4": []}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("marsh/n1_labels.txt", TRACK),
        ("marsh/n1.eaf", "<ANNOTATION_DOCUMENT/>"),
        ("marsh/night.Table.1.selections.txt", raven("Species", TRUTH)),
        ("calls.csv", "sound,onset_s,offset_s,bird\nn1,0,1,owl"),
    ],
    ids=range(4),
)
def test_folders_are_not_classes_while_labels_lie_unread(sites, name, text):
    (sites / "README.txt").write_text("From start to end, 4 nights")
    (sites / "means.txt").write_text("0.1 0.2 0.3 0.4\n")
    (sites / "nights.csv").write_text("night,start,end\nn1,2024-05-01,2024-05-02\n")
    (sites / "marsh/n1.lab").write_text("an owl, then a frog")
    assert load_data(sites).classes == ["marsh", "wood"]
    (sites / name).write_text(text)
    with pytest.raises(InputError, match=f"{name} looks like timed labels"):
        load_data(sites)


@pytest.mark.parametrize("form", SUFFIXES)
def test_predictions_are_never_the_truth(sites, form):
    for night in NIGHTS:
        write_file(sites / f"{night}{SUFFIXES[form]}", predicted(form))
    assert load_data(sites).classes == ["marsh", "wood"]
    with pytest.raises(InputError, match=r"no labels \(n1.* is hwsim's own output"):
        load_data(sites / "marsh/n1.wav")
    for night in NIGHTS:
        (sites / f"{night}.ann").write_text(TRACK)
    assert labels(sites) == everywhere()


def test_a_corrected_prediction_is_used_unless_another_file_disagrees(sites):
    grid, audio = sites / "marsh/n1.TextGrid", sites / "marsh/n1.wav"
    grid.with_suffix(".txt").write_text(TRACK)
    grid.write_text(predicted("textgrid"))  # a copy, of which the folder has no record
    assert labels(audio) == {"n1": TRUTH}
    grid.write_text(predicted("textgrid").replace("owl", "bat"))
    with pytest.raises(InputError, match=r"n1\.TextGrid and .*n1\.txt give n1\.wav different"):
        load_data(audio)
    for transcript in ("An owl, then a frog", "0 46797 An owl."):
        grid.with_suffix(".txt").write_text(transcript)
        assert labels(audio) == {"n1": [Segment(0, 0.5, "bat")]}


def test_two_label_files_may_differ_by_rounding(sites):
    (sites / "marsh/n1.phn").write_text("0 2000 owl\n2000 4000 frog\n")
    (sites / "marsh/n1.txt").write_text(TRACK.replace("0.25", "0.253"))
    assert labels(sites / "marsh/n1.wav") == {"n1": TRUTH}


def test_no_frame_of_a_long_label_hears_the_event_inside_it(tmp_path, record):
    sound = np.random.default_rng(0).normal(0, 1e-3, 8000)
    sound[80:2000] *= 100
    sound[5990:6010] *= 300
    record("a.wav", sound=sound)
    (tmp_path / "a.txt").write_text("0\t1\thum\n0.01\t0.25\tknock\n0.75\t0.75\tknock\n")
    data = load_data(tmp_path)
    loud = data.values.mean(axis=1) > data.values.mean(axis=1).min() + 3
    assert loud.tolist() == (data.labels == "knock").tolist()
    assert loud.sum() == 8
    assert "Labels overlap in 1 recordings" in data.notes[0]


def test_a_command_cannot_replace_the_data_that_it_reads(sites):
    for night in NIGHTS:
        (sites / f"{night}.txt").write_text(TRACK)
    (sites / "test.txt").write_text("n1.wav")
    (sites / "spectra.dat").write_text("x.1,x.2,label\n1,2,a\n")
    with one_command(force=True):
        load_data(sites), load_data(sites / "spectra.dat")
        for name in ("wood/n3.txt", "wood/n3.wav", "test.txt", "spectra.dat"):
            with pytest.raises(InputError, match="an input"):
                write_file(sites / name, "")


def test_every_sound_file_is_listed_or_named(tmp_path, record):
    record("a.wav", "a.flac", "b.wav", "c.wav", ".d.wav", seconds=0.5)
    soundfile.write(tmp_path / "b.mp3", *soundfile.read(tmp_path / "b.wav"))
    (tmp_path / "c.wav").rename(tmp_path / "c.bak")
    shutil.copy(tmp_path / "a.wav", tmp_path / "._a.wav")
    (tmp_path / "e.pcm").write_bytes(bytes(100))
    listing = list_folder(tmp_path)
    assert listing.recordings == ["a.flac", "a.wav", "b.wav"]
    assert "(.d.wav, c.bak, e.pcm)" in listing.notes[0]
    assert "copy a recording of the same name (b.mp3)" in listing.notes[1]
    (tmp_path / "a.txt").write_text(TRACK)
    with pytest.raises(InputError, match=r"a\.txt could label a\.flac or a\.wav"):
        load_data(tmp_path)
