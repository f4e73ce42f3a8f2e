"""The columns, folders and parts of file names that could say who or what made a sound."""

import re
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from software_ref.arrays import Names
from software_ref.data.split.stated import is_split_word
from software_ref.data.timit import Sentence

_PERSON = (
    "speaker|spkr?|talker|actor|participant|subject|subj|person|user|client|reader|singer|patient"
    "|individual|machine"
)
_SPEAKER_COLUMN = re.compile(rf"({_PERSON})s?(id|name|no|nr|num|number|code)?")
_RECORDING_COLUMN = re.compile(r"(recording|group|session|source|src|fs)(id|file|name)?")
_SPEAKER_WORD = re.compile(rf"({_PERSON})(id)?")
_TAKE_WORD = re.compile(
    r"take|rep|repeat|repetition|seg|segment|chunk|slice|trial|utt|utterance|nohash"
)
_COUNTED_WORD = re.compile(r"day|night|date|session|sess|fold|batch|run|mic|clip|sample|file|audio")
_SEXES = {"f", "m", "female", "male", "woman", "man", "women", "men", ""}
_STOCK_NAMES = [
    re.compile(pattern)
    for pattern in (
        r"\d_([^\W\d_]+)_\d+",  # the Free Spoken Digit Dataset
        r"([0-9a-f]+)_nohash_\d+",  # Speech Commands
        r"(?:0\d-){6}(\d\d)",  # RAVDESS
        r"[1-5]-(\d+)-[a-z](?:-\d+)?",  # ESC-50
        r"(\d{3,})-\d-\d+-\d+",  # UrbanSound8K
    )
]
_FIELD = re.compile(r"[^\W_]+")
_RUN = re.compile(r"\d+|\D+")
_MAX_FIELDS = 16


class Likelihood(IntEnum):
    """How much a candidate looks like a source before any sound is heard."""

    TAKE = 0  # called a take or a segment; used only if the user names it
    COLUMN = 1  # a column of unknown meaning
    NUMBER = 2  # in a path, where it may as well count takes
    NAME = 3  # a word, a folder, or a column such as `recording`
    SPEAKER = 4  # called a speaker, or where a known corpus has one


class Candidate(NamedTuple):
    """One way to group the items."""

    key: str  # what `split_by` calls it
    values: Names  # for each item; one that lacks this part has a value of its own
    likelihood: Likelihood

    @property
    def in_name(self) -> bool:
        """Whether it is a part of the files' names."""
        return bool(re.fullmatch(r"name(-?\d[\d.]*)?", self.key))


def candidates(
    paths: Sequence[str] | None, classes: Names, columns: Mapping[str, Names]
) -> list[Candidate]:
    """Every part that puts some items together and others apart, the likeliest first.

    `paths` are within the data, and `classes` is empty for an item that has several.
    """
    found = [Candidate(name, cells, column_likelihood(name)) for name, cells in columns.items()]
    if paths is not None:
        found += _in_paths(paths, classes.tolist())
    kept = []
    for each in sorted(found, key=lambda each: -each.likelihood):
        values = one_spelling(each.values)
        if {value.casefold() for value in set(values.tolist())} <= _SEXES:
            each = each._replace(likelihood=Likelihood.TAKE)
        if (lacking := values == "").any():
            values = np.where(lacking, np.char.add("#", np.arange(len(values)).astype(str)), values)
        kept.append(each._replace(values=values))
    return kept


def one_spelling(names: Names) -> Names:
    """Ann and ann are one speaker."""
    distinct, index = np.unique(names, return_inverse=True)
    first: dict[str, str] = {}
    return np.array([first.setdefault(name.casefold(), name) for name in distinct.tolist()])[index]


def plain_key(name: str) -> str:
    """`Speaker ID` and `speaker_id` are one column."""
    return re.sub(r"[ _]|(?<=[^\W\d])[.-](?=\D)", "", name.casefold())


def column_likelihood(name: str) -> Likelihood:
    """How much a column's name says that it holds the source."""
    plain = plain_key(name)
    if _SPEAKER_COLUMN.fullmatch(plain):
        return Likelihood.SPEAKER
    if _TAKE_WORD.fullmatch(plain):
        return Likelihood.TAKE
    return Likelihood.NAME if _RECORDING_COLUMN.fullmatch(plain) else Likelihood.COLUMN


