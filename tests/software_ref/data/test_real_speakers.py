"""On real speech under many naming schemes, no speaker is on both sides of a drawn split."""

import itertools
import os
import re
from collections import defaultdict
from pathlib import Path

import pytest
import soundfile

from software_ref.data import load_data
from software_ref.errors import InputError

WORDS, TAKES = ("yes", "no", "up"), 3
NAMES = ["ann", "bob", "cai", "dov", "eve", "fay", "gus", "hal", "ida", "jon"]
SCHEMES = [
    "{word}/spk{s}_take{t}.wav",
    "{word}/take{t}_spk{s}.wav",
    "{word}/{name}/day{t}/0.wav",
    "{word}/day{t}/{name}/0.wav",
    "{word}/session{t}/{name}.wav",
    "{word}/S0{s}T{t}.wav",
    "{word}/T{t}S0{s}.wav",
    "{word}/03-01-0{w}-01-01-0{t}-0{s}.wav",
    "{word}/20240{t}17_1{w}3{t}{s}5_{name}.wav",
    "{word}/2024-03-1{t} 10.{w}{t}.{s}0 {s}.wav",
    "{word}/{t}_{s}.wav",
    "{word}/{s}_{t}.wav",
    "{word}/0{s}0{t}.wav",
    "{word}/{id}x{t}.wav",
    "{word}/{name}{t}.wav",
    "{word}/{t}{name}.wav",
    "{word}/{t}_{long}.wav",
    "{word}/{long}_{t}.wav",
    "{word}/{word}{t}_{name}.wav",
    "{word}_{t}_{s}.wav",
    "{w}_{name}_{t}.wav",
]


@pytest.fixture(scope="module")
def clips(speakers=6):
    """(fields of a name, sound) for speakers who said every word several times."""
    root = Path(os.environ.get("HWSIM_DATA", ""), "commands")
    if not root.is_dir():
        pytest.skip("needs Speech Commands in HWSIM_DATA")
    takes = defaultdict(lambda: defaultdict(list))
    for word in WORDS:
        for path in sorted((root / word).iterdir()):
            takes[path.name.split("_")[0]][word].append(path)
    rich = [each for each in takes if all(len(takes[each][word]) >= TAKES for word in WORDS)]
    clips = []
    for (s, who), (w, word), t in itertools.product(
        enumerate(rich[:speakers]), enumerate(WORDS, 1), range(TAKES)
    ):
        fields = {"word": word, "w": w, "s": s, "t": t + 1, "id": who, "name": NAMES[s]}
        fields |= {"order": ["first", "second", "third", "fourth"][t]}
        fields |= {"long": NAMES[s] + "_van" * (s % 3)}
        clips.append((fields, soundfile.read(takes[who][word][t])))
    assert len(clips) == speakers * len(WORDS) * TAKES
    return clips


def lay_out(folder, clips, scheme):
    """Writes the clips, and returns each path's speaker."""
    speakers = {}
    for number, (fields, sound) in enumerate(clips):
        path = folder / scheme.format(number=number, **fields)
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, *sound)
        speakers[path] = fields["s"]
    assert len(speakers) == len(clips)
    return speakers


def assert_clean(data, speakers):
    train, test = (
        {speakers[u.recording.path] for u in data.recordings(s)} for s in ("train", "test")
    )
    assert test
    assert not train & test


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_naming_scheme_gives_a_clean_split(tmp_path, clips, scheme):
    speakers = lay_out(tmp_path, clips, scheme)
    assert_clean(load_data(tmp_path), speakers)


@pytest.mark.parametrize(
    ("scheme", "part"),
    [("{t}/{s}/0", "folder3"), ("{order}-{id}", "name2"), ("{order}_{s}", "name2")],
)
def test_a_part_that_looks_like_a_speaker_and_does_not_sound_like_one_gets_a_question(
    tmp_path, clips, scheme, part
):
    speakers = lay_out(tmp_path, clips, f"{{word}}/{scheme}.wav")
    with pytest.raises(InputError, match=f"`split_by`:\n  {part} "):
        load_data(tmp_path)
    assert_clean(load_data(tmp_path, split_by=part), speakers)


@pytest.mark.parametrize("column", ["speaker_name", "Actor", "participant", "who", "p"])
def test_a_column_of_any_name_gives_a_clean_split(tmp_path, clips, column):
    speakers = lay_out(tmp_path, clips, "audio/{number}.wav")
    rows = [
        f"{n}.wav,{f['word']},{f['t']},{f['s']},{'mf'[f['s'] % 2]}\n"
        for n, (f, _) in enumerate(clips)
    ]
    (tmp_path / "clips.csv").write_text(f"file,label,attempt,{column},sex\n" + "".join(rows))
    assert_clean(load_data(tmp_path), speakers)


def test_two_parts_that_both_shape_the_sound_get_a_question(tmp_path, clips):
    def muffled(sound, rate):
        return (sound[2:] + 2 * sound[1:-1] + sound[:-2]) / 40, rate

    clips = [(f, muffled(*sound) if f["t"] > 2 else sound) for f, sound in clips]
    clips = [(f | {"mic": 1 + (f["t"] > 2), "t": f["t"] % 2}, sound) for f, sound in clips]
    speakers = lay_out(tmp_path, clips, "{word}/{mic}_{s}_{t}.wav")
    with pytest.raises(InputError, match="`split_by`") as asked:
        load_data(tmp_path)
    assert set(re.findall(r"name\d", str(asked.value))) == {"name1", "name2"}
    assert_clean(load_data(tmp_path, split_by="name2"), speakers)


@pytest.mark.parametrize(("name", "by"), [("esc10", "fold"), ("timit-sample", "stated")])
def test_stock_layouts_need_no_option(name, by):
    if not (folder := Path(os.environ.get("HWSIM_DATA", ""), name)).is_dir():
        pytest.skip(f"needs {name} in HWSIM_DATA")
    data = load_data(folder)
    train, test = ({u.speaker for u in data.recordings(side)} for side in ("train", "test"))
    assert (data.split_by, bool(test), train & test) == (by, True, set())
