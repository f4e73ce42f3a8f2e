"""Runs of consecutive ranks, the unit in which partial sorts are built and shared."""

from typing import NamedTuple


class RankWindow(NamedTuple):
    """Ranks `first` to `last`, inclusive and in order, of `size` values."""

    size: int
    first: int
    last: int

    def mirrored(self) -> "RankWindow":
        """The same ranks counted from the top."""
        return RankWindow(self.size, self.size + 1 - self.last, self.size + 1 - self.first)

    def within(self, part_size: int) -> "RankWindow":
        """The ranks of a subset of the values that can end up in this window."""
        others = self.size - part_size
        return RankWindow(part_size, max(1, self.first - others), min(part_size, self.last))

    def cut(self, wires: list[int], inner: "RankWindow") -> list[int]:
        """Of the wires that carry this window, those that carry `inner`."""
        return wires[inner.first - self.first : inner.last - self.first + 1]
