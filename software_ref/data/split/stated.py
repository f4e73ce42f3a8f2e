"""The words by which data states its own split."""

import re
from collections.abc import Collection

import numpy as np

from software_ref.arrays import Flags, Names
from software_ref.errors import InputError

IS_TEST = {"train": False, "training": False, "test": True, "testing": True}
_VALIDATION = ("val", "valid", "validation", "dev")
_PREFIX = re.compile(r"(train|test)(?:[^a-z]|$)", re.IGNORECASE)


def is_split_word(word: str) -> bool:
    """Whether a folder, a file or a cell of this name states a side of the split."""
    return word.lower() in IS_TEST or word.lower() in _VALIDATION


def sides(words: Collection[str]) -> dict[str, bool]:
    """Whether each word means testing. Validation data trains, unless there is no other test."""
    lower = {word.lower() for word in words}
    if unknown := {word for word in lower if not is_split_word(word)}:
        raise InputError(
            f"the split column holds {min(unknown)!r}; use train, validation or test, or call the "
            "column `fold` to have some of its values held out"
        )
    untested = not any(map(IS_TEST.get, lower))
    return {word: IS_TEST.get(word.lower(), untested) for word in words}


def stated_in_columns(split: Names | None, speakers: Names | None) -> Flags | None:
    """The split in a `split` column or in prefixes such as `train.`, if there is either."""
    if split is not None:
        is_test = sides(set(split.tolist()))
        return np.array([is_test[word] for word in split.tolist()])
    if speakers is None:
        return None
    prefixes = [_PREFIX.match(speaker) for speaker in speakers.tolist()]
    if not any(prefixes):
        return None
    if None in prefixes:
        raise InputError(
            f"some speakers start with train or test but {str(speakers[prefixes.index(None)])!r} "
            "does not; give every speaker a prefix, or add a split column"
        )
    return np.array([IS_TEST[prefix[1].lower()] for prefix in prefixes if prefix])
