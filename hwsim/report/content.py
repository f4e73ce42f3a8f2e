"""What a section gives the page. All strings are plain text; the page escapes them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from markupsafe import Markup

from hwsim.programs import Program

Status: TypeAlias = Literal["done", "passed", "failed", "unfinished", "undecided", "not run"]


@dataclass(frozen=True)
class Heading:
    """A heading within a section."""

    text: str


@dataclass(frozen=True)
class Paragraph:
    """Plain text."""

    text: str


@dataclass(frozen=True)
class Listing:
    """Lines in a fixed-width font."""

    lines: Sequence[str]


@dataclass(frozen=True)
class Table:
    """The first cell of each row heads it."""

    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    numeric: bool = True


@dataclass(frozen=True)
class Picture:
    """A plot or a diagram, with its caption."""

    svg: Markup
    width: int  # in pixels, at full size
    caption: str
    key: Sequence[tuple[str, str]] = ()  # each colour, and what it stands for


@dataclass(frozen=True)
class Row:
    """Pictures side by side, where there is room."""

    pictures: Sequence[Picture]


@dataclass(frozen=True)
class Folded:
    """Hidden until the reader asks."""

    title: str
    blocks: Sequence["Block"]


Block: TypeAlias = Heading | Paragraph | Listing | Table | Picture | Row | Folded


@dataclass(frozen=True)
class Repeat:
    """A shell command, and figures on the page that it prints again with --json."""

    command: str
    facts: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Result:
    """What one section found."""

    status: Status
    summary: str
    blocks: Sequence[Block] = ()
    repeats: Sequence[Repeat] = ()
    facts: Mapping[str, Any] = field(default_factory=dict)  # that no other command prints


def not_run(reason: str) -> Result:
    """The result of a section that does not apply, or cannot run."""
    return Result("not run", reason)


def lacking(*programs: Program) -> Result | None:
    """Why a section that needs these programs cannot run, if it cannot."""
    for program in programs:
        if program.path is None:
            return not_run(
                f"{program.command} is not installed. Install it with: {program.install_line}"
            )
    return None


def worst(statuses: Iterable[Status]) -> Status:
    """The status that most needs a reader's attention."""
    return min(
        statuses, key=("failed", "unfinished", "undecided", "passed", "done", "not run").index
    )


def versions(*programs: Program) -> str:
    """The programs' names and versions, for a sentence."""
    return " and ".join(f"{each.command} {each.version() or ''}".strip() for each in programs)


def picked(record: object, *names: str) -> dict[str, Any]:
    """Some attributes of a record, by name."""
    return {name: getattr(record, name) for name in names}


def percent(share: float | None) -> str:
    """A share from 0 to 1, as text."""
    return "–" if share is None else f"{share:.2%}"


def counted(count: int, noun: str, plural: str = "s") -> str:
    """A number with its noun."""
    return f"{count:,} {noun}{plural * (count != 1)}"
