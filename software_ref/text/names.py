"""Users' names for classes and files, in forms that stay text and never run together."""

import hashlib
import os
import re
import shlex
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

_MOST_BYTES = 150  # of a file's name, leaving room under the usual 255 for what is added to it
_FOLDER_ENDINGS = ("-verify", "-spice", "-sweep")  # that commands add to a model's name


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


def identifier(name: str) -> str:
    """Lower-case ASCII words. It ends in a digest if more is lost than case and `-` against `_`."""
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    words = re.findall(r"[a-z0-9]+", letters[:64])
    if not words or words[0][0].isdigit():
        words.insert(0, "model")
    plain = "_".join(words)
    return plain if plain == name.lower().replace("-", "_") else f"{plain}_{digest(name)}"


def stem_for_classes(classes: Sequence[str]) -> str:
    """A file name for a model of these classes, and of no others, which stays in its folder."""
    words = [re.sub(r"[^\w#]+", "_", name)[:24] for name in classes[:5]]
    stem = "-".join(words)
    return stem if words == list(classes) and _cut(stem) == stem else _marked(stem, *classes)


def stem_for_outputs(path: str | Path) -> str:
    """What the outputs made from a model file are called, apart from any other file's."""
    name = Path(path).name
    stem = re.sub(r"(?i)\.json\Z", "", name)
    # Icarus cannot compile in a folder whose name has a line break or a quote.
    safe = _cut("".join(char if char.isprintable() and char not in '"\\' else "_" for char in stem))
    # A file with another suffix may lie in build/ itself, where its folder would go.
    clear = stem.strip(".") and (stem != name or "." not in name)
    if safe == stem and clear and not stem.endswith(_FOLDER_ENDINGS):
        return stem
    return _marked(safe.strip(".") or "model", name)


def shell_line(*words: object) -> str:
    """A command that a shell splits into exactly these words."""
    return " ".join(_quoted(str(word)) for word in words)


def _quoted(word: str) -> str:
    if word.isprintable():
        return shlex.quote(word)
    # A control character, or a byte that is not UTF-8, would not survive being copied.
    plain = {*range(0x20, 0x7F)} - {*b"'\\!"}
    spelt = (chr(byte) if byte in plain else f"\\{byte:03o}" for byte in os.fsencode(word))
    return f"$'{''.join(spelt)}'"


def _cut(stem: str) -> str:
    return stem.encode(errors="ignore")[:_MOST_BYTES].decode(errors="ignore")


def _marked(stem: str, *names: str) -> str:
    return f"{_cut(stem)}-{digest(*names)}"
