"""What the names of recordings say of their classes."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath


def classes_in_names(files: Sequence[str]) -> list[str] | None:
    """The start of each name, as 7 in `7_jackson_32.wav`, if that sorts the files into classes."""
    parts = [re.split(r"[_ ]", PurePosixPath(file).stem, maxsplit=1) for file in files]
    counts = Counter(part[0] for part in parts)
    named = all(len(part) == 2 and part[0] for part in parts)
    return [part[0] for part in parts] if named and 1 < len(counts) <= len(files) / 2 else None
