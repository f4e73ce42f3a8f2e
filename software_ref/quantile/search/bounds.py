"""What the best discriminant under a pair of tree nodes could possibly achieve."""

import numpy as np

from software_ref.arrays import Integers
from software_ref.compute.compiled import kernel
from software_ref.quantile.search.criteria import fisher_ceiling
from software_ref.quantile.search.rows import Codes, padded
from software_ref.quantile.search.simd import LANES, count_excesses
from software_ref.quantile.search.sketches import SKETCH, Singles


@kernel(inline="always")
def _sure_errors(table: Codes, low: int, high: int, frames: int, level: int, allowed: int) -> int:
    """Frames where `low` − `high` exceeds `level`, or some count above `allowed`."""
    # Codes are unsigned, so below zero count the frames that are safe. Padding is never counted.
    safe = level < 0
    left, right = (high, low) if safe else (low, high)
    level = min(-level - 1 if safe else level, np.iinfo(table.dtype).max)
    count: int = count_excesses(table, left, right, level)
    errors = min(LANES, frames) - count if safe else count
    # The hardest frames settle most counts. Any later exit costs more in mispredicted branches.
    if errors > allowed:
        return errors
    for at in range(LANES, frames, LANES):
        count += count_excesses(table, left + at, right + at, level)
    return frames - count if safe else count


@kernel(inline="always")
def z_may_reach(
    table: Codes, starts: tuple[int, int, int, int], sizes: tuple[int, int], allowed: int
) -> bool:
    """Could a pair make at most `allowed` errors with θ = 0? Exact for two leaves.

    `starts` gives, for each class, where the two envelopes start whose difference must be small.
    """
    low0, high0, low1, high1 = starts
    errors = _sure_errors(table, low0, high0, sizes[0], -1, allowed)
    if errors <= allowed:
        errors += _sure_errors(table, low1, high1, sizes[1], -1, allowed - errors)
    return errors <= allowed


@kernel(inline="always")
def b_may_reach(
    table: Codes,
    starts: tuple[int, int, int, int],
    sizes: tuple[int, int],
    allowed: int,
    slack: tuple[int, int],
    exact_signs: bool,
    guess: int,
    stride: int,
    stack: Integers,
) -> bool:
    """Could a pair make at most `allowed` errors with some θ?

    Class 0's errors fall as θ rises and class 1's grow, so the counts at the two ends of an
    interval of θ bound all of it. Intervals are split outward from `guess` until none is left.
    """
    low0, high0, low1, high1 = starts
    last = np.iinfo(table.dtype).max + max(slack)
    first, floor0, floor1 = -last, 0, 0
    depth = 0
    while True:
        theta = (first + last) >> 1
        if first > guess:
            theta = min(theta, 2 * first - guess + stride)
        elif last < guess:
            theta = max(theta, 2 * last - guess - stride)
        else:
            theta = guess
        above, below = theta + slack[0], theta - slack[1]
        if exact_signs:  # no slack reaches across zero
            above, below = (above, max(below, 0)) if theta >= 0 else (min(above, -1), below)
        errors0 = _sure_errors(table, low0, high0, sizes[0], above, allowed - floor1)
        errors1 = _sure_errors(table, low1, high1, sizes[1], -below - 1, allowed - floor0)
        if errors0 + errors1 <= allowed:
            return True
        if theta < last and floor0 + errors1 <= allowed:
            stack[depth, 0], stack[depth, 1] = theta + 1, last
            stack[depth, 2], stack[depth, 3] = floor0, errors1
            depth += 1
        if theta > first and errors0 + floor1 <= allowed:
            last, floor0 = theta - 1, errors0
        elif depth:
            depth -= 1
            first, last = stack[depth, 0], stack[depth, 1]
            floor0, floor1 = stack[depth, 2], stack[depth, 3]
        else:
            return False


@kernel(inline="always")
def _ceiling_within(
    means: tuple[float, float, float, float],
    variance0: float,
    variance1: float,
    margin: float,
    fit: bool,
) -> float:
    widened = means[0] - margin, means[1] + margin, means[2] - margin, means[3] + margin
    deviation0 = max(np.sqrt(variance0) - margin, 0.0)
    deviation1 = max(np.sqrt(variance1) - margin, 0.0)
    return fisher_ceiling(widened, deviation0**2, deviation1**2, fit)


@kernel(fastmath={"reassoc", "nnan", "nsz"}, _nrt=False)
def sketch_ceiling(
    lows: Singles, highs: Singles, plus: int, minus: int, margin: float, fit: bool
) -> float:
    """A ceiling on the Fisher criterion, from the distance between two nodes' sketch boxes."""
    variance0 = variance1 = zero = np.float32(0)
    for axis in range(1, SKETCH):
        other = axis + SKETCH
        gap0 = max(lows[plus, axis] - highs[minus, axis], lows[minus, axis] - highs[plus, axis])
        gap1 = max(lows[plus, other] - highs[minus, other], lows[minus, other] - highs[plus, other])
        variance0 += max(gap0, zero) ** 2
        variance1 += max(gap1, zero) ** 2
    means = (
        float(lows[plus, 0] - highs[minus, 0]),
        float(highs[plus, 0] - lows[minus, 0]),
        float(lows[plus, SKETCH] - highs[minus, SKETCH]),
        float(highs[plus, SKETCH] - lows[minus, SKETCH]),
    )
    return _ceiling_within(means, float(variance0), float(variance1), margin, fit)


@kernel(fastmath={"reassoc"})
def _code_moments(plus: Codes, minus: Codes) -> tuple[float, float]:
    total = squares = 0.0
    for frame in range(plus.size):
        difference = float(np.int32(np.int32(plus[frame]) - np.int32(minus[frame])))
        total += difference
        squares += difference * difference
    mean = total / plus.size
    return mean, max(squares - total * mean, 0.0) / (plus.size - 1)


@kernel()
def leaf_ceiling(
    plus: Codes, minus: Codes, sizes: tuple[int, int], margin: float, fit: bool
) -> float:
    """A ceiling on the Fisher criterion of two neurons, tight to within the codes' slack."""
    start = padded(sizes[0])
    stop = start + sizes[1]
    mean0, variance0 = _code_moments(plus[: sizes[0]], minus[: sizes[0]])
    mean1, variance1 = _code_moments(plus[start:stop], minus[start:stop])
    means = mean0, mean0, mean1, mean1
    return _ceiling_within(means, variance0, variance1, margin, fit)
