"""What a model's training heard, as fingerprints that hold neither sound nor names."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from software_ref.errors import InputError
from software_ref.record import Record

Fingerprints = NDArray[np.uint64]


class Heard(Record, frozen=True):
    """Each `bytes` field is a sorted set of 64-bit fingerprints, little-endian."""

    content: bytes  # of the recordings or rows that were trained on
    held_out: bytes  # of those that were kept for testing
    sources: bytes  # of the names of the training speakers, keyed with `salt`
    salt: bytes
    split_by: str | None  # the part or column that the user named, if any

    def __post_init__(self) -> None:
        if any(len(each) % 8 for each in (self.content, self.held_out, self.sources)):
            raise InputError("a fingerprint has 8 bytes")

    def __repr__(self) -> str:
        return f"<{len(self.content) // 8} recordings or rows of {len(self.sources) // 8} sources>"


def packed(fingerprints: ArrayLike) -> bytes:
    """A set of fingerprints as a field of `Heard`, whatever their order."""
    return np.unique(np.asarray(fingerprints, np.uint64)).astype("<u8").tobytes()


def unpacked(field: bytes) -> Fingerprints:
    """The fingerprints in a field of `Heard`."""
    return np.frombuffer(field, "<u8")
