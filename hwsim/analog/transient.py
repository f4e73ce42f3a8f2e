"""What a simulation gives, whichever engine made it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from software_ref.arrays import Floats
from software_ref.errors import InputError
from spice.drive import EDGE

# Where a trace samples each frame, as shares of it: 20 a decade, from the end of the inputs' edge.
TRACE_TIMES = np.geomspace(EDGE, 1, 61)
SWITCHED = 0.01  # a device has switched if this share of it has changed


class SimulationError(InputError):
    """A run that failed, or did not reach its end. It has no result."""


@dataclass(frozen=True, eq=False)
class Transient:
    """The result of a transient analysis, frame by frame."""

    volts: Mapping[str, Floats]  # node → its voltage at the end of each frame
    energy: Floats  # joules in each frame
    travel: Floats  # the range of each memristor's on-share; NaN inside a user's subcircuit
    traces: Mapping[str, Floats]  # output → frames × TRACE_TIMES, if they were asked for
    seconds: float  # of CPU time in the transient analysis alone

    @property
    def never_switched(self) -> int | None:
        """How many memristors kept their state; None for a user's subcircuit."""
        return None if np.isnan(self.travel).any() else int(np.sum(self.travel < SWITCHED))
