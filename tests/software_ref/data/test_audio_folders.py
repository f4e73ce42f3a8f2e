import zlib

import numpy as np
import pytest
import soundfile

from software_ref.data import TimitFilter, load_data, spectra
from software_ref.errors import InputError
from software_ref.front_end import Table

SOUND = np.random.default_rng(0).integers(-9000, 9000, 4000) / 32768
PHONES = "0 100 h#\n100 1700 aa\n1700 2212 iy\n3950 4000 h#\n"
SENTENCES = [
    (split, dialect, speaker, text)
    for split, dialect, speaker in [
        ("train", "dr1", "fvmh0"),
        ("train", "dr1", "mcpm0"),
        ("train", "dr2", "faem0"),
        ("test", "dr2", "marc0"),
    ]
    for text in ("sa1", "sx26")
]


def put(root, name, labels=PHONES, suffix=".phn", form=None):
    path = root / name
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(
        path,
        np.roll(SOUND, 0 if "/" not in name else zlib.crc32(name.split(".")[0].encode())),
        16_000,
        format=form,
    )
    if labels is not None:
        path.with_suffix(suffix).write_text(labels)


@pytest.fixture
def ldc(tmp_path):
    for parts in SENTENCES:
        name = "/".join(parts).upper()
        put(tmp_path / "ldc", f"TIMIT/{name}.WAV", suffix=".PHN", form="NIST")
        put(tmp_path / "ldc", f"TIMIT/{name}.WAV.wav", None)
        (tmp_path / "ldc" / f"TIMIT/{name}.TXT").write_text("0 4000 She had.")
    return tmp_path / "ldc"


@pytest.fixture
def nltk(tmp_path):
    for _, dialect, speaker, text in SENTENCES:
        put(tmp_path / "nltk", f"{dialect}-{speaker}/{text}.wav")
        put(tmp_path / "nltk", f"{dialect}-{speaker}/{text}.sph", form="NIST")
        (tmp_path / "nltk" / f"{dialect}-{speaker}/._{text}.wav").write_text("macOS leaves these")
    return tmp_path / "nltk"


def test_both_layouts_of_timit_count_each_sentence_once(ldc, nltk):
    stated, drawn = load_data(ldc), load_data(nltk, seed=5)
    expected = sorted(parts[1:] for parts in SENTENCES)
    assert sorted(u.sentence for u in stated.items) == [u.sentence for u in drawn.items] == expected
    assert {u.speaker for u in stated.items if u.is_test} == {"marc0"}
    assert (stated.split_seed, drawn.split_seed) == (None, 5)
    assert sum(u.is_test for u in drawn.items) == 2


@pytest.mark.parametrize(
    ("only", "count"),
    [
        (TimitFilter(dialects="DR2"), 4),
        (TimitFilter(sex="female", sentences="sx, si"), 2),
        (TimitFilter("1,2", "m", "sa1"), 2),
    ],
)
def test_filters_choose_sentences_and_move_no_speaker(nltk, only, count):
    kept = load_data(nltk, only=only).items
    assert len(kept) == count
    everyone = load_data(nltk).items
    assert all(utterance in everyone for utterance in kept)


def test_filters_work_on_esl(esl):
    men = load_data("esl", only=TimitFilter("dr1", "m"))
    assert set(men.speakers) == {name for name in esl.speakers if ".dr1.m" in name}


@pytest.mark.parametrize(
    ("centres", "starts", "labels"),
    [
        (False, [0, 131, 643, 1155, 1700, 3488], "h# aa aa aa iy h#"),
        (True, [0, 643, 1700, 3488], "h# aa iy h#"),
    ],
)
def test_frames_fill_their_segments_from_the_middle(tmp_path, centres, starts, labels):
    put(tmp_path, "a.wav")
    data = load_data(tmp_path, centres=centres)
    assert data.labels.tolist() == labels.split()
    np.testing.assert_allclose(data.values, data.front_end.with_hop(1).features(SOUND)[starts])


def test_folders_name_classes_where_there_are_no_label_files(tmp_path):
    for name in ("train", "car"):
        for number in range(4):
            put(tmp_path, f"{name}/{number}.flac", None)
    data = load_data(tmp_path)
    assert data.classes == ["car", "train"]
    assert (len(data), data.is_test.sum(), len(set(data.speakers))) == (56, 14, 8)


def test_a_speaker_under_two_classes_is_one_speaker(tmp_path):
    for name in ("yes/ann/1.wav", "yes/bob/1.wav", "no/ann/1.wav"):
        put(tmp_path, name, None)
    assert set(load_data(tmp_path).speakers) == {"ann", "bob"}


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({}, {}, "holds no audio"),
        ({"a.wav": None}, {}, "a.wav has no labels"),
        ({"x/a.wav": PHONES, "x/b.wav": None}, {}, "b.wav has no labels"),
        ({"a.wav": ""}, {}, "every label file .* is empty"),
        ({"a.wav": "0 9000 aa"}, {}, "a.phn: the labels run past the audio"),
        ({"a.wav": PHONES, "test/b.wav": PHONES}, {}, "a.wav is in neither"),
        ({"a.wav": PHONES}, {"only": TimitFilter(sex="f")}, "not named as TIMIT"),
        ({"dr1-mcpm0/sa1.wav": PHONES}, {"only": TimitFilter(sex="f")}, "no sentence has"),
        ({"a.wav": PHONES}, {"classes": ["sh"]}, "its classes are: aa, h#, iy"),
        ({"a.wav": PHONES}, {"front_end": Table(256)}, "recipe hwsim does not know"),
    ],
)
def test_bad_folders_name_their_cause(tmp_path, files, options, message):
    for name, labels in files.items():
        put(tmp_path, name, labels)
    with pytest.raises(InputError, match=message):
        load_data(tmp_path, **options)


def test_too_many_frames_are_refused(nltk, monkeypatch):
    monkeypatch.setattr(spectra, "MAX_SPECTRA_BYTES", 1000)
    with pytest.raises(InputError, match=r"over the limit.*`hop`"):
        load_data(nltk).spectra()
