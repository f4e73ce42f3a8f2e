"""The error that every package raises for input that a user can put right."""

from collections.abc import Iterator
from contextlib import contextmanager

_FLAGS = {"kind": "model", "takes": "input"}  # where a command's name is not Python's
_in_command = False


class InputError(ValueError):
    """Bad input or a missing program. The message names the cause and the way out."""


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Say which file any InputError inside is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from error


def option(name: str, value: object = None) -> str:
    """A parameter, for a message: `max_len=3` to a Python caller, and --max-len 3 in a command."""
    if not _in_command:
        return f"`{name}`" if value is None else f"`{name}={value!r}`"
    flag = "--" + _FLAGS.get(name, name).replace("_", "-")
    return flag if value is None or value is True else f"{flag} {value}"


def name_options_as_flags() -> None:
    """From now on this process is a command, and its messages name flags."""
    global _in_command
    _in_command = True
