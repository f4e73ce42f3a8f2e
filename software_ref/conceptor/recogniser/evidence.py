"""How well a vector fits the conceptor of each state, as a log-likelihood."""

import numpy as np

from software_ref.conceptor.recogniser.layer import Layer, Values
from software_ref.errors import InputError
from software_ref.record import Record
from software_ref.record.stored_array import StoredArray

LINEAR_BITS = 15
SQUARE_SHIFT = 5
MAX_INTEGER_RANK = 16  # keeps a score within 16 bits


class Evidence(Record, frozen=True):
    """With y = projection(vector), a state's evidence is centres(y) + Σ sign · factors(y)².

    Each group of factors is one conceptor, in low rank, and serves consecutive states.
    """

    projection: Layer
    centres: Layer
    factors: Layer
    signs: StoredArray  # groups × rank, each 1 or −1

    def __post_init__(self) -> None:
        if not 0 < self.dimensions == self.centres.inputs == self.factors.inputs:
            raise InputError("the centres and the factors must take what the projection gives")
        if len(self.signs.shape) != 2 or 0 in self.signs.shape or self.states % self.groups:
            raise InputError("the signs must be groups × rank, with as many states in each group")
        self.signs.expect("the signs", "int8", (self.groups, self.factors.outputs // self.groups))
        if self.factors.outputs % self.groups or np.any(np.abs(self.signs.values) != 1):
            raise InputError("each factor needs a sign of 1 or −1")
        if self.factors.shift is not None and self.rank > MAX_INTEGER_RANK:
            raise InputError(f"the integer form's rank is at most {MAX_INTEGER_RANK}")

    @property
    def dimensions(self) -> int:
        """The length of y."""
        return self.projection.outputs

    @property
    def states(self) -> int:
        """How many states get evidence."""
        return self.centres.outputs

    @property
    def groups(self) -> int:
        """How many conceptors there are."""
        return self.signs.shape[0]

    @property
    def rank(self) -> int:
        """The factors in each conceptor."""
        return self.signs.shape[1]

    def __call__(self, projected: Values) -> Values:
        """(frames × states) from (frames × dimensions)."""
        squares = np.square(self.factors(projected)).reshape(-1, self.groups, self.rank)
        if self.factors.shift is not None:
            squares >>= SQUARE_SHIFT
        curved = np.einsum("tgr,gr->tg", squares, self.signs.values)
        evidence = self.centres(projected, LINEAR_BITS)
        evidence += np.repeat(curved, self.states // self.groups, axis=1)
        return evidence
