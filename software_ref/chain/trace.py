"""What the chain does over a recording, whether computed or simulated."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from software_ref.arrays import Floats, Integers


class Event(NamedTuple):
    """The start of a pulse of one decision."""

    seconds: float
    decision: int
    rising: bool


@dataclass(frozen=True, eq=False)
class ChainTrace:
    """Each array but `times` is (times × decisions)."""

    times: Floats
    discriminant: Floats  # f − θ, in log units
    change: Floats  # the differentiator's output, in log units
    pulses: Integers  # +1 during a rising event, −1 during a falling one, else 0
    switch: Floats  # the share of the switch that is on

    @property
    def events(self) -> list[Event]:
        """The start of every pulse, in order of time."""
        return events_of(self.times, self.pulses)


def events_of(times: Floats, pulses: Integers) -> list[Event]:
    """The start of each pulse, by time."""
    starts = (np.diff(pulses, axis=0, prepend=0) != 0) & (pulses != 0)
    return [
        Event(float(times[row]), int(column), bool(pulses[row, column] > 0))
        for row, column in np.argwhere(starts)
    ]
