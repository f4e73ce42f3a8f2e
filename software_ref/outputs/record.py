"""Each output folder's hidden record of the files that hwsim wrote there.

It is in the format of `sha256sum`. A file is known by its digest alone, so neither a new name nor a
file system that ignores case hides it. The names serve to drop a digest when its file is replaced.
"""

import hashlib
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

RECORD = ".hwsim.sha256"


def written_by_hwsim(path: str | Path) -> bool:
    """Whether hwsim wrote this file, or the one that it links to, and nobody has changed it."""
    path = Path(os.path.realpath(path))
    record = path.parent / RECORD
    try:
        status = record.stat()
        known = _digests(record, status.st_ino, status.st_ctime_ns, status.st_size)
        return path.is_file() and digest(path) in known
    except OSError:
        return False


def digest(path: Path) -> str:
    """A file's SHA-256, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_recorded(path: Path) -> bool:
    """Whether hwsim once wrote a file of this name, whatever it holds now."""
    return any(name == _escaped(path.name) for name, _ in _entries(path.parent / RECORD))


@contextmanager
def recording(folder: Path, digests: Mapping[str, str], staged: Path) -> Iterator[None]:
    """Record the files that the block moves into `folder`, whose lock the caller holds.

    Old and new digests both stand while the block runs, so the record is true wherever it stops.
    `staged` is a temporary folder on the same disk.
    """
    new = {(_escaped(name), value) for name, value in digests.items()}
    old, replaced = _entries(folder / RECORD), {name for name, _ in new}
    kept = {entry for entry in old if entry[0] not in replaced}
    if not new <= old:
        _store(old | new, folder, staged)
    yield
    if kept | new != old | new:
        with suppress(OSError):  # the files are in, and the longer record is true as well
            _store(kept | new, folder, staged)


@lru_cache(maxsize=16)
def _digests(record: Path, *version: int) -> frozenset[str]:
    return frozenset(value for _, value in _entries(record))


def _entries(record: Path) -> set[tuple[bytes, str]]:
    """Names and digests. A damaged or unreadable record vouches for nothing."""
    try:
        lines = record.read_bytes().splitlines() if record.is_file() else []
    except PermissionError:
        return set()
    return {(line[66:], line[:64].decode("latin-1")) for line in lines if line[64:66] == b"  "}


def _store(entries: set[tuple[bytes, str]], folder: Path, staged: Path) -> None:
    lines = (b"%s  %s\n" % (value.encode("latin-1"), name) for name, value in sorted(entries))
    (staged / RECORD).write_bytes(b"".join(lines))
    with suppress(PermissionError):  # in a shared folder such as /tmp, it may be another user's
        (staged / RECORD).rename(folder / RECORD)
    _digests.cache_clear()  # two records within one tick of the disk's clock can look alike


def _escaped(name: str) -> bytes:
    return os.fsencode(name).replace(b"\n", b"\\n").replace(b"\r", b"\\r")
