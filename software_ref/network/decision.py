"""A small-integer combination of neurons, compared with a threshold."""

import numpy as np
from numpy.typing import NDArray

from software_ref.errors import InputError
from software_ref.network.neurons import Neuron, Number
from software_ref.record import Record

MAX_WEIGHT = 255
MAX_TERMS = 1024
MAX_THRESHOLD = 2**48


class Term(Record, frozen=True):
    """A neuron with a whole weight."""

    weight: int
    neuron: Neuron

    def __post_init__(self) -> None:
        if not 0 < abs(self.weight) <= MAX_WEIGHT:
            raise InputError(f"a weight must be ±1 to ±{MAX_WEIGHT}, got {self.weight}")


class Decision(Record, frozen=True):
    """Its score is the weighted sum of its terms; it fires when score > threshold, in codes."""

    terms: tuple[Term, ...]
    threshold: int

    def __post_init__(self) -> None:
        if not 1 <= len(self.terms) <= MAX_TERMS:
            raise InputError(f"a decision takes 1 to {MAX_TERMS} terms, got {len(self.terms)}")
        if abs(self.threshold) > MAX_THRESHOLD:
            raise InputError(f"the threshold {self.threshold} is beyond any score")

    @property
    def gain(self) -> int:
        """How much the score rises when every bin rises by one; 0 if it is balanced."""
        return sum(term.weight * term.neuron.gain for term in self.terms)

    def score(self, frames: NDArray[Number]) -> NDArray[Number]:
        total = np.zeros(len(frames), frames.dtype)
        for term in self.terms:
            total += term.weight * term.neuron(frames)
        return total

    @property
    def expression(self) -> str:
        parts = []
        for term in self.terms:
            factor = "" if abs(term.weight) == 1 else f"{abs(term.weight)} "
            parts.append(f"{'+' if term.weight > 0 else '-'} {factor}{term.neuron}")
        return " ".join(parts).removeprefix("+ ")

    def __str__(self) -> str:
        return f"{self.expression} > {self.threshold}"
