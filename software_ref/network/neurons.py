"""Neurons: symmetric functions of a range of bins. Bins and ranks count from 1."""

from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from software_ref.errors import InputError
from software_ref.front_end import FrontEnd
from software_ref.record import Record

MAX_RANGE = 32  # of a quantile

Number = TypeVar("Number", np.float64, np.int64)


class _Range(Record, frozen=True, tag_field="kind"):
    first: int
    last: int

    def __post_init__(self) -> None:
        if not 1 <= self.first <= self.last:
            raise InputError(
                f"bins are numbered from 1, upward; got bins {self.first} to {self.last}"
            )

    @property
    def length(self) -> int:
        return self.last - self.first + 1

    @property
    def bins(self) -> range:
        return range(self.first, self.last + 1)

    @property
    def statistic(self) -> str:
        raise NotImplementedError

    def _in_words(self, what: str, front_end: FrontEnd) -> str:
        low, high = front_end.hertz(self.first), front_end.hertz(self.last)
        if self.length == 1:
            return f"bin {self.first}" + ("" if low is None else f" ({low:g} Hz)")
        band = "" if low is None else f" ({low:g} to {high:g} Hz)"
        return f"{what} of the {self.length} bins {self.first} to {self.last}{band}"

    def __str__(self) -> str:
        if self.length == 1:
            return f"s{self.first}"
        return f"{self.statistic}(s{self.first}..s{self.last})"


class Quantile(_Range, frozen=True, tag="quantile"):
    """The `rank`-th smallest of bins `first` to `last`."""

    rank: int

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.length > MAX_RANGE:
            raise InputError(f"a quantile takes 1 to {MAX_RANGE} bins, got {self.length}")
        if not 1 <= self.rank <= self.length:
            raise InputError(f"rank must be 1 to {self.length} for that range, got {self.rank}")

    @classmethod
    def bin(cls, number: int) -> "Quantile":
        return cls(number, number, 1)

    @classmethod
    def min(cls, first: int, last: int) -> "Quantile":
        return cls(first, last, 1)

    @classmethod
    def max(cls, first: int, last: int) -> "Quantile":
        return cls(first, last, last - first + 1)

    def __call__(self, frames: NDArray[Number]) -> NDArray[Number]:
        return np.sort(frames[:, self.first - 1 : self.last], axis=1)[:, self.rank - 1]

    @property
    def gain(self) -> int:
        """How much the neuron rises when every bin rises by one."""
        return 1

    @property
    def rank_from_top(self) -> int:
        return self.length - self.rank + 1

    @property
    def statistic(self) -> str:
        """The paper's name for the rank: max2 is the second largest, min3 the third smallest."""
        if self.rank_from_top == self.rank:
            return "median"
        top = self.rank_from_top < self.rank
        name, place = ("max", self.rank_from_top) if top else ("min", self.rank)
        return name if place == 1 else f"{name}{place}"

    def describe(self, front_end: FrontEnd) -> str:
        return self._in_words(f"rank {self.rank}", front_end)


class Sum(_Range, frozen=True, tag="sum"):
    """The sum of bins `first` to `last`, with equal weights."""

    def __call__(self, frames: NDArray[Number]) -> NDArray[Number]:
        total: NDArray[Number] = frames[:, self.first - 1 : self.last].sum(axis=1)
        return total

    @property
    def gain(self) -> int:
        return self.length

    @property
    def statistic(self) -> str:
        return "sum"

    def describe(self, front_end: FrontEnd) -> str:
        return self._in_words("sum", front_end)


Neuron: TypeAlias = Quantile | Sum
