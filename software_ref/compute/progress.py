"""How long work says how far it has come."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeAlias, TypeVar

Item = TypeVar("Item")

Progress: TypeAlias = Callable[[float], None]  # takes the share done, from 0 to 1


def no_progress(done: float) -> None:
    """The default `Progress`, which shows nothing."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """The progress of a stage that takes the whole job from the share `start` to `end`."""
    return lambda done: progress(start + (end - start) * done)


def tracked(items: Collection[Item], progress: Progress) -> Iterator[Item]:
    """Yield each item, and report the share done once the caller has dealt with it."""
    for done, item in enumerate(items, 1):
        yield item
        progress(done / len(items))
