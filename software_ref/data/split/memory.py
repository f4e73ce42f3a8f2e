"""Record what a model's training hears, and find it again in any data."""

import hashlib

import numpy as np

from software_ref.arrays import Flags, Floats, Names
from software_ref.data.split.candidates import speaker_of
from software_ref.record.heard import Fingerprints, Heard, packed, unpacked

_BATCH_VALUES = 2**17


def fingerprint(content: bytes, key: bytes = b"") -> int:
    """64 bits that stand for `content`. Model files hold these, so the recipe must not change."""
    return int.from_bytes(hashlib.blake2b(content, digest_size=8, key=key).digest(), "little")


def row_fingerprints(values: Floats) -> Fingerprints:
    """One for each row, of its values in single precision. This recipe must not change either."""
    bins = values.shape[1]
    weights = np.frombuffer(hashlib.shake_128(b"hwsim").digest(8 * bins), "<u8") | np.uint64(1)
    batches = np.array_split(values, values.size // _BATCH_VALUES + 1)
    words = ((batch.astype(np.float32) + np.float32(0)).view(np.uint32) for batch in batches)
    return np.concatenate([each.astype(np.uint64) @ weights for each in words])


def remember(
    trained: Fingerprints, held_out: Fingerprints, sources: Names, split_by: str | None
) -> Heard:
    """The record of a training run. `sources` are the names of its speakers."""
    content = packed(trained)
    salt = hashlib.blake2b(content, digest_size=16).digest()
    return Heard(content, packed(held_out), packed(_keyed(sources, salt)), salt, split_by)


def was_heard(heard: Heard, content: Fingerprints, sources: Names, named: bool) -> Flags:
    """Which items training heard, or are of a speaker or recording that it heard.

    An item is known by its content, however it is named, and its source is then known too.
    """
    held_out = np.isin(content, unpacked(heard.held_out))
    itself = np.isin(content, unpacked(heard.content)) & ~held_out
    names, source = np.unique(sources, return_inverse=True)
    known = np.full(len(names), False)
    if named:
        known = np.isin(_keyed(names, heard.salt), unpacked(heard.sources))
        known[source[held_out]] = False  # a held-out speaker may have taken another's name
    known[source[itself]] = True
    # What training held out stays a test, unless its speakers have only now been named.
    found: Flags = known[source] & ~(held_out & (bool(heard.sources) or not named))
    return found


def keeps_apart(groups: Names, content: Fingerprints, heard: Heard | None) -> bool:
    """Whether no group has both an item that training heard and one that it held out."""
    if heard is None:
        return True
    trained, held_out = (np.isin(content, unpacked(s)) for s in (heard.content, heard.held_out))
    return not np.isin(groups[held_out], groups[trained & ~held_out]).any()


def _keyed(names: Names, salt: bytes) -> Fingerprints:
    spelt = (speaker_of(name).encode(errors="surrogateescape") for name in names.tolist())
    return np.array([fingerprint(name, salt) for name in spelt], np.uint64)
