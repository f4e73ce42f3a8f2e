"""Hold a file's headers against its size. Decoders stop at whichever ends first, without a word."""

import os
import re
import struct
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO, NamedTuple

from software_ref.errors import InputError


class FileBytes:
    """A file of any size, sliced like `bytes` and read only where it is looked at."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._size = file, file.seek(0, os.SEEK_END)

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, span: slice) -> bytes:
        start, stop, _ = span.indices(self._size)
        self._file.seek(start)
        return self._file.read(max(stop - start, 0))

    def find_all(self, pattern: bytes, start: int = 0) -> Iterator[int]:
        """The offsets from `start` on that match a regular expression of up to 8 bytes."""
        for at in range(start, self._size, _PIECE):
            matches = re.finditer(pattern, self[at : at + _PIECE + 8])
            yield from (at + match.start() for match in matches if match.start() < _PIECE)


class _Chunking(NamedTuple):
    first: int  # the offset of the first chunk
    header: str  # a chunk's name and size, as `struct` spells them
    sound: bytes  # the name of the chunk that holds it
    alignment: int
    counted: int = 0  # bytes of its header that a chunk's size includes


_WAVE = _Chunking(12, "<4sI", b"data", 2)
_CHUNKINGS = {
    **dict.fromkeys((b"RIFF", b"RF64", b"BW64"), _WAVE),
    b"RIFX": _Chunking(12, ">4sI", b"data", 2),
    b"FORM": _Chunking(12, ">4sI", b"SSND", 2),
    b"riff": _Chunking(40, "<4s12xQ", b"data", 8, counted=24),
    b"caff": _Chunking(8, ">4sQ", b"data", 1),
}
# A program that writes to a pipe cannot go back to fill in the size, and leaves one of these.
_PLACEHOLDERS = (
    range(0x7F000000, 0x7F000100),
    range(2**31 - 2**13, 2**31 + 1),
    range(2**32 - 2**13, 2**32),
    range(2**63 - 2**16, 2**64),
)
_TAG = re.compile(rb"\0?(?:LIST|ID3|id3|TAG|APETAGEX)")
_PIECE = 2**20
_LONGEST_OGG_PAGE = 65_307
_STRAY_BYTES = 256  # so few after the sound are no loss


def size_is_missing(path: Path, content: FileBytes) -> bool:
    """Whether the sound runs on to the file's end, past a size that was never filled in.

    Refuses a file that holds less than a size that was filled in, or more.
    """
    magic = content[:4]
    if magic == b"NIST":
        _check_sphere(path, content)
    elif magic == b".snd" and len(content) >= 12:
        start, size = struct.unpack(">II", content[4:12])
        return _check_size(path, content, start, size, followed=False)
    elif chunking := _CHUNKINGS.get(magic):
        for name, start, size in _chunks(content, chunking, chunking.first):
            if name == chunking.sound:
                if content[12:16] == b"ds64" and size == 2**32 - 1:
                    size = int.from_bytes(content[28:36], "little")
                followed = _is_followed(content, chunking, start + size)
                return _check_size(path, content, start, size, followed)
    return False


def starts_as_mpeg(path: Path, content: FileBytes) -> bool:
    """Whether it seems to be an MP3, of which libsndfile guesses the length and prints warnings."""
    padded = path.suffix.lower() == ".mp3" and not content[:3].isalpha()
    return padded or re.match(rb"ID3|\xff[\xe0-\xff]", content[:3]) is not None


def ogg_links(path: Path, content: FileBytes) -> list[range]:
    """The bytes of each stream in a chained Ogg file; nothing for other files.

    Refuses an Ogg file whose last page is cut short.
    """
    if content[:5] != b"OggS\0":
        return []
    page = max(content.find_all(b"OggS\0", max(len(content) - _LONGEST_OGG_PAGE, 0)), default=0)
    table = page + 27
    body = table + sum(content[table - 1 : table])
    if (end := body + sum(content[table:body])) > len(content):
        raise _truncated(path, end - page, len(content) - page, "its last page")
    starts = list(content.find_all(b"OggS\0\x02"))
    return [range(*ends) for ends in pairwise([*starts, len(content)])] if starts[1:] else []


def _chunks(content: FileBytes, chunking: _Chunking, at: int) -> Iterator[tuple[bytes, int, int]]:
    """Each chunk's name, and the offset and size of what it holds."""
    while (start := at + struct.calcsize(chunking.header)) <= len(content):
        name, size = struct.unpack(chunking.header, content[at:start])
        if not re.fullmatch(rb"[ -~]{4}", name):
            return
        size = max(size - chunking.counted, 0)
        yield name, start, size
        at = start + size + -size % chunking.alignment


def _is_followed(content: FileBytes, chunking: _Chunking, end: int) -> bool:
    """Whether tags or other chunks come after `end`, and not samples or a second file."""
    for at in (end + -end % chunking.alignment, end):  # some writers leave the padding out
        chunks = list(_chunks(content, chunking, at))
        if any(name in _CHUNKINGS for name, _, _ in chunks):
            return False
        if chunks and sum(chunks[0][1:]) <= len(content):
            return True
    return _TAG.match(content[end : end + 9]) is not None


def _check_size(path: Path, content: FileBytes, start: int, size: int, followed: bool) -> bool:
    present = max(len(content) - start, 0)
    placeholder = any(size in each for each in _PLACEHOLDERS)
    if size > present + 1 and not placeholder:  # one byte short is only a missing pad byte
        raise _truncated(path, size, present, "its header")
    if followed or size >= present:
        return False
    if placeholder or size == 0:
        return True
    if any(content.find_all(rb"[^\0]", start + size + _STRAY_BYTES)):
        raise InputError(
            f"{path} holds more than its header says: {present:,} bytes where it gives {size:,} "
            "of sound, as when a recorder stops before it closes the file; repair it, for WAV "
            "with `ffmpeg -ignore_length 1 -i OLD.wav NEW.wav`"
        )
    return False


def _check_sphere(path: Path, content: FileBytes) -> None:
    header = content[:1024]
    fields = re.findall(rb"(?:sample_count|sample_n_bytes|channel_count) -\w+ (\d{1,18})", header)
    if len(fields) == 3 and b"embedded" not in header:  # which would be compressed
        size = int(fields[0]) * int(fields[1]) * int(fields[2])
        if size > len(content) - len(header):
            raise _truncated(path, size, len(content) - len(header), "its header")


def _truncated(path: Path, stated: int, present: int, where: str) -> InputError:
    return InputError(
        f"{path} is truncated: {where} promises {stated:,} bytes, and {present:,} are there; "
        "copy or export it again"
    )
