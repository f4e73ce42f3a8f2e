"""hwsim runs where users are, or says why it cannot."""

import os
import signal
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from gen.command_line import new_app, run
from hwsim import programs
from hwsim.cli import app
from software_ref import errors
from software_ref.errors import InputError
from software_ref.outputs import temporary, write_file

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]


@pytest.fixture
def last_words(monkeypatch, capsys):
    """Runs a function as a whole program, and returns its error once it has ended with status 2."""
    monkeypatch.setattr(errors, "_in_command", False)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(sys, "argv", ["program", "--"])

    def ended(function):
        program = new_app()
        program.command()(function)
        with pytest.raises(SystemExit, match="2"):
            run(program, "program")
        return capsys.readouterr().err

    return ended


def test_running_out_of_memory_is_a_message(last_words):
    said = last_words(lambda: np.ones(2**59, np.int8))
    assert said.startswith("error: out of memory (Unable to allocate 512. PiB")


def test_windows_is_sent_to_wsl(last_words, monkeypatch, tmp_path):
    with monkeypatch.context() as windows:
        windows.setattr(sys, "platform", "win32")
        assert "run it in WSL" in last_words(lambda: None)
        with pytest.raises(InputError, match="run it in WSL"):
            write_file(tmp_path / "a", "text")


def test_the_version_is_the_projects():
    ended = CliRunner().invoke(app, ["--version"])
    assert (ended.exit_code, ended.output) == (0, f"hwsim {PROJECT['version']}\n")


def test_kernels_and_plots_need_no_folder_to_cache_in(tmp_path):
    # Files in the folders' places stop root too, which permissions would not.
    for blocked in ("__pycache__", "home"):
        (tmp_path / blocked).touch()
    (tmp_path / "installed.py").write_text(
        "from software_ref.compute.compiled import kernel\n"
        "from software_ref.plots.images import image_bytes, new_figure\n"
        "@kernel()\n"
        "def double(x): return 2 * x\n"
        "print(double(21), len(double.signatures), image_bytes(new_figure(1, 1))[1:4])\n"
    )
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("XDG_", "NUMBA_", "MPL"))}
    command = [sys.executable, tmp_path / "installed.py"]
    printed = subprocess.check_output(command, env=kept | {"HOME": str(tmp_path / "home")})
    assert printed == b"42 1 b'PNG'\n"


@pytest.mark.parametrize("name", ["my files", "鳥", "a$b", "a#b", "it's", "link"])
def test_programs_work_in_a_plain_path_whatever_tmpdir_is(tmp_path, monkeypatch, name):
    target = tmp_path / name.replace("link", "a b")
    target.mkdir()
    if name == "link":
        (tmp_path / name).symlink_to(target)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / name))
    with temporary.scratch_folder() as folder:
        places = programs.run(["sh", "-c", 'pwd -P; echo "$TMPDIR"'], folder, 20).stdout.split()
    assert [Path(place).parent for place in places] == [Path("/tmp").resolve()] * 2
    monkeypatch.setattr(temporary, "_SYSTEM_FOLDERS", ())
    with pytest.raises(InputError, match="set TMPDIR"), temporary.scratch_folder():
        pass


def test_a_plain_tmpdir_is_used(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with temporary.scratch_folder() as folder:
        assert folder.parent == tmp_path.resolve()


def test_a_program_that_cannot_start_is_named(tmp_path):
    (program := tmp_path / "yosys").write_bytes(b"\x7fELF for another processor")
    program.chmod(0o755)
    with pytest.raises(InputError, match=r"cannot start .*yosys \(Exec format error\)"):
        programs.run([str(program)], tmp_path, 20)
    assert programs.Program(str(program), "", "-V", "").version() is None
