"""Write outputs whole or not at all, whatever stops this process and whoever else is writing."""

import errno
import os
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from software_ref.errors import InputError
from software_ref.outputs.temporary import NO_ROOM, afterwards, temporary_folder

LOCK_SECONDS = 30.0  # hwsim holds a folder's lock for milliseconds
_MOVE_THE_REST = 'for f in "$1"/* "$1"/.*; do [ -f "$f" ] && mv -f "$f" "$2"; done; rm -rf "$1"'


def write_file(path: Path, content: str | bytes) -> None:
    write_files(path.parent, {path.name: content})


def write_files(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """Put `files` in `folder`, touching nothing there until all are safely on its disk."""
    with _staging(folder, list(files)) as staged:
        for name, content in files.items():
            (staged / name).write_bytes(content.encode() if isinstance(content, str) else content)
        _publish(staged, folder, list(files))


def write_stream(path: Path, pieces: Iterable[str]) -> None:
    """Write text that is too large to hold in memory."""
    with _staging(path.parent, [path.name]) as staged:
        with (staged / path.name).open("w", encoding="utf-8", newline="") as file:
            file.writelines(pieces)
        _publish(staged, path.parent, [path.name])


def write_new_folder(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    """Make a folder of files, each named by its path within. An empty one may be there."""
    if folder.is_file() or any(folder.glob("*")) or folder.resolve() == Path.cwd():
        raise InputError(f"{folder} is in use; name a new folder")
    folder = folder.resolve()
    with _staging(folder.parent, []) as staged:
        for name, content in files:
            path = staged / folder.name / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        _publish(staged, folder.parent, [folder.name])


def check_writable(path: Path) -> None:
    """Fail now rather than after a long computation, and leave nothing behind."""
    with _staging(path.parent, [path.name]) as staged:
        (staged / path.name).write_bytes(b"\n")


@contextmanager
def locked(folder: Path) -> Iterator[list[int]]:
    """Keep other runs from changing `folder`'s files. Yields the descriptors that hold the lock."""
    with ExitStack() as stack:
        held = []
        if sys.platform != "win32":
            with suppress(OSError):  # there is no folder yet, or its file system has no locks
                descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
                stack.callback(os.close, descriptor)
                _lock(descriptor, folder)
                held.append(descriptor)
        yield held


def _lock(descriptor: int, folder: Path) -> None:
    import fcntl

    deadline = time.monotonic() + LOCK_SECONDS
    while time.monotonic() < deadline:
        with suppress(BlockingIOError):
            return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        time.sleep(0.01)
    raise InputError(
        f"another program has kept {folder} locked for {LOCK_SECONDS:g} s; "
        "let it finish, or choose another folder with -o"
    )


@contextmanager
def _staging(folder: Path, names: list[str]) -> Iterator[Path]:
    """An empty folder on the disk where `folder` is or will be, which is not made until needed."""
    try:
        for name in names:
            if (path := folder / name).exists() and not path.is_file():
                what = "a folder" if path.is_dir() else "a device or a pipe"
                raise InputError(f"{path} is {what}; name a file with -o")
        nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
        if nearest.is_file():
            raise FileExistsError(
                errno.EEXIST, f"{'it' if nearest == folder else nearest} is a file"
            )
        with temporary_folder(nearest, ".hwsim-") as staged:
            yield staged
    except OSError as error:
        raise InputError(_explained(error, folder)) from error


def _publish(staged: Path, folder: Path, names: list[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if len(names) == 1:
        (staged / names[0]).replace(folder / names[0])
        return
    # Once the files are `ready` they all go in, even if this process is killed between two moves.
    ready = staged.with_name(f"{staged.name}-ready")
    with locked(folder) as lock, afterwards(_MOVE_THE_REST, ready, folder.absolute(), holding=lock):
        staged.rename(ready)
        try:
            for name in names:
                (ready / name).replace(folder / name)
        except OSError:
            ready.rename(staged)
            raise


def _explained(error: OSError, folder: Path) -> str:
    if error.errno == errno.ENAMETOOLONG:
        return f"a name in {folder} is too long for its disk; choose a shorter one with -o"
    if error.errno not in NO_ROOM:
        return f"cannot write to the folder {folder} ({error.strerror}); choose another with -o"
    return (
        f"there is no room to write in {folder} ({error.strerror}), and its files are as they "
        "were; free some space, or choose another disk with -o"
    )
