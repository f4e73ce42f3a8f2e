"""The microprogram of the filter bank: what its one accumulator does on each clock.

The RAM has a page of 32 words for each octave. The two latest values of a signal lie in a pair of
words that swap places on each of the octave's samples, so that nothing is ever moved.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from rtl.constants import Constant
from rtl.memories import Listing

OPERANDS = NOTHING, PLUS, MINUS, SAMPLE = (
    Constant("NOTHING", 0, "operand: 0"),
    Constant("PLUS", 1, "operand: the word that the last instruction fetched"),
    Constant("MINUS", 2, "operand: that word, negated"),
    Constant("SAMPLE", 3, "operand: the next sample, once there is one"),
)
ADD = 0  # the action that only adds the operand
ACTIONS = LOAD, FLOOR, KEEP_FIRST, END_SAMPLE, EMIT, EMIT_LAST = (
    Constant("LOAD", 1, "action: replace the accumulator with the operand"),
    Constant("FLOOR", 2, "action: give 0 for a negative sum"),
    Constant("KEEP_FIRST", 3, "action: store, for the first sample after a reset"),
    Constant("END_SAMPLE", 4, "action: start again after the next word, unless the frame is whole"),
    Constant("EMIT", 6, "action: give the accumulator's code, and clear it"),
    Constant("EMIT_LAST", 7, "action: the same, and start again after the next word"),
)
SLOT_BITS = 5
CONTROL_BITS = 8  # of a word, above its address
FIRST_SINGLE = 24  # the slots below it are pairs
_SMOOTHING_STEPS = 4
_HISTORY = 16  # the pairs of the input and of its means, after those of the resonators
_PEAKS, _CHANGE, _INPUT, _OUTPUT, _OFFSET = FIRST_SINGLE, 28, 29, 30, 31
_HEADING = """\
The filter bank's microprogram, an instruction a line. From the highest bit down: operand (2 bits),
action (3), halve the sum (1), store (1), add the turn to the page (1), page, slot (5).
The comment says what the accumulator does, and then what the RAM does on the same clock."""


class Place(NamedTuple):
    """A word of the RAM."""

    name: str
    slot: int
    page: int = 0
    in_turn: bool = False  # whether the page counts from the lower octave whose turn it is


@dataclass(frozen=True)
class Instruction:
    """An operation on the accumulator, and a fetch or a store on the same clock."""

    operand: int = NOTHING
    action: int = ADD
    halves: bool = False
    stores: bool = False
    place: Place | None = None
    meaning: str = ""

    def word(self, page_bits: int) -> int:
        """As the ROM holds it."""
        _, slot, page, in_turn = self.place or Place("", 0)
        control = self.operand << 6 | self.action << 3 | self.halves << 2 | self.stores << 1
        return ((control | in_turn) << page_bits | page) << SLOT_BITS | slot

    def __str__(self) -> str:
        access = "store" if self.stores or self.action == KEEP_FIRST else "fetch"
        return f"{self.meaning:<36}{f'{access} {self.place.name}' if self.place else ''}".rstrip()


class ResonatorProgram:
    """For each sample, the top octave and one lower octave in turn; after a frame, the codes.

    `feedback` holds a, from the highest channel down, of y = x/4 + a·y₁ − ¾·y₂. Each is −1, 0, ½
    or 1, and only the top octave has the first.
    """

    def __init__(self, octaves: int, feedback: Sequence[float]) -> None:
        self.octaves, self._feedback = octaves, feedback
        # One turn in 2^(octaves − 1) falls to no octave, and works on a spare page.
        self.pages = octaves + (octaves > 1)
        self.page_bits = max(self.pages - 1, 1).bit_length()
        self.instructions: list[Instruction] = []
        self._clock = -1  # of the latest operation

        offset, given = Place("the first sample", _OFFSET), Place("x", _INPUT)
        self._operate("take a sample", SAMPLE, LOAD)
        self._operate("", action=KEEP_FIRST)
        self._edit(self._clock, place=offset)
        self._operate("subtract", MINUS, place=offset)
        self._store(given)
        self._octave(given, lower=False)
        if octaves > 1:
            self._octave(Place("the output of the octave above", _OUTPUT, 0, True), lower=True)
        self._operate("end of the sample", action=END_SAMPLE)
        self.sample_clocks = self._clock + 2
        self._codes()

    def file(self) -> Listing:
        """The ROM's contents."""
        rows = [([each.word(self.page_bits)], str(each)) for each in self.instructions]
        return Listing(_HEADING, rows)

    def _octave(self, given: Place, lower: bool) -> None:
        def own(name: str, slot: int) -> Place:
            return Place(f"{name} of the {'lower' if lower else 'top'} octave", slot, lower, lower)

        change = own("x - x2", _CHANGE)
        self._operate("load", PLUS, LOAD, given)
        self._operate("subtract", MINUS, place=own("x2", _HISTORY))
        self._store(change)
        for channel in range(lower, len(self._feedback)):
            if channel > lower:
                self._operate("load", PLUS, LOAD, change)
            for second in (0, 1):
                name, slot = f"of resonator {channel}{'ab'[second]}", 4 * channel + 2 * second
                before, last = own(f"y2 {name}", slot), own(f"y1 {name}", slot + 1)
                self._resonate(self._feedback[channel], last, before)
            peak = own(f"peak {channel}", _PEAKS + channel)
            self._operate("subtract, down to 0 at most", MINUS, FLOOR, peak)
            self._operate("add", PLUS, place=peak)
            self._store(peak)
        self._operate("load", PLUS, LOAD, given)
        for step in range(_SMOOTHING_STEPS):
            name, slot = f"mean {step}" if step else "x", _HISTORY + 2 * step
            self._store(own(name, slot))
            self._operate("add and halve", PLUS, ADD, own(f"the last {name}", slot + 1), True)
        self._store(own("the output", _OUTPUT))

    def _resonate(self, feedback: float, last: Place, before: Place) -> None:
        self._operate("add and halve", PLUS, ADD, before, True)
        if feedback == 0.5:
            self._operate("add and halve", PLUS, ADD, last, True)
        else:
            self._operate("halve", halves=True)
        self._operate("subtract", MINUS, place=before)
        if abs(feedback) == 1:
            self._operate(*(("add", PLUS) if feedback > 0 else ("subtract", MINUS)), place=last)
        self._store(before._replace(name=before.name.replace("y2", "y")))

    def _codes(self) -> None:
        channels = [
            (octave, channel)
            for octave in reversed(range(self.octaves))
            for channel in reversed(range(octave > 0, len(self._feedback)))
        ]
        for octave, channel in channels:
            peak = Place(f"peak {channel} of octave {octave}", _PEAKS + channel, octave)
            self._operate("load", PLUS, LOAD, peak)
            self._operate(
                "give its code, and clear", action=EMIT if octave + channel else EMIT_LAST
            )
            self._store(peak)

    def _operate(
        self,
        meaning: str,
        operand: int = NOTHING,
        action: int = ADD,
        place: Place | None = None,
        halves: bool = False,
    ) -> None:
        """Add an operation on the first clock by which its operand can have been fetched."""
        if place:
            fetch = self._clock
            while self._at(fetch).place or any(
                later.place == place for later in self.instructions[fetch:]
            ):
                fetch += 1
            self._edit(fetch, place=place)
            self._clock = fetch
        self._clock += 1
        self._edit(self._clock, operand=operand, action=action, halves=halves, meaning=meaning)

    def _store(self, place: Place) -> None:
        """Store the result of the latest operation, on the clock after it."""
        self._edit(self._clock + 1, stores=True, place=place)

    def _at(self, clock: int) -> Instruction:
        self.instructions += [Instruction()] * (clock + 1 - len(self.instructions))
        return self.instructions[clock]

    def _edit(self, clock: int, **fields: object) -> None:
        self.instructions[clock] = replace(self._at(clock), **fields)  # type: ignore[arg-type]
