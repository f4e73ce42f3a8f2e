"""The training frames, laid out for the search and coded as integers that are cheap to compare."""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from software_ref.arrays import Floats, Integers
from software_ref.compute.compiled import kernel
from software_ref.compute.workers import Workers
from software_ref.quantile.search.simd import LANES

Codes: TypeAlias = NDArray[np.unsignedinteger[Any]]

_SLACK_SHARE = 1 / 800  # of a typical frame's span


@kernel(inline="always")
def padded(frames: int) -> int:
    """A count of frames, rounded up to whole vector registers."""
    return (frames + LANES - 1) // LANES * LANES


class SearchRows(NamedTuple):
    """Arrays are (bins × places). Class 0 comes first, and each class is padded to LANES."""

    sizes: tuple[int, int]
    values: Floats
    ranks: Codes  # of each bin among the different values of its frame
    codes: Codes  # height above the frame's lowest in steps, with order and ties kept exactly
    step: float
    slack: int  # how far a difference of two codes may lie from that of their values
    typical_span: float  # of a frame's values
    magnitude: float  # of the largest value

    @property
    def classes(self) -> tuple[slice, slice]:
        second = padded(self.sizes[0])
        return slice(0, self.sizes[0]), slice(second, second + self.sizes[1])


def code_frames(class0: Floats, class1: Floats, workers: Workers) -> SearchRows:
    """The step is a power of two, so that whole-numbered data has no slack.

    Codes have 16 bits, unless an outlier or a crowd of bins leaves those too coarse to prune.
    """
    sizes, bins = (len(class0), len(class1)), class0.shape[1]
    second = padded(sizes[0])
    places = second + padded(sizes[1])
    rows = np.zeros((places, bins))
    means = workers.map(lambda own: own.mean(axis=0), (class0, class1))
    lean = means[1] - means[0]

    def arrange(which: int) -> tuple[Floats, Floats]:
        # Frames that resemble the other class come first, so that counts of errors stop early.
        own = (class0, class1)[which]
        order = np.argsort(own @ (lean - lean.mean()) * (2 * which - 1), kind="stable")
        target = rows[which * second :][: len(own)]
        np.take(own, order, axis=0, out=target, mode="clip")
        return target.min(axis=1), target.max(axis=1)

    lows, highs = np.hstack(workers.map(arrange, (0, 1)))
    typical = float(np.median(highs - lows))
    values = np.empty((bins, places))
    for dtype in (np.uint16, np.uint32):
        room = np.iinfo(dtype).max // 2 - bins
        step = 2.0 ** math.ceil(math.log2(max((highs - lows).max(), 1e-290) / room))
        ranks, codes = np.empty((2, bins, places), dtype)
        slack = _code(rows, step, (values, ranks, codes), workers)
        if slack * step <= _SLACK_SHARE * typical:
            break
    magnitude = float(max(highs.max(), -lows.min()))
    return SearchRows(sizes, values, ranks, codes, step, slack, typical, magnitude)


_Outputs: TypeAlias = tuple[Floats, Codes, Codes]


def _code(rows: Floats, step: float, outputs: _Outputs, workers: Workers) -> int:
    def code(part: slice) -> float:
        return _code_rows(rows[part], np.argsort(rows[part], axis=1), part.start, step, outputs)

    return math.ceil(max(workers.share(code, len(rows))))


@kernel()
def _code_rows(rows: Floats, order: Integers, start: int, step: float, outputs: _Outputs) -> float:
    values, ranks, codes = outputs
    slack = 0.0
    for frame in range(len(rows)):
        place = start + frame
        previous = lowest = rows[frame, order[frame, 0]]
        rank, code, least, most = 0, 0, 0.0, 0.0
        for column in order[frame]:
            value = rows[frame, column]
            if value > previous:  # values that differ but round alike are pushed apart
                steps = (value - lowest) / step
                rank, code, previous = rank + 1, max(code + 1, int(steps)), value
                least, most = min(least, code - steps), max(most, code - steps)
            values[column, place], ranks[column, place], codes[column, place] = value, rank, code
        slack = max(slack, most - least)
    return slack
