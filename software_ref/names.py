"""Users' names for classes and files, in forms that are safe to show and never run together."""

import hashlib
from collections import Counter
from collections.abc import Sequence


def visible(text: str) -> str:
    """One line, with line breaks, control characters and undecodable bytes spelt out."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def short_labels(names: Sequence[str], width: int = 18) -> list[str]:
    """Visible names with the middle of long ones cut out, numbered if two then look alike."""
    tail = width // 3
    labels = [
        name if len(name) <= width else f"{name[: width - tail - 1]}…{name[-tail:]}"
        for name in map(visible, names)
    ]
    if max(Counter(" ".join(label.split()) for label in labels).values(), default=1) > 1:
        return [f"{index}: {label}" for index, label in enumerate(labels)]
    return labels


def digest(*names: str) -> str:
    """Eight hex digits, to end an identifier or a file name that could not keep all of `names`."""
    return hashlib.sha256(ascii(names).encode()).hexdigest()[:8]
