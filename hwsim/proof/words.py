"""Exact integer arithmetic on literals. A word is in two's complement, lowest bit first."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from hwsim.proof.logic import FALSE, TRUE, LogicGraph

Word: TypeAlias = tuple[int, ...]


def trimmed(bits: Sequence[int]) -> Word:
    """Without repeats of the sign bit."""
    width = len(bits)
    while width > 1 and bits[width - 1] == bits[width - 2]:
        width -= 1
    return tuple(bits[:width])


def unsigned(bits: Sequence[int]) -> Word:
    """The word of these bits, with no sign among them."""
    return trimmed([*bits, FALSE])


def constant(value: int) -> Word:
    """The word of a fixed number."""
    return trimmed([value >> place & 1 for place in range(value.bit_length() + 1)])


def resized(word: Word, width: int) -> tuple[int, ...]:
    """The lowest `width` bits."""
    return (word + word[-1:] * width)[:width]


def _aligned(left: Word, right: Word, spare: int = 0) -> Iterable[tuple[int, int]]:
    width = max(len(left), len(right)) + spare
    return zip(resized(left, width), resized(right, width), strict=True)


def equal(circuit: LogicGraph, left: Word, right: Word) -> int:
    """The literal of left = right."""
    return circuit.all(circuit.same(*bits) for bits in _aligned(left, right))


def add(circuit: LogicGraph, left: Word, right: Word, subtract: bool = False) -> Word:
    """left ± right, wide enough never to overflow."""
    carry, total = int(subtract), []
    for a, b in _aligned(left, right, spare=1):
        alike = circuit.same(a, b ^ subtract)
        total.append(circuit.same(alike, carry))
        carry = circuit.choose(alike, a, carry)
    return trimmed(total)


def at_least(circuit: LogicGraph, left: Word, right: Word) -> int:
    """The literal of left ≥ right."""
    *digits, (left_sign, right_sign) = _aligned(left, right)
    answer = TRUE
    for a, b in (*digits, (right_sign, left_sign)):
        answer = circuit.either(
            circuit.both(a, b ^ 1), circuit.both(circuit.either(a, b ^ 1), answer)
        )
    return answer


def within(circuit: LogicGraph, word: Word, low: int, high: int) -> int:
    """The literal of low ≤ word ≤ high."""
    return circuit.both(
        at_least(circuit, word, constant(low)), at_least(circuit, constant(high), word)
    )


def larger(circuit: LogicGraph, left: Word, right: Word) -> Word:
    """The larger of two words."""
    first = at_least(circuit, left, right)
    return trimmed([circuit.choose(first, *bits) for bits in _aligned(left, right)])


def combination(circuit: LogicGraph, terms: Iterable[tuple[int, Word]]) -> Word:
    """Σ weight · word."""
    total = constant(0)
    for weight, word in terms:
        for shift in range(abs(weight).bit_length()):
            if abs(weight) >> shift & 1:
                total = add(circuit, total, (FALSE,) * shift + word, subtract=weight < 0)
    return total


def look_up(circuit: LogicGraph, table: Sequence[int], index: Word, offset: int = 0) -> int:
    """table[index + offset], or a new variable where that lies outside the table."""

    def among(start: int, width: int) -> int:
        if start >= len(table) or start + (1 << width) <= 0:
            return circuit.variable()
        if not width:
            return table[start]
        upper = among(start + (1 << (width - 1)), width - 1)
        return circuit.choose(index[width - 1], upper, among(start, width - 1))

    digits = len(index) - 1
    return circuit.choose(index[-1], among(offset - (1 << digits), digits), among(offset, digits))
