"""Signals whose width and sign follow from the values that they must hold."""

from typing import Any, NamedTuple, TypeAlias

import myhdl

# MyHDL has no type annotations; these names say what is meant.
Signal: TypeAlias = Any
Block: TypeAlias = Any


class Shape(NamedTuple):
    """The width and sign of a signal."""

    bits: int
    signed: bool

    @classmethod
    def holding(cls, low: int, high: int) -> "Shape":
        """The narrowest that holds `low` to `high`."""
        if low >= 0:
            return cls(max(high.bit_length(), 1), False)
        # MyHDL has no signed signal of one bit.
        return cls(max((~low).bit_length(), max(high, 1).bit_length()) + 1, True)

    @classmethod
    def of(cls, signal: Signal) -> "Shape":
        """That of a MyHDL signal."""
        return cls(len(signal), signal.min is not None and signal.min < 0)

    @property
    def low(self) -> int:
        """The least value that it holds."""
        return -(1 << (self.bits - 1)) if self.signed else 0

    @property
    def high(self) -> int:
        """The greatest value that it holds."""
        return (1 << (self.bits - self.signed)) - 1

    def join(self, other: "Shape") -> "Shape":
        """The narrowest that holds the values of both."""
        return self.holding(min(self.low, other.low), max(self.high, other.high))

    def in_bytes(self) -> "Shape":
        """Widened to whole bytes, as AXI4-Stream has `tdata`."""
        return self._replace(bits=-(-self.bits // 8) * 8)

    def signal(self) -> Signal:
        """A new MyHDL signal, at 0."""
        if self.bits == 1:
            return myhdl.Signal(False)
        # It wraps as a wire does: operands settle one by one, and may briefly not fit together.
        return myhdl.Signal(myhdl.modbv(0, min=self.low, max=self.high + 1))


BIT = Shape(1, signed=False)
