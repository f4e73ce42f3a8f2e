"""Control signals as small functions of a bin counter."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

_FREE = -1


@dataclass(frozen=True)
class Control:
    """A flag that must have these values on these beats, and `otherwise` (if given) on the rest."""

    name: str
    values: Mapping[int, bool]
    otherwise: bool | None = None
    meaning: str = ""  # what happens while it is high


def counter_bits(controls: list[Control], bins: int) -> int:
    """Enough to tell apart the beats that matter, and one sticky bit for all that follow."""
    last = max((beat for control in controls for beat in control.values), default=0)
    return max(2, min(last.bit_length() + 1, (bins - 1).bit_length()))


def counter_state(count: int, bits: int) -> int:
    """What a counter of `bits` bits, with a sticky top bit, holds after `count` steps."""
    top = 1 << (bits - 1)
    return count if count < top else top | count % top


def truth_table(control: Control, bits: int, bins: int) -> tuple[bool, ...]:
    """The flag for each state of the counter, with free states chosen to keep its logic small."""
    table = np.full(1 << bits, _FREE, np.int8)
    if control.otherwise is not None:
        # The last beat is left out: everything restarts on it.
        table[[counter_state(beat, bits) for beat in range(bins - 1)]] = control.otherwise
    table[list(control.values)] = list(control.values.values())
    return _completed(table.tobytes())


@lru_cache(maxsize=4096)
def _completed(packed: bytes) -> tuple[bool, ...]:
    """Ignore each counter bit that can be ignored, the fastest first; then do so in each half."""
    table = np.frombuffer(packed, np.int8)
    if len(table) == 1:
        return (bool(table[0] == 1),)
    for bit in range(len(table).bit_length() - 1):
        halves = table.reshape(-1, 2, 1 << bit)
        if _compatible(halves[:, 0], halves[:, 1]):
            merged = np.array(_completed(halves.max(axis=1).tobytes())).reshape(-1, 1, 1 << bit)
            return tuple(np.repeat(merged, 2, axis=1).ravel().tolist())
    low, high = np.split(table, 2)
    return _completed(low.tobytes()) + _completed(high.tobytes())


def _compatible(left: NDArray[np.int8], right: NDArray[np.int8]) -> bool:
    return not np.any(left + right == 1)  # only 0 and 1 add up to 1
