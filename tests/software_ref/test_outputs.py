import errno
import os
import shutil
import signal
import subprocess
import sys
import textwrap
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from software_ref import outputs
from software_ref.errors import InputError
from software_ref.outputs import RECORD, check_writable, write_files, written_by_hwsim
from software_ref.outputs.temporary import scratch_folder


def test_a_full_disk_leaves_the_earlier_files(tmp_path, monkeypatch):
    write_files(tmp_path, {"a": "old", "b": "old"})
    write_bytes = Path.write_bytes

    def fill_up(path, content):
        if path.name == "b":
            raise OSError(errno.ENOSPC, "No space left on device")
        write_bytes(path, content)

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    with pytest.raises(InputError, match="No space left"):
        write_files(tmp_path, {"a": "new", "b": "new"})
    assert contents(tmp_path) == {"a": "old", "b": "old"}


def test_a_folder_in_the_way_stops_every_file(tmp_path):
    (tmp_path / "b").mkdir()
    with pytest.raises(InputError, match="b is a folder"):
        write_files(tmp_path, {"a": "new", "b": "new"})
    assert not (tmp_path / "a").exists()


def test_a_pipe_or_device_is_never_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="a device or a pipe"):
        write_files(tmp_path, {"pipe": "model"})
    assert (tmp_path / "pipe").is_fifo()


def listed(folder):
    return [path for path in folder.iterdir() if path.name != RECORD]


def contents(folder):
    return {path.name: path.is_file() and path.read_text() for path in listed(folder)}


def python(script, folder):
    preamble = "import os, signal, sys\nfrom pathlib import Path\n"
    preamble += "from software_ref.outputs import *\nfolder = Path(sys.argv[1])\n"
    command = [sys.executable, "-c", preamble + textwrap.dedent(script), folder]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True)


def settles_on(folder, wanted):
    """After a kill, the tidying is done by a process that nobody waits for."""
    deadline = time.monotonic() + 20
    while {path.name for path in listed(folder)} != set(wanted) and time.monotonic() < deadline:
        time.sleep(0.01)
    return contents(folder) == wanted


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_signal_while_writing_leaves_the_earlier_file_and_nothing_else(tmp_path, name):
    write_files(tmp_path, {"a": "old"})
    script = f"""
        signal.signal(signal.SIGINT, signal.default_int_handler)
        def pieces():
            yield "new" * 10_000
            os.kill(os.getpid(), signal.{name})
            yield "more"
        write_stream(folder / "a", pieces())
    """
    with python(script, tmp_path) as run:
        assert run.wait() == -signal.Signals[name]
    assert settles_on(tmp_path, {"a": "old"})


@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_signal_between_two_moves_still_gives_every_new_file(tmp_path, name):
    folder, names = tmp_path / "-it's $(a) *", ["a", "-b c", ".d"]
    write_files(folder, dict.fromkeys(names, "old"))
    script = f"""
        signal.signal(signal.SIGINT, signal.default_int_handler)
        replace = Path.replace
        Path.replace = lambda *paths: (replace(*paths), os.kill(os.getpid(), signal.{name}))
        write_files(folder, dict.fromkeys({names}, "new"))
    """
    with python(script, folder) as run:
        assert run.wait() == -signal.Signals[name]
    assert settles_on(folder, dict.fromkeys(names, "new"))
    assert all(written_by_hwsim(folder / name) for name in names)


def test_two_runs_cannot_interleave_their_files(tmp_path, monkeypatch):
    replace, rival = Path.replace, []

    def let_a_rival_try(path, target):
        replace(path, target)
        if not rival:
            files = {"a": "second", "b": "second"}
            rival.append(threading.Thread(target=write_files, args=(tmp_path, files)))
            rival[0].start()
            rival[0].join(0.5)

    monkeypatch.setattr(Path, "replace", let_a_rival_try)
    write_files(tmp_path, {"a": "first", "b": "first"})
    rival[0].join()
    assert contents(tmp_path) == {"a": "second", "b": "second"}


def test_a_lock_that_is_never_freed_is_an_error_not_a_hang(tmp_path, monkeypatch):
    monkeypatch.setattr(outputs, "LOCK_SECONDS", 0.05)
    with outputs.locked(tmp_path), pytest.raises(InputError, match="another program has kept"):
        write_files(tmp_path, {"a": "new", "b": "new"})
    assert contents(tmp_path) == {}


@pytest.mark.parametrize(
    ("write", "advice"),
    [
        ("write_files(folder / 'new' / 'deep', files)", "another disk"),
        ("with scratch_folder() as scratch: write_files(scratch, files)", "set TMPDIR"),
        ("with scratch_folder() as scratch: (scratch / 'b').write_text(files['b'])", "set TMPDIR"),
    ],
)
def test_no_room_names_the_way_out_and_leaves_no_folder(tmp_path, monkeypatch, write, advice):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    script = f"""
        import resource
        from software_ref.outputs.temporary import scratch_folder
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
        files = dict(a="fits", b="too long" * 1000)
        {write}
    """
    last_line = python(script, tmp_path).communicate()[1].splitlines()[-1]
    assert "InputError: there is no room" in last_line
    assert advice in last_line
    assert contents(tmp_path) == {}


def test_a_result_from_a_full_scratch_disk_is_not_trusted(monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(total=4096, free=0))
    with pytest.raises(InputError, match="no room for temporary files"), scratch_folder():
        pass


def test_checking_a_place_makes_no_folder_and_finds_what_is_in_the_way(tmp_path):
    check_writable(tmp_path / "new" / "deep" / "a")
    assert contents(tmp_path) == {}
    with pytest.raises(InputError, match="too long"):
        check_writable(tmp_path / "new" / ("a" * 300))
    (tmp_path / "new").write_text("a file")
    with pytest.raises(InputError, match="new is a file"):
        check_writable(tmp_path / "new" / "deep" / "a")
