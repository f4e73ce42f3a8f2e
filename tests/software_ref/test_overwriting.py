"""Nothing of the user's is overwritten."""

import errno
import os
import subprocess
from pathlib import Path

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from gen.command_line import new_app
from gen.spice.__main__ import app as spice_app
from gen.verilog.__main__ import app as verilog_app
from hwsim.cli import app
from software_ref.catalogue import load_model
from software_ref.errors import InputError
from software_ref.model_file import save_model
from software_ref.outputs import (
    RECORD,
    check_files,
    check_writable,
    overwriting,
    protect_input,
    write_file,
    write_files,
    write_new_folder,
    write_stream,
    written_by_hwsim,
)

WRITERS = {
    "file": lambda path: write_file(path, "new"),
    "files": lambda path: write_files(path.parent, {"other": "new", path.name: "new"}),
    "stream": lambda path: write_stream(path, ["n", "ew"]),
}
each_writer = pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)


def invoke(program, *arguments):
    return CliRunner().invoke(program, list(map(str, arguments)), catch_exceptions=False)


@each_writer
@pytest.mark.parametrize("name", ["a.txt", "鳥 \n\\b", os.fsdecode(b"\xff")])
def test_only_what_hwsim_wrote_and_nobody_changed_is_replaced(tmp_path, write, name):
    path = tmp_path / name
    path.write_text("own")
    with pytest.raises(InputError, match=r"did not write it.*overwriting\(\)"):
        write(path)
    assert [(own, own.read_text()) for own in tmp_path.iterdir()] == [(path, "own")]
    with overwriting():
        write_file(path, "old")
    write(path)
    assert path.read_text() == "new"
    assert written_by_hwsim(path)
    path.write_text("old")  # of the same size, and what hwsim once wrote
    assert not written_by_hwsim(path)
    with pytest.raises(InputError, match="has been changed since"):
        write(path)
    assert path.read_text() == "old"


def test_a_file_that_has_the_very_bytes_is_no_obstacle_and_stays_the_users(tmp_path):
    (tmp_path / "a").write_text("new")
    check_files(tmp_path, {"a": "new"})
    write_files(tmp_path, {"a": "new", "b": "more"})
    assert not written_by_hwsim(tmp_path / "a")
    with overwriting():
        write_file(tmp_path / "a", "new")
    assert written_by_hwsim(tmp_path / "a")


def test_a_refusal_comes_before_the_work_and_again_after_it(tmp_path):
    path = tmp_path / "a"

    def pieces():
        path.write_text(path.read_text() + " edited" if path.exists() else "saved meanwhile")
        yield "new"

    for _ in range(2):
        with pytest.raises(InputError, match="did not write it"):
            write_stream(path, pieces())
        assert path.read_text() == "saved meanwhile"
    with pytest.raises(InputError, match="did not write it"):
        check_writable(path)


@each_writer
def test_links_are_never_written_through(tmp_path, write):
    target, soft, hard, dangling = (tmp_path / name for name in "abcd")
    write_file(target, "old")
    soft.symlink_to(target)
    hard.hardlink_to(target)
    dangling.symlink_to("nowhere")
    for link in (soft, dangling):
        with pytest.raises(InputError, match="symbolic link"):
            write(link)
        with overwriting():
            write(link)
    write(hard)
    assert [path.read_text() for path in (target, soft, hard)] == ["old", "new", "new"]
    assert not (tmp_path / "nowhere").exists()


def test_an_output_is_known_under_a_new_name_or_through_a_link(tmp_path):
    write_file(tmp_path / "build" / "a.txt", "predicted")
    renamed = (tmp_path / "build" / "a.txt").rename(tmp_path / "build" / "A.TXT")
    (tmp_path / "link").symlink_to(renamed)
    assert written_by_hwsim(renamed)
    assert written_by_hwsim(tmp_path / "link")
    assert not written_by_hwsim(tmp_path / "build" / "a.txt")


