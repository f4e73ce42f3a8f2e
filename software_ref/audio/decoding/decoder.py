"""What every decoder gives, and the errors that they share."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from numpy.typing import NDArray

from software_ref.errors import InputError

BLOCK_SAMPLES = 2**17  # of all channels together

# (samples × channels): signed integers that fill their type, or floats.
Channels: TypeAlias = NDArray[Any]


@dataclass(frozen=True)
class AudioDecoder:
    """An audio file whose header has been read. It holds no open file."""

    path: Path
    rate: int
    channels: int
    samples: int | None  # in each channel, where the header gives the exact count
    stores_floats: bool  # and so may be at any scale
    seeks: bool  # whether it goes to any sample at once, and gives there what reading on would

    def blocks(self, start: int = 0) -> Iterator[Channels]:
        """The sound from sample `start` on, which a lossy format may miss by a millisecond."""
        raise NotImplementedError


def cut_short(path: Path, seconds: float) -> InputError:
    """The error for a file whose sound fails, `seconds` after its start."""
    return InputError(
        f"{path} is truncated or damaged: its sound cannot be read at {seconds:.2f} s; "
        "copy or export it again"
    )


def changes_rate(path: Path, rate: int, other: int) -> InputError:
    """The error for recordings at two rates, in hertz, that were joined into one file."""
    return InputError(
        f"{path} joins recordings at {rate} and {other} Hz; split it, or export it at one rate"
    )
