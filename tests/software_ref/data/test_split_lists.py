import pytest

from software_ref.data import load_data
from software_ref.errors import InputError

WORDS, SPEAKERS = ("no", "yes"), ("ann", "bob", "cy", "di")


@pytest.fixture
def words(tmp_path, record):
    record(*(f"{word}/{speaker}_1.flac" for word in WORDS for speaker in SPEAKERS))
    return tmp_path


def listing(form="{}/{}_1.flac", speaker="bob", words=WORDS):
    return "".join(form.format(word, speaker) + "\n" for word in words)


def held_out(source):
    data = load_data(source)
    assert data.split_seed is None
    paths = (item.recording.path for item in data.recordings("test"))
    return [f"{path.parent.name}/{path.stem}" for path in paths]


@pytest.mark.parametrize(
    "text",
    [
        listing("./{}/{}_1.flac"),
        listing("{}\\{}_1.flac"),
        listing().upper(),
        listing("/home/me/my words/{}/{}_1.flac"),
        listing("C:\\data\\{}\\{}_1.wav"),
        listing("{}/{}_1.wav"),
        listing("{}/{}_1"),
        listing("{}/{}_1.wav 3"),
        listing("{0}/{1}_1.wav\t{0}"),
        "\ufeffpath\r\n\r\n" + listing('"{}/{}_1.wav"\r'),
        listing(words=(*WORDS, "deleted")),
    ],
)
def test_a_test_list_holds_out_its_clips_however_it_spells_them(words, text):
    (words / "testing_list.txt").write_bytes(text.encode())
    assert held_out(words) == ["no/bob_1", "yes/bob_1"]


@pytest.mark.parametrize(
    "files",
    [
        {"Testing_List.TXT": listing()},
        {"test.txt": listing()},
        {"splits/test_files.lst": listing()},
        {"my-test-v2.txt": listing()},
        {"test.csv": "filename\n" + listing()},
        {"test.csv": "file,label\n" + listing("{0}/{1}_1.flac,{0}")},
        {"test_data.csv": "n,name,path\n" + listing("1,{1}_1.wav,{0}/{1}_1.wav")},
        {"docs/splits/eval.txt": listing()},
        {"validation_list.txt": listing()},
        {"validation_list.txt": listing(speaker="cy"), "testing_list.txt": listing()},
        {"train.txt": "".join(listing(speaker=name) for name in ("ann", "cy", "di"))},
        {"testing_list.txt": listing(), "test.txt": "Is this on?", "LICENSE": "", "README.md": ""},
    ],
)
def test_lists_by_other_names(words, files):
    for name, text in files.items():
        (words / name).parent.mkdir(parents=True, exist_ok=True)
        (words / name).write_text(text)
    assert held_out(words) == ["no/bob_1", "yes/bob_1"]


def test_a_list_splits_a_table_of_clips_and_survives_a_renamed_top_folder(tmp_path, record):
    names = [f"audio/{word}/{speaker}_1.wav" for word in WORDS for speaker in SPEAKERS]
    record(*names)
    rows = "".join(f"{name},{name.split('/')[1]}\n" for name in names)
    (tmp_path / "clips.csv").write_text("file,label\n" + rows)
    (tmp_path / "testing_list.txt").write_text(listing("wav/{}/{}_1.wav"))
    assert held_out(tmp_path) == held_out(tmp_path / "clips.csv") == ["no/bob_1", "yes/bob_1"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"testing_list.txt": listing(speaker="eve")}, "none of its lines, such as 'no/eve_1"),
        ({"testing_list.txt": ""}, "none of its lines"),
        ({"test.txt": listing(words=["up"])}, "none of its lines"),
        ({"testing_list.txt": "bob_1.wav"}, "line 1 could mean no/bob_1.flac or yes/bob_1.flac"),
        ({"testing_list.txt": listing(words=["no", "ja"])}, "line 2 .* may be yes/bob_1.flac"),
        ({"test.txt": listing(), "train.txt": listing()}, "no/bob_1.flac is also in a test list"),
        ({"test.csv": "file,label\n" + listing("{}/{}_1.flac,x")}, "list the others in train.csv"),
    ],
)
def test_a_list_in_doubt_stops_with_the_cause(words, files, message):
    for name, text in files.items():
        (words / name).write_text(text)
    with pytest.raises(InputError, match=message):
        load_data(words)


def test_dcase_scenes_with_and_without_a_header(tmp_path, record):
    rows = [f"audio/{n}.wav\t{('bus', 'park')[n % 2]}\n" for n in range(8)]
    record(*(row.split("\t")[0] for row in rows))
    setup = tmp_path / "evaluation_setup"
    setup.mkdir()
    for suffix, header in ((".txt", ""), (".csv", "filename\tscene_label\n")):
        tables = {tmp_path / "meta": rows, setup / "fold1_train": rows[2:]}
        for path, own in (tables | {setup / "fold1_evaluate": rows[:2]}).items():
            path.with_suffix(".txt").unlink(missing_ok=True)
            path.with_suffix(suffix).write_text(header + "".join(own))
        assert load_data(tmp_path).classes == ["bus", "park"]
        assert held_out(tmp_path) == ["audio/0", "audio/1"]


def test_a_list_of_unlabelled_recordings_leaves_the_split_to_be_drawn(words):
    rows = (listing("{0}/{1}_1.flac,{0}", name) for name in ("ann", "cy", "di"))
    (words / "clips.csv").write_text("file,label\n" + "".join(rows))
    (words / "test.csv").write_text("file\n" + listing())
    for data in map(load_data, (words, words / "clips.csv")):
        assert (len(data.items), data.split_seed) == (6, 0)
        assert "Not using test.csv: it holds out nothing labelled." in data.notes
