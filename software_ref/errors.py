"""The error that every package raises for input that a user can put right."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Bad input or a missing program. The message names the cause and the way out."""


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Say which file any InputError inside is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
