"""What a caller may ask for."""

import operator
from collections.abc import Sequence
from typing import NamedTuple

from gen.selection.window import RankWindow

MAX_INPUTS = 32


class Request(NamedTuple):
    """The `rank`-th smallest value on the distinct wires `inputs`; rank 1 is the minimum."""

    inputs: tuple[int, ...]
    rank: int

    @property
    def window(self) -> RankWindow:
        """The one rank asked for, without the wires."""
        return RankWindow(len(self.inputs), self.rank, self.rank)


def validated(input_count: int, requests: Sequence[Request]) -> tuple[int, list[Request]]:
    """Return the arguments as plain integers with inputs in order, or raise `ValueError`."""
    input_count = _integer(input_count, "input_count")
    if input_count < 0:
        raise ValueError(f"input_count must not be negative, got {input_count}")
    return input_count, [
        _validated_request(request, input_count, f"request {index}")
        for index, request in enumerate(requests)
    ]


def _validated_request(request: Request, input_count: int, name: str) -> Request:
    inputs = sorted(_integer(wire, f"{name}: a wire") for wire in request.inputs)
    rank = _integer(request.rank, f"{name}: rank")
    if not 1 <= len(inputs) <= MAX_INPUTS:
        raise ValueError(f"{name}: expected 1 to {MAX_INPUTS} inputs, got {len(inputs)}")
    for wire in inputs:
        if not 0 <= wire < input_count:
            raise ValueError(f"{name}: wire {wire} is not one of the {input_count} inputs")
        if inputs.count(wire) > 1:
            raise ValueError(f"{name}: wire {wire} is listed more than once")
    if not 1 <= rank <= len(inputs):
        raise ValueError(f"{name}: expected a rank from 1 to {len(inputs)}, got {rank}")
    return Request(tuple(inputs), rank)


def _integer(value: int, name: str) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise ValueError(f"{name} must be an integer, got {value!r}") from None
