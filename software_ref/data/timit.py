"""What TIMIT's names say of a sentence, and choosing sentences by it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from software_ref.errors import InputError

# The split of the 16-speaker sample, which NLTK distributes without one.
SAMPLE_TEST_SPEAKERS = ("marc0", "falr0", "mbma1", "fbcg1")
# As in DR1/FVMH0/SA1 (LDC), dr1-fvmh0/sa1 (NLTK) and train.dr1.fvmh0.sa1 (esl).
_NAME = re.compile(r"(?:^|[/.])(dr[1-8])[-/.]([fm][a-z]{3}\d)[/.](s[aix]\d+)$")


def _words(listed: str | None) -> list[str]:
    return [] if listed is None else [word.strip().lower() for word in listed.split(",")]


class Sentence(NamedTuple):
    """Who spoke which sentence of TIMIT."""

    dialect: str
    speaker: str
    text: str

    @classmethod
    def named(cls, name: str) -> Self | None:
        match = _NAME.search(name.lower())
        return cls(*match.groups()) if match else None


@dataclass(frozen=True)
class TimitFilter:
    """Each field lists what to keep, with commas; None keeps everything."""

    dialects: str | None = None  # dr1 to dr8
    sex: str | None = None  # f or m
    sentences: str | None = None  # kinds (sa, si, sx) or single sentences (sa1)

    def __post_init__(self) -> None:
        for words, pattern, expected in (
            (self.dialects, r"(dr)?[1-8]", "a dialect is dr1 to dr8"),
            (self.sex, r"f|m|female|male", "the sex is f or m"),
            (self.sentences, r"s[aix]\d*", "a sentence is sa, si, sx, or one such as sa1"),
        ):
            for word in _words(words):
                if not re.fullmatch(pattern, word):
                    raise InputError(f"{expected}, got {word!r}")

    def __bool__(self) -> bool:
        return (self.dialects, self.sex, self.sentences) != (None, None, None)

    def chosen(self, sentences: Sequence[tuple[Sentence | None, str]]) -> list[bool]:
        """Which to keep, of sentences that each come with a name for messages."""
        keep = [self.keeps(*each) for each in sentences]
        if not any(keep):
            raise InputError("no sentence has that dialect, sex and kind; use fewer filters")
        return keep

    def keeps(self, sentence: Sentence | None, name: str) -> bool:
        """Whether to keep one."""
        if not self:
            return True
        if sentence is None:
            raise InputError(
                f"{name} is not named as TIMIT's sentences are, so its dialect, sex and sentence "
                "are unknown; do not choose by them"
            )
        return all(
            not wanted or not own.isdisjoint(wanted)
            for wanted, own in (
                (_words(self.dialects), {sentence.dialect, sentence.dialect[-1]}),
                ([word[0] for word in _words(self.sex)], {sentence.speaker[0]}),
                (_words(self.sentences), {sentence.text, sentence.text[:2]}),
            )
        )


EVERYTHING = TimitFilter()
