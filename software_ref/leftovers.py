"""Tidy up even when this process is killed outright, and so gets no chance to."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

SCRATCH_PREFIX = "hwsim-"


@contextmanager
def afterwards(script: str, *paths: Path, holding: Sequence[int] = ()) -> Iterator[int | None]:
    """Run a shell script, with `paths` as $1, $2…, when the block ends or this process dies.

    The shell waits on a pipe, which the system closes however this process ends. It leads a process
    group of its own, out of the way of Ctrl-C, and the group's id is yielded. `holding` names file
    descriptors to keep open, with their locks, until the script is done.
    """
    if sys.platform == "win32":
        yield None
        return
    with subprocess.Popen(
        ["/bin/sh", "-c", f"trap '' HUP INT TERM; read _; {script}", "hwsim", *paths],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={"PATH": os.pathsep.join([os.defpath, *os.get_exec_path()])},
        pass_fds=holding,
        process_group=0,
    ) as shell:
        try:
            yield shell.pid
        finally:
            shell.communicate(b"\n")


@contextmanager
def scratch_folder(parent: Path | None = None, prefix: str = SCRATCH_PREFIX) -> Iterator[Path]:
    """A temporary folder that does not outlive this process."""
    with tempfile.TemporaryDirectory(prefix=prefix, dir=parent, ignore_cleanup_errors=True) as name:
        folder = Path(name).absolute()
        # A program that is being killed at the same moment may yet add a file.
        with afterwards('rm -rf "$1" || { sleep 1; rm -rf "$1"; }', folder):
            yield folder
