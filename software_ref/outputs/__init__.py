"""Write outputs whole or not at all, and never over the user's work.

An output replaces only what hwsim wrote and nobody has changed, unless it is written inside
`overwriting()`. Any other file in its way raises InputError, unless it has the very same bytes.
"""

import errno
import os
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from software_ref.errors import InputError
from software_ref.outputs.protection import (
    check_replaceable,
    forced,
    how_to_force,
    overwriting,
    protect_input,
)
from software_ref.outputs.record import RECORD, digest, recording, written_by_hwsim
from software_ref.outputs.temporary import NO_ROOM, cleanup_script, temporary_folder

__all__ = [
    "RECORD",
    "check_files",
    "check_writable",
    "overwriting",
    "protect_input",
    "write_file",
    "write_files",
    "write_new_folder",
    "write_stream",
    "written_by_hwsim",
]

LOCK_SECONDS = 30.0  # hwsim holds a folder's lock only to compare and move files
_MOVE_THE_REST = 'for f in "$1"/* "$1"/.*; do [ -f "$f" ] && mv -f "$f" "$2"; done; rm -rf "$1"'


def write_file(path: Path, content: str | bytes) -> None:
    """Write one file; text is UTF-8."""
    write_files(path.parent, {path.name: content})


def write_files(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """Put `files`, by name, in `folder`, touching nothing there until all are on its disk."""
    with _staging(folder) as staged:
        _publish(staged, folder, {name: _stage(staged / name, files[name]) for name in files})


def write_stream(path: Path, pieces: Iterable[str]) -> None:
    """Write text that is too large to hold in memory. A refusal comes before the first piece."""
    with _staging(path.parent) as staged:
        with locked(path.parent):
            check_replaceable(path)
        with (staged / path.name).open("w", encoding="utf-8", newline="") as file:
            file.writelines(pieces)
        _publish(staged, path.parent, {path.name: digest(staged / path.name)})


def write_new_folder(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    """Make a folder of data, each file named by its path within. An empty one may be there.

    Data is the user's from then on, so it is not recorded as hwsim's.
    """
    in_use = any(folder.glob("*")) or folder.resolve() == Path.cwd()
    if in_use and not forced.get():
        raise InputError(f"{folder} is in use; name a new folder, or {how_to_force()}")
    if folder.is_file():
        raise InputError(f"{folder} is in use as a file; name a new folder")
    folder = folder.resolve()
    with _staging(folder if in_use else folder.parent) as staged:
        names = []
        for name, content in files:
            check_replaceable(folder / name)
            (staged / "new" / name).parent.mkdir(parents=True, exist_ok=True)
            (staged / "new" / name).write_bytes(content)
            names.append(name)
        for name in names if in_use else ["."]:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (staged / "new" / name).replace(folder / name)


def check_writable(path: Path) -> None:
    """Refuse now, rather than after long work, a file that cannot or may not be written."""
    check_files(path.parent, [path.name])


def check_files(folder: Path, files: Iterable[str] | Mapping[str, str | bytes]) -> None:
    """As `check_writable`, for several names. Give their contents too, if those are known."""
    with _staging(folder) as staged, locked(folder):
        for name in files:
            new = _stage(staged / name, files[name] if isinstance(files, Mapping) else "\n")
            check_replaceable(folder / name, new if isinstance(files, Mapping) else None)


@contextmanager
def locked(folder: Path) -> Iterator[list[int]]:
    """Keep other runs from changing `folder`'s files. Yields the descriptors that hold the lock."""
    with ExitStack() as stack:
        held = []
        with suppress(OSError):  # there is no folder yet, or its file system has no locks
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            stack.callback(os.close, descriptor)
            _lock(descriptor, folder)
            held.append(descriptor)
        yield held


def _lock(descriptor: int, folder: Path) -> None:
    import fcntl  # not at the top, so that Windows gets as far as `check_system`

    deadline = time.monotonic() + LOCK_SECONDS
    while time.monotonic() < deadline:
        with suppress(BlockingIOError):
            return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        time.sleep(0.01)
    raise InputError(
        f"another program has kept {folder} locked for {LOCK_SECONDS:g} s; "
        "let it finish, or choose another folder"
    )


@contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    """An empty folder on the disk where `folder` is or will be, which is not made until needed."""
    try:
        nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
        if nearest.is_file():
            raise FileExistsError(
                errno.EEXIST, f"{'it' if nearest == folder else nearest} is a file"
            )
        with temporary_folder(nearest, ".hwsim-") as temporary:
            (temporary / "files").mkdir()
            yield temporary / "files"
    except OSError as error:
        raise InputError(_explained(error, folder)) from error


def _stage(path: Path, content: str | bytes) -> str:
    if path.is_dir():  # it is named . or ..
        raise InputError("the output is a folder; name a file")
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return digest(path)


def _publish(staged: Path, folder: Path, digests: dict[str, str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder) as lock:
        for name, new in list(digests.items()):
            if not check_replaceable(folder / name, new):
                (staged / name).unlink()
                del digests[name]
        with recording(folder, digests, staged.parent):
            if len(digests) > 1:
                _move_together(staged, folder, digests, lock)
            else:
                for name in digests:
                    (staged / name).replace(folder / name)


def _move_together(staged: Path, folder: Path, names: Iterable[str], lock: list[int]) -> None:
    """Once the files are `ready` they all go in, even if this process is killed between moves."""
    ready = Path(f"{staged.parent}-ready")
    with cleanup_script(_MOVE_THE_REST, ready, folder.absolute(), holding=lock):
        staged.rename(ready)
        try:
            for name in names:
                (ready / name).replace(folder / name)
        except OSError:
            ready.rename(staged)
            raise


def _explained(error: OSError, folder: Path) -> str:
    if error.errno == errno.ENAMETOOLONG:
        return f"a name in {folder} is too long for its disk; choose a shorter one"
    if error.errno not in NO_ROOM:
        return f"cannot write to the folder {folder} ({error.strerror}); choose another"
    return (
        f"there is no room to write in {folder} ({error.strerror}), and its files are as they "
        "were; free some space, or choose another disk"
    )
