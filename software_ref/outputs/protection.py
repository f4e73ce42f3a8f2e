"""Which files an output may replace."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from software_ref.errors import InputError
from software_ref.outputs.record import RECORD, digest, is_recorded, written_by_hwsim

forced = ContextVar("forced", default=False)
_inputs: set[tuple[int, int]] | None = None  # the running command's, by device and inode


@contextmanager
def overwriting(allowed: bool = True) -> Iterator[None]:
    """Let outputs replace files that hwsim did not write, or that were edited, as --force does.

    It holds for the calling thread, until the block ends.

    Example:
        with overwriting():
            save_model(model, "words.json")
    """
    token = forced.set(allowed)
    try:
        yield
    finally:
        forced.reset(token)


@contextmanager
def one_command(force: bool) -> Iterator[None]:
    """The span of a command, in which no file given to `protect_input` can be replaced."""
    global _inputs
    _inputs = set()
    try:
        with overwriting(force):
            yield
    finally:
        _inputs = None


def protect_input(path: str | Path) -> None:
    """Keep the running command, if there is one, from replacing a file that it reads."""
    if _inputs is not None:
        with suppress(OSError, ValueError):
            _inputs.add(_identity(path))


def check_replaceable(path: Path, new_digest: str | None = None) -> bool:
    """Whether to write `path`. Raises InputError if that would lose something of the user's.

    A file of the user's that already has the new bytes is left alone, and stays theirs.
    """
    if path.name.lower() == RECORD:
        raise InputError(f"{path} is hwsim's record of its outputs; choose another name")
    if not os.path.lexists(path):
        return True
    if path.exists() and not path.is_file():
        what = "a folder" if path.is_dir() else "a device or a pipe"
        raise InputError(f"{path} is {what}; name a file")
    is_input = bool(_inputs and path.exists() and _identity(path) in _inputs)
    if not is_input and (forced.get() or (not path.is_symlink() and written_by_hwsim(path))):
        return True
    if new_digest and os.access(path, os.R_OK) and digest(path) == new_digest:
        return False
    if is_input:
        raise InputError(f"the output would replace {path}, an input; choose another name")
    if path.is_symlink():
        fault = "is a symbolic link, which hwsim did not make"
    elif is_recorded(path):
        fault = "has been changed since hwsim wrote it"
    else:
        fault = "exists and hwsim did not write it, or has no record that it did"
    raise InputError(f"{path} {fault}; move it, choose another output, or {how_to_force()}")


def how_to_force() -> str:
    """The last way out that a refusal offers, in the caller's terms."""
    if _inputs is None:
        return "write inside `with software_ref.outputs.overwriting():`"
    return "add --force"


def _identity(path: str | Path) -> tuple[int, int]:
    """The same through any link, and in any case that the file system accepts."""
    status = Path(path).stat()
    return status.st_dev, status.st_ino
