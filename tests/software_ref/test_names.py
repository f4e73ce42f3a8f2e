import itertools
import os
import re
import subprocess

from hypothesis import given
from hypothesis import strategies as st

from software_ref.text.names import (
    identifier,
    shell_line,
    short_labels,
    stem_for_classes,
    stem_for_outputs,
)
from tests.awkward_names import AWKWARD_NAMES

NAMES = [*AWKWARD_NAMES, "猫の声", "e u", "h", "model_3rd", "..", ".", "鳥" * 80, "caf\udce9"]


def is_a_file_name(name):
    return name.strip(".") and "/" not in name and len(os.fsencode(name)) <= 255


def test_plain_names_stay_as_they_are():
    assert [identifier(name) for name in ("dcl-iy", "My_Model2")] == ["dcl_iy", "my_model2"]
    assert stem_for_classes(["h#", "é", "3"]) == "h#-é-3"
    assert stem_for_outputs("models/my birds.v2.JSON") == "my birds.v2"


@given(st.lists(st.text()))
def test_identifiers_are_legal_and_differ_when_more_than_case_and_dashes_do(drawn):
    names = {name.lower().replace("-", "_"): name for name in [*NAMES, *drawn]}.values()
    identifiers = {identifier(name) for name in names}
    assert len(identifiers) == len(names)
    assert all(re.fullmatch(r"[a-z][a-z0-9_]{0,90}", name) for name in identifiers)


def test_no_two_lists_of_classes_share_a_default_file():
    lists = [*itertools.permutations(NAMES, 2), ("a-b", "c"), ("a", "b-c"), ("a", "b", "c")]
    lists += [tuple("012345"), tuple("012346"), tuple(f"{k}{'鳥' * 23}" for k in range(5))]
    stems = {stem_for_classes(classes) for classes in lists}
    assert len(stems) == len(lists)
    assert all(is_a_file_name(f"{stem}.json") and stem[0] != "-" for stem in stems)


def test_no_two_model_files_share_an_output_folder():
    files = [f"{name}.json" for name in NAMES if "/" not in name]
    files += ["a.json", "a-spice.json", "a-verify.json", "a.v1", "a.v2", ".json"]
    endings = "", "-spice", "-verify", "-spice-verify", "-sweep", "-report.html"
    folders = {stem_for_outputs(file) + ending for file in files for ending in endings}
    assert len(folders) == len(files) * len(endings)
    assert all(map(is_a_file_name, folders))


def test_a_shell_reads_back_every_word(tmp_path):
    words = [*NAMES, "", "a\r\n1!'\\", "~"]
    line = shell_line("printf", r"%s\0", *words)
    assert line.isprintable()
    printed = subprocess.run(["bash", "-c", line], cwd=tmp_path, capture_output=True).stdout
    assert printed.split(b"\0")[:-1] == [os.fsencode(word) for word in words]
    assert not any(tmp_path.iterdir())


def test_short_labels_are_numbered_only_when_two_would_look_alike():
    assert short_labels(["a\tb", "abcdefghij"], 6) == [r"a\tb", "abc…ij"]
    assert short_labels(["a b", "a  b"]) == ["0: a b", "1: a  b"]
