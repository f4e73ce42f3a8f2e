"""A step of an integer model, and the streams between steps."""

from typing import NamedTuple, Protocol

from software_ref.arrays import Integers


class Format(NamedTuple):
    """The interval of a stream's values, whatever the input, and the size of its frames."""

    low: int
    high: int
    beats: int = 1
    highest_exponent: int = 0  # 0 where frames carry no exponent


class Frames(NamedTuple):
    """What a stream carries between two resets."""

    values: Integers  # frames × beats
    exponents: Integers | None = None  # one a frame: its amplitudes stand for value · 2^exponent


class Step(Protocol):
    """Integers in, integers out. `gen.verilog.to_rtl` turns a step into hardware."""

    @property
    def output(self) -> Format:
        """The stream that the step gives."""

    def __call__(self, given: Frames, /) -> Frames:
        """All that the step gives for all that it takes after a reset."""
