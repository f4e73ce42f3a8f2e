"""Read Praat's TextGrids, and know those that hold hwsim's own answers.

praatio is not used, since it fails on comments and exponents, drops the sign of a time, and takes a
file that is cut short for a whole one.
"""

import hashlib
import re
from typing import NamedTuple

from software_ref.audio.label_rows import LabelRow
from software_ref.errors import InputError, option

# A comment, which Praat drops when it saves the file. The digest of the intervals follows it.
PREDICTION_MARK = "! predicted by hwsim, sha256:"
_USUAL_TIERS = ("phones", "phone", "phonemes", "phoneme", "labels")
# Both text forms are the same strings and numbers, with or without names and comments around them.
_TOKEN = re.compile(r'("(?:[^"]|"")*")|![^\r\n]*|(?<![^\s=])([-+]?\.?\d[\d.]*(?:[eE][-+]?\d+)?)')


class _Tier(NamedTuple):
    name: str
    has_intervals: bool  # or else points
    items: list[list[str]]


def textgrid_rows(content: bytes, tier: str | None) -> list[LabelRow]:
    """The labels of the named tier; by default, of the only one that could be meant."""
    tiers = _tiers(_decoded(content))
    if tier is not None:
        named = [each for each in tiers if each.name.casefold() == tier.casefold()]
        chosen = [each for each in named if each.name == tier] or named
    else:
        likely = [each for each in tiers if each.has_intervals] or tiers
        chosen = [each for each in likely if len(likely) == 1 or each.name.lower() in _USUAL_TIERS]
    if len(chosen) != 1:
        names = ", ".join(each.name for each in tiers)
        if tier is None:
            raise InputError(f"it has {len(tiers)} tiers ({names}); choose with {option('tier')}")
        raise InputError(
            f"it has {len(chosen) or 'no'} tiers named {tier!r}, among {names}; "
            f"give {option('tier')} the name of one"
        )
    kind = "interval" if chosen[0].has_intervals else "point"
    return [
        LabelRow.parse(f"{kind} {number}", item[0], item[-2], item[-1])
        for number, item in enumerate(chosen[0].items, 1)
    ]


def is_marked_prediction(content: bytes) -> bool:
    """Whether a TextGrid bears hwsim's mark, and still holds the intervals that were marked."""
    _, mark, rest = _decoded(content).partition(PREDICTION_MARK)
    first = re.search(r"(intervals|points) \[1\]", rest)
    intervals = rest[first.start() :] if first else ""
    return bool(mark) and rest.startswith(hashlib.sha256(unspaced(intervals)).hexdigest())


def unspaced(text: str) -> bytes:
    """What the mark's digest covers, so that other line ends or another encoding do not hide it."""
    return "".join(text.split()).encode()


def _decoded(content: bytes) -> str:
    """As Praat reads text: UTF-16 by its byte-order mark, else UTF-8, else Latin-1."""
    if content[:2] in (b"\xfe\xff", b"\xff\xfe"):
        return content.decode("utf-16", "replace")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("latin-1")


def _tiers(text: str) -> list[_Tier]:
    tokens = (
        number or string[1:-1].replace('""', '"')
        for string, number in _TOKEN.findall(text)
        if string or number
    )

    def take(count: int) -> list[str]:
        return [next(tokens) for _ in range(count)]

    tiers = []
    try:
        _, kind, _, _, count = take(5)
        if kind != "TextGrid":
            raise ValueError(kind)
        for _ in range(int(count)):
            kind, name, _, _, count = take(5)
            cells = {"IntervalTier": 3, "TextTier": 2}[kind]
            tiers.append(_Tier(name, cells == 3, [take(cells) for _ in range(int(count))]))
    except (StopIteration, ValueError, KeyError) as error:
        raise InputError(
            "it is cut short or is not a TextGrid; save it from Praat as a text file"
        ) from error
    if next(tokens, None) is not None:
        raise InputError("it holds more than its `size` lines count; correct those")
    return tiers
