"""The sizes, shifts and intervals that a core is built to, and the order of its work."""

from dataclasses import dataclass
from typing import NamedTuple

# The phases of a frame. Those from WAYS to CENTRES each read rows of the ROM.
LOAD, WAYS, INPUTS, RESERVOIR, PROJECTION, FACTORS, CENTRES, ANSWER = range(8)
PHASE_BITS = 3
# The steps of a row: its weights, the two bytes of its word, and waiting for its result.
WEIGHT, HIGH, LOW, WAIT = range(4)

WORD_BITS = 16
MAX_STATES = 256  # a transition names its source in one byte


class Span(NamedTuple):
    """Neighbouring operands of a row."""

    first: int
    length: int
    tap: int | None  # frames back in the history; None for the codes or the projection
    rests: bool = False  # before time 0 it reads 0, not time 0


@dataclass(frozen=True)
class CoreLayout:
    """All that the parts of a conceptor core must know of a model, but for its ROM."""

    bins: int
    channels: int
    neurons: int
    input_taps: tuple[int, ...]
    state_taps: tuple[int, ...]
    dimensions: int
    groups: int
    rank: int
    states: int
    states_per_class: int
    transitions: int  # in the ROM, where every state has at least one
    jump: int
    lag: int
    biased: bool
    shifts: dict[int, int]  # of each phase from INPUTS to CENTRES
    sums: tuple[int, int]  # holds every partial sum of every row, whatever the operands
    levels: tuple[int, int]  # and every shifted sum with its offset, before it saturates

    @property
    def classes(self) -> int:
        """How many classes there are."""
        return self.states // self.states_per_class

    @property
    def spans(self) -> dict[int, list[Span]]:
        """What a row of each phase multiplies its weights by."""
        channels, neurons = self.channels, self.neurons
        tapped = [Span(0, channels, tap) for tap in self.input_taps]
        tapped += [Span(channels, neurons, tap) for tap in self.state_taps if neurons]
        recurrent = [Span(0, channels, 0), Span(channels, neurons, 1, rests=True)]
        projected = [Span(0, self.dimensions, None)]
        return {
            INPUTS: [Span(0, self.bins, None)],
            **({RESERVOIR: recurrent} if neurons else {}),
            PROJECTION: tapped,
            FACTORS: projected,
            CENTRES: projected,
        }

    @property
    def columns(self) -> int:
        """Of the widest vector that is stored. A gate's verdict follows the codes."""
        return max(self.bins + 1, self.channels + self.neurons, self.dimensions)

    @property
    def walked_bytes(self) -> int:
        """The transitions and the rows. The tables of tanh and of the bias follow them."""
        rows = {
            INPUTS: self.channels,
            RESERVOIR: self.neurons,
            PROJECTION: self.dimensions,
            FACTORS: self.groups * self.rank,
            CENTRES: self.states,
        }
        return 2 * self.transitions + sum(
            rows[phase] * (sum(span.length for span in spans) + 2)
            for phase, spans in self.spans.items()
        )
