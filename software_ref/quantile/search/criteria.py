"""Score one discriminant exactly: its errors, its threshold and its Fisher criterion.

In every array here, the first `boundary` frames belong to class 0 and the rest to class 1.
"""

import numpy as np

from software_ref.arrays import Floats
from software_ref.compute.compiled import kernel

# Two values of f that are closer than this share of the data's magnitude are equal but for
# rounding, and no threshold is put between them.
RESOLUTION = 1e-12


@kernel()
def z_errors(f: Floats, boundary: int) -> int:
    """As in the paper, f = 0 counts against either class."""
    return int(np.sum(f[:boundary] >= 0) + np.sum(f[boundary:] <= 0))


@kernel()
def b_errors(f: Floats, boundary: int, min_gap: float) -> tuple[int, float]:
    """The fewest errors of any threshold, and the middle of the widest gap that attains them."""
    order = np.argsort(f)
    errors = boundary
    fewest, widest, threshold = errors, 0.0, f[order[0]] - 1.0
    for place in range(f.size):
        errors += -1 if order[place] < boundary else 1
        value = f[order[place]]
        if place == f.size - 1:
            if errors < fewest:
                fewest, threshold = errors, value + 1.0
            break
        gap = f[order[place + 1]] - value
        if gap > min_gap and (errors < fewest or (errors == fewest and gap > widest)):
            fewest, widest, threshold = errors, gap, value + gap / 2
    return fewest, threshold


@kernel(inline="always")
def _ratio(distance: float, variance: float) -> float:
    if distance == 0:
        return 0.0
    return distance * distance / variance if variance > 0 else np.inf


@kernel()
def fisher_ceiling(
    means: tuple[float, float, float, float], variance0: float, variance1: float, fit: bool
) -> float:
    """The largest value of the paper's criterion (8), or (9) unless `fit`, that is possible.

    `means` holds the lowest and highest mean of class 0, then of class 1, and the variances are
    floors. With exact moments this is the criterion itself.
    """
    low0, high0, low1, high1 = means
    if fit:
        return _ratio(max(high1 - low0, high0 - low1), variance0 + variance1)
    rising = min(_ratio(min(low0, 0.0), variance0), _ratio(max(high1, 0.0), variance1))
    falling = min(_ratio(max(high0, 0.0), variance0), _ratio(min(low1, 0.0), variance1))
    return max(rising, falling)


@kernel(fastmath={"reassoc"})
def _moments(f: Floats, min_gap: float) -> tuple[float, float]:
    total = 0.0
    for frame in range(f.size):
        total += f[frame]
    mean = total / f.size
    squares = 0.0
    for frame in range(f.size):
        squares += (f[frame] - mean) ** 2
    variance = squares / (f.size - 1)
    return mean if abs(mean) > min_gap else 0.0, variance if variance > min_gap**2 else 0.0


@kernel()
def fisher(f: Floats, boundary: int, fit: bool, min_gap: float) -> float:
    """Moments below `min_gap` are rounding noise, whose ratio could be anything."""
    mean0, variance0 = _moments(f[:boundary], min_gap)
    mean1, variance1 = _moments(f[boundary:], min_gap)
    if abs(mean1 - mean0) <= min_gap:
        return 0.0
    return fisher_ceiling((mean0, mean0, mean1, mean1), variance0, variance1, fit)
