"""How well a real-valued discriminant parts two classes, as the paper measures it."""

from typing import NamedTuple, Protocol

import numpy as np

from software_ref.arrays import Floats
from software_ref.data.dataset import Split
from software_ref.data.spectra import Spectra


class Discriminant(Protocol):
    """A model whose real-valued function is positive for its second class."""

    @property
    def classes(self) -> tuple[str, str]: ...

    def decision_function(self, spectra: Floats) -> Floats: ...


class Separation(NamedTuple):
    """A discriminant's errors and Fisher score."""

    frames: int
    errors: int
    fisher: float  # the paper's (8), with sample variances

    @property
    def error_rate(self) -> float:
        return self.errors / self.frames


def separation(
    model: Discriminant, data: Spectra, split: Split, ties_are_errors: bool = False
) -> Separation:
    """How a real-valued discriminant parts two classes. The paper counts f = θ as an error."""
    first, second = (
        model.decision_function(data.subset(split, [name]).values) for name in model.classes
    )
    errors = np.sum(first >= 0 if ties_are_errors else first > 0) + np.sum(second <= 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        fisher = (first.mean() - second.mean()) ** 2 / (first.var(ddof=1) + second.var(ddof=1))
    return Separation(len(first) + len(second), int(errors), float(fisher))
