"""An and-inverter graph, in which a core, its specification and all that is said of them meet.

A literal is twice a node's number, plus one if inverted. Operands come before their users.
"""

from collections.abc import Container, Iterable
from functools import reduce

FALSE, TRUE = 0, 1


def nodes_of(literals: Iterable[int]) -> set[int]:
    """The nodes behind these literals, constants aside."""
    return {literal >> 1 for literal in literals} - {0}


class LogicGraph:
    """Gates over variables. Each method returns a literal, and equal gates are made once."""

    def __init__(self) -> None:
        self.gates: list[tuple[int, int] | None] = [None]  # None for the constant and each variable
        self._known: dict[tuple[int, int], int] = {}

    def variable(self) -> int:
        """A new free variable."""
        self.gates.append(None)
        return 2 * len(self.gates) - 2

    def variables(self, count: int) -> tuple[int, ...]:
        """So many new free variables."""
        return tuple(self.variable() for _ in range(count))

    def both(self, left: int, right: int) -> int:
        """left and right."""
        if left > right:
            left, right = right, left
        if left == FALSE or left == right ^ 1:
            return FALSE
        if left in (TRUE, right):
            return right
        gate = left, right
        if (literal := self._known.get(gate)) is None:
            literal = self._known[gate] = 2 * len(self.gates)
            self.gates.append(gate)
        return literal

    def either(self, left: int, right: int) -> int:
        """left or right."""
        return self.both(left ^ 1, right ^ 1) ^ 1

    def implies(self, premise: int, conclusion: int) -> int:
        """The conclusion, or not the premise."""
        return self.either(premise ^ 1, conclusion)

    def choose(self, flag: int, yes: int, no: int) -> int:
        """`yes` if flag, else `no`."""
        if yes == no == TRUE:
            return TRUE
        return self.either(self.both(flag, yes), self.both(flag ^ 1, no))

    def same(self, left: int, right: int) -> int:
        """left equals right."""
        return self.choose(left, right, right ^ 1)

    def all(self, literals: Iterable[int]) -> int:
        """True if every literal is."""
        return reduce(self.both, literals, TRUE)

    def any(self, literals: Iterable[int]) -> int:
        """True if some literal is."""
        return reduce(self.either, literals, FALSE)

    def cone(self, literals: Iterable[int], stop: Container[int] = ()) -> list[int]:
        """The nodes that these literals depend on, in order, down to and including `stop`."""
        seen = nodes_of(literals)
        pending = list(seen)
        while pending:
            node = pending.pop()
            if node not in stop:
                for operand in self.gates[node] or ():
                    if operand >> 1 not in seen:
                        seen.add(operand >> 1)
                        pending.append(operand >> 1)
        return sorted(seen)