def _in_paths(paths: Sequence[str], classes: list[str]) -> Iterator[Candidate]:
    stems = [PurePosixPath(path).stem.casefold() for path in paths]
    for pattern in _STOCK_NAMES:
        if all(map(pattern.fullmatch, stems)):
            speakers = np.array([pattern.sub(r"\1", stem) for stem in stems])
            yield Candidate("name", speakers, Likelihood.SPEAKER)
            break
    folders = [
        [part for part in path.split("/")[:-1] if part == name or not is_split_word(part)]
        for path, name in zip(paths, classes, strict=True)
    ]
    for key, values, _ in _aligned("folder", folders):
        likelihood = _likelihood(values, [""] * len(values), Likelihood.NAME)
        yield Candidate(key, np.array(values), likelihood)
    fields = [_fields(stem, name) for stem, name in zip(stems, classes, strict=True)]
    ragged = len(set(map(len, fields))) > 1
    for key, values, before in _aligned("name", fields):
        # Where names differ in length, a place may hold a word in some and a count in others.
        mixed = ragged and key != "name1" and ("" in values or any(map(str.isalpha, values)))
        for each in _in_field(key, values, before):
            yield (
                each._replace(likelihood=min(each.likelihood, Likelihood.COLUMN)) if mixed else each
            )
    if ragged:  # as in `mary_ann_1` beside `bob_1`
        words = [" ".join(filter(str.isalpha, own)) for own in fields]
        yield Candidate("name", np.array(words), Likelihood.NAME)


def _fields(stem: str, label: str) -> list[str]:
    """The words of a name. A class of several words counts as one, so that the rest line up."""
    fields, mention = _FIELD.findall(stem), _FIELD.findall(label.casefold())
    for place in range(len(fields) if len(mention) > 1 else 0):
        if fields[place : place + len(mention)] == mention:
            return [*fields[:place], "".join(mention), *fields[place + len(mention) :]]
    return fields


def _aligned(kind: str, parts: list[list[str]]) -> Iterator[tuple[str, list[str], list[str]]]:
    """The key, each path's part and the part before it; also from the end, if lengths differ."""
    lengths = set(map(len, parts))
    count = min(max(lengths), _MAX_FIELDS)

    def at(place: int) -> list[str]:
        return [own[place] if -len(own) <= place < len(own) else "" for own in parts]

    for place in range(count):
        yield f"{kind}{place + 1}", at(place), at(place - 1) if place else [""] * len(parts)
    for place in range(-1, -count - 1, -1) if len(lengths) > 1 else ():
        yield f"{kind}{place}", at(place), at(place - 1)


def _in_field(key: str, values: list[str], before: list[str]) -> Iterator[Candidate]:
    """The field, and its runs of letters and digits if all have the same shape, as `S01T2`."""
    runs = [_RUN.findall(value) for value in values]
    shapes = {tuple(run.isdigit() for run in own) for own in runs}
    if len(shapes) == 1 and len(runs[0]) > 1:
        parts = []
        for place in range(min(len(runs[0]), _MAX_FIELDS)):
            part = [own[place] for own in runs]
            prefix = [own[place - 1] for own in runs] if place else before
            parts.append(Candidate(f"{key}.{place + 1}", np.array(part), _likelihood(part, prefix)))
        varied = [each for each in parts if len(set(each.values.tolist())) > 1]
        if len(varied) == 1:  # as `rec4` or `day2`, which its word describes
            yield Candidate(key, np.array(values), _likelihood(values, before))
        else:
            yield from parts
            yield Candidate(
                key, np.array(values), min(Likelihood.NUMBER, *(p.likelihood for p in parts))
            )
        return
    yield Candidate(key, np.array(values), _likelihood(values, before))
    if all(re.fullmatch(r".*\D\d{1,3}", value) for value in values):  # an id, then a take
        uncounted = [value.rstrip("0123456789") for value in values]
        yield Candidate(f"{key}.1", np.array(uncounted), Likelihood.COLUMN)
    elif len(set(map(len, values))) == 1 and all(map(str.isdigit, values)):  # as 0102
        for cut in range(2, min(len(values[0]), 8)):
            starts = np.array([value[:cut] for value in values])
            yield Candidate(f"{key}.{cut}", starts, Likelihood.COLUMN)


def _likelihood(
    values: list[str], before: list[str], otherwise: Likelihood = Likelihood.NUMBER
) -> Likelihood:
    """Judged by the word that introduces the values, as in `spk2` or `take_1`, or else by them."""
    distinct = set(values)
    openings = {re.split(r"[\W\d_]", value.casefold())[0] for value in distinct}
    numbered = all(any(map(str.isdigit, value)) for value in distinct)
    words = openings if openings != {""} else set(before)
    if len(set(before)) == 1 and _SPEAKER_WORD.fullmatch(before[0]):
        return Likelihood.SPEAKER
    for pattern, likelihood in (
        (_SPEAKER_WORD, Likelihood.SPEAKER),
        (_TAKE_WORD, Likelihood.TAKE),
        (_COUNTED_WORD, Likelihood.NUMBER),
    ):
        if numbered and all(map(pattern.fullmatch, words)):
            return likelihood
    counts = all(value.isdigit() or len(value) < 2 for value in distinct)  # as 1, 2 or a, b
    return otherwise if counts else Likelihood.NAME


def speaker_of(name: str) -> str:
    """The one spelling by which a source is remembered; `esl` and TIMIT then agree."""
    sentence = Sentence.named(name)
    return sentence.speaker if sentence else name.casefold()
