"""Markov decoding: the likeliest path through the states, read a fixed number of frames back."""

import numpy as np

from software_ref.errors import InputError
from software_ref.record import Record
from software_ref.record.stored_array import StoredArray

MAX_LAG = 255
MAX_INTEGER_COST = 127


class Decoder(Record, frozen=True):
    """score(t, s) = evidence(t, s) − the cheapest way in to s.

    A transition costs its own cost and how far its source's score lay under the best. The way
    from the best state is always open, for `jump`. In a tie the jump wins, then the first
    transition; and of equal scores, the lowest state is the best.
    """

    sources: StoredArray
    targets: StoredArray  # rising
    costs: StoredArray  # −log probability, in the units of the evidence
    jump: float
    lag: int

    def __post_init__(self) -> None:
        shape = (self.sources.values.size,)
        self.sources.expect("the sources", "int16", shape)
        self.targets.expect("the targets", "int16", shape)
        self.costs.expect("the costs", "int8" if self.is_integer else "float32", shape)
        if np.any(np.diff(self.targets.values) < 0):
            raise InputError("transitions must be in the order of their targets")
        if not (self.costs.values.min(initial=0) >= 0 and 0 <= self.jump < np.inf):
            raise InputError("a transition's cost must be finite, and not negative")
        if self.is_integer and self.jump not in range(MAX_INTEGER_COST + 1):
            raise InputError(f"an integer jump costs 0 to {MAX_INTEGER_COST}, got {self.jump}")
        if not 0 <= self.lag <= MAX_LAG:
            raise InputError(f"the lag must be 0 to {MAX_LAG} frames, got {self.lag}")

    @property
    def is_integer(self) -> bool:
        """Whether the costs are 8-bit integers."""
        return self.costs.dtype == "int8"

    @property
    def transitions(self) -> int:
        """How many transitions are listed."""
        return self.sources.shape[0]

    def check_states(self, states: int) -> None:
        """Refuse a transition that names a state beyond these."""
        ends = np.concatenate([self.sources.values, self.targets.values])
        if np.any((ends < 0) | (ends >= states)):
            raise InputError(f"a transition must join two of the {states} states")