def test_the_record_depends_on_the_files_alone(tmp_path):
    write_files(tmp_path / "one", {"a": "1", "b c": "2"})
    for name, text in [("b c", "0"), ("a", "1"), ("b c", "2")]:
        write_file(tmp_path / "two" / name, text)
    assert (tmp_path / "one" / RECORD).read_bytes() == (tmp_path / "two" / RECORD).read_bytes()
    subprocess.run(["sha256sum", "--check", "--strict", RECORD], cwd=tmp_path / "two", check=True)


def test_a_damaged_record_vouches_for_nothing_and_is_no_output(tmp_path):
    write_file(tmp_path / "a", "old")
    (tmp_path / RECORD).write_bytes(bytes(range(256)))
    with pytest.raises(InputError, match="no record"):
        write_file(tmp_path / "a", "new")
    write_file(tmp_path / "b", "new")
    assert written_by_hwsim(tmp_path / "b")
    with overwriting(), pytest.raises(InputError, match="hwsim's record"):
        write_file(tmp_path / RECORD, "new")


def test_the_record_is_true_when_only_some_files_went_in(tmp_path, monkeypatch):
    write_files(tmp_path, {"a": "old a", "b": "old b"})
    replace = Path.replace

    def fail_at_b(path, target):
        if path.name == "b":
            raise OSError(errno.EIO, "Input/output error")
        replace(path, target)

    monkeypatch.setattr(Path, "replace", fail_at_b)
    with pytest.raises(InputError):
        write_files(tmp_path, {"a": "new a", "b": "new b"})
    assert [(tmp_path / name).read_text() for name in "ab"] == ["new a", "old b"]
    assert all(written_by_hwsim(tmp_path / name) for name in "ab")


def test_forced_data_joins_a_folder_in_use_and_is_the_users(tmp_path):
    (tmp_path / "notes").write_text("own")
    with pytest.raises(InputError, match="is in use"):
        write_new_folder(tmp_path, [("yes/1.wav", b"sound")])
    with overwriting():
        write_new_folder(tmp_path, [("yes/1.wav", b"sound")])
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["1.wav", "notes", "yes"]


@pytest.mark.parametrize("way", ["named", "soft link", "hard link", "found"])
def test_an_input_is_not_replaced_even_by_force(tmp_path, way):
    program, path, given = new_app(), tmp_path / "a", tmp_path / "b"

    @program.command()
    def convert(source: Path, output: Path) -> None:
        if source.is_dir():
            protect_input(source / "a")
        write_file(output, "new")

    write_file(path, "old")
    if "link" in way:
        (given.symlink_to if way == "soft link" else given.hardlink_to)(path)
    with pytest.raises(InputError, match="an input"):
        invoke(program, {"named": path, "found": tmp_path}.get(way, given), path, "--force")
    assert path.read_text() == "old"
    write_file(path, "a Python caller may save what it loaded")


def test_every_command_that_writes_takes_force():
    commands = get_command(app).commands | {
        "verilog": get_command(verilog_app),
        "spice": get_command(spice_app),
    }
    without = {
        name
        for name, command in commands.items()
        if not any("--force" in option.opts for option in command.params)
    }
    assert without <= {"doctor", "prove", "synth"}


@pytest.mark.parametrize(("program", "pattern"), [(verilog_app, "*.v"), (spice_app, "*.cir")])
def test_edits_to_an_emitted_folder_survive_until_forced(tmp_path, program, pattern):
    line = ["--classifier", "dcl-iy", "-o", tmp_path]
    invoke(program, *line)
    invoke(program, *line, "--bits", 6)
    edited = min(tmp_path.glob(pattern))
    edited.write_text("edited")
    with pytest.raises(InputError, match=r"has been changed.*add --force"):
        invoke(program, *line)
    assert edited.read_text() == "edited"
    invoke(program, *line, "--force")
    assert written_by_hwsim(edited)


def test_a_model_is_not_saved_over_a_recording(tmp_path):
    (tmp_path / "a.wav").write_bytes(b"RIFF")
    with pytest.raises(InputError, match="did not write it"):
        save_model(load_model("dcl-iy"), tmp_path / "a.wav")
