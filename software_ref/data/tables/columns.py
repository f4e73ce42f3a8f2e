"""What people call the columns of their tables."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

from software_ref.audio.label_tables import FILE_COLUMNS
from software_ref.data.split.stated import is_split_word
from software_ref.errors import InputError
from software_ref.text.delimited import column_among, plain_name

# Each lists plain names, as `column_among` makes them, best first.
_LABELS = ("label", "class", "g", "phoneme")
_OTHER_LABELS = (
    *("category", "classname", "primarylabel", "species", "word", "digit", "target"),
    *("eventlabel", "scenelabel"),
)
_SPEAKERS = (
    *("speaker", "speakerid", "subject", "subjectid", "clientid", "machine", "machineid"),
    *("recording", "recordingid", "group", "srcfile", "fsid"),
)
_SPLITS = ("split", "set", "subset", "partition")
_SUBJECTS = (
    *(*_LABELS, *_OTHER_LABELS, *_SPEAKERS, *_SPLITS, *FILE_COLUMNS),
    "cat|cls|lbl|y|truth|groundtruth|phone|vowel|genre|emotion|scene|event|kind|type|sex|gender|age",
    "spkr?|talker|actor|participant|subj|person|user|client|reader|singer|patient|individual",
    "session|source|site|device|fold|take|rep|repeat|repetition|trial|utt|utterance|seg|segment",
    "chunk|slice|row|frame|window|sample|index|unnamed:|istest|istrain",
    "t|time|timestamp|date|datetime|year|month|day|hour|minute|duration|length|sr|samplerate",
    "(start|begin|end|stop|onset|offset)(time|frame|sample)?",
)
_CODE = r"id|idx|index|no|nr|num|number|code|name|int|enc|encoded|#"
_DESCRIPTION = re.compile(
    rf"(?P<subject>{'|'.join(_SUBJECTS)})?s?(?:{_CODE}|ms|sec|seconds|samples)?"
)
_DESCRIBING_WORD = re.compile(r"(?<![a-z])(id|idx|label|class|target|speaker|fold)(?![a-z])")
_NUMBERED = re.compile(r"(\D*)(\d{1,9}(?:[.,]\d+)?)(\D*)")


def has_labels(header: Sequence[str]) -> bool:
    """Whether a header has a column of classes."""
    return column_among(header, _LABELS + _OTHER_LABELS) is not None


def label_column(header: Sequence[str]) -> str:
    """The column of classes, in a header that has one."""
    present = [name for name in _LABELS if name in header]
    if len(present) > 1:
        raise InputError(f"{present[0]!r} and {present[1]!r} could both be the class; rename one")
    name = column_among(header, _LABELS + _OTHER_LABELS)
    assert name is not None, "a table is recognised by its label column"
    return name


def split_column(header: Sequence[str], words_in: Callable[[str], Collection[str]]) -> str | None:
    """The column that states the split: by its name, or since it holds train and test alone."""
    named = [name for plain in _SPLITS if (name := column_among(header, [plain]))]
    for name in named:
        if plain_name(name) == "split" or any(map(is_split_word, words_in(name))):
            return name
    label = column_among(header, _LABELS + _OTHER_LABELS)
    for name in (name for name in header if name and name != label):
        if len(words := words_in(name)) > 1 and all(map(is_split_word, words)):
            return name
    return None


def filled_columns(header: Sequence[str], split: str | None) -> list[str]:
    """Those in which a blank cell would leave a row's side in doubt."""
    found = (column_among(header, names) for names in (FILE_COLUMNS, _SPEAKERS, ["fold"]))
    return [name for name in (*found, split) if name]


def describes_rows(name: str) -> bool:
    """Whether a column's name is that of a class, a source, a take, an index or a time."""
    plain = plain_name(name)
    if numbered := _NUMBERED.fullmatch(plain):  # class_1 is such a name; y1 and sample1 are bins
        return bool(re.fullmatch("unnamed:|take|rep|session", numbered[1])) or bool(
            _DESCRIBING_WORD.search(name)
        )
    return plain != "s" and bool(_DESCRIPTION.fullmatch(plain) or _DESCRIBING_WORD.search(name))


def numbered_columns(header: Sequence[str]) -> list[tuple[float, str]]:
    """The largest family of names that differ only in a number, by that number."""
    families: dict[tuple[str, str], list[tuple[float, str]]] = defaultdict(list)
    for name in header:
        if (match := _NUMBERED.fullmatch(name)) and not describes_rows(name):
            families[match[1], match[3]].append((float(match[2].replace(",", ".")), name))
    return max(map(sorted, families.values()), key=len, default=[])


def numbers_bins(header: Sequence[str]) -> bool:
    """Whether a row looks like the header of a table that has no classes: x.1, x.2, …"""
    if len(header) < 2:
        return False
    if "0" in header and header[header.index("0") :][:4] == ["0", "1", "2", "3"]:
        return True  # as pandas saves an array
    named = [name for name in header if re.search("[a-df-z]", name)]  # 1e-3 is a value
    return len(numbered_columns(named)) > 1
