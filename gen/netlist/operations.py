"""What each operation means, on values and on intervals."""

import itertools
from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from software_ref.arrays import Integers


class Op(StrEnum):
    """What a node computes."""

    INPUT = "input"
    CONSTANT = "constant"
    MIN = "min"
    MAX = "max"
    ADD = "add"
    SUBTRACT = "subtract"
    DOUBLE = "double"
    GREATER = "greater"
    SELECT = "select"
    REGISTER = "register"


class Interval(NamedTuple):
    """The least and the most that a value can be."""

    low: int
    high: int


class Meaning(NamedTuple):
    """An operation's arithmetic."""

    arity: int
    apply: Callable[..., Integers]
    commutes: bool = False


MEANINGS = {
    Op.MIN: Meaning(2, np.minimum, commutes=True),
    Op.MAX: Meaning(2, np.maximum, commutes=True),
    Op.ADD: Meaning(2, np.add, commutes=True),
    Op.SUBTRACT: Meaning(2, np.subtract),
    Op.DOUBLE: Meaning(1, lambda value: 2 * value),
    Op.GREATER: Meaning(2, lambda left, right: (left > right).astype(np.int64)),
    Op.SELECT: Meaning(3, np.where),
    Op.REGISTER: Meaning(1, lambda value: value),
}


def result_interval(op: Op, operands: Sequence[Interval]) -> Interval:
    """Every operation is monotone in each operand, so its extremes lie at their ends."""
    corners = np.array(list(itertools.product(*operands)), dtype=np.int64)
    results = MEANINGS[op].apply(*corners.T)
    return Interval(int(results.min()), int(results.max()))
