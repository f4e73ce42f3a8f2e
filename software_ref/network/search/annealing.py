"""Anneal balanced power-of-two weights that imitate a teacher at little cost in logic.

The features are `bands` bands and then quantiles. The fit is weighted least squares at the best
scale, so a move is judged in constant time from cumulative sums of the features' Gram matrix.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from software_ref.arrays import Floats, Integers
from software_ref.compute.compiled import kernel

Generator: TypeAlias = NDArray[np.uint64]


class Problem(NamedTuple):
    """The least-squares fit of whole weights to a teacher's scores."""

    gram: Floats  # cumulative along both axes, from a row and a column of zeros
    pull: Floats  # the cumulative covariance of the features with the teacher, of variance 1
    bands: int
    spans: Integers  # each quantile's first band, and the band after its last


@kernel(inline="always")
def _edge_cost(position: int) -> float:
    """A change on a round number depends on few bits of the bin counter."""
    cost = 1.5
    for _ in range(5):
        if position & 1:
            break
        position >>= 1
        cost -= 0.22
    return cost


@kernel(inline="always")
def _local_cost(weights: Integers, edges: Floats, start: int, stop: int, bands: int) -> float:
    """Roughly, the cells that decode the changes of weight from `start` to `stop`."""
    if start >= bands:
        return float(edges[start + 1]) if weights[start] else 0.0
    cost = 0.0
    for position in range(max(start, 1), stop + 1):
        before, after = weights[position - 1], weights[position] if position < bands else 0
        if before != after:
            resized = before != 0 and after != 0 and abs(before) != abs(after)
            cost += edges[position] * (1.5 if resized and before * after < 0 else 1.0)
    return cost


@kernel(inline="always")
def _allowed(weights: Integers, start: int, stop: int, change: int, largest: int) -> bool:
    for position in range(start, stop):
        size = abs(weights[position] + change)
        if size > largest or size & (size - 1):
            return False
    return True


@kernel()
def _one_lane(weights: Integers, spans: Integers, bands: int, taken: Integers) -> bool:
    """No two neurons overlap, so that all pass through one register into one accumulator."""
    taken.fill(0)
    for quantile in range(len(spans)):
        if weights[bands + quantile]:
            for position in range(spans[quantile, 0], spans[quantile, 1]):
                if taken[position] or weights[position]:
                    return False
                taken[position] = 1
    return True


@kernel(inline="always")
def _draw(generator: Generator, count: int) -> int:
    """A number below `count`, from a linear congruential generator: NumPy's is too slow here."""
    generator[0] = generator[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return int(np.int64(generator[0] >> np.uint64(33)) * count >> 31)


@kernel(inline="always")
def _pick_quantile(generator: Generator, active: Integers, used: int, bands: int) -> int:
    """One that is in use, or one near it in the spectrum, or any."""
    choice = _draw(generator, 5) if used else 4
    if choice < 4:
        near = _draw(generator, 17) - 8 if choice == 3 else 0
        return min(max(int(active[_draw(generator, used)]) + near, bands), active.size - 1)
    return bands + _draw(generator, active.size - bands)


@kernel(inline="always")
def _pick_band(generator: Generator, landmarks: Integers, changes: int) -> int:
    """Usually one beside a change of weight."""
    if changes and _draw(generator, 4):
        return max(int(landmarks[_draw(generator, changes)]) - _draw(generator, 2), 0)
    return _draw(generator, landmarks.size)


@kernel()
def _survey(
    weights: Integers, bands: int, landmarks: Integers, active: Integers
) -> tuple[int, int]:
    """List the changes of weight, and the quantiles in use."""
    changes = used = 0
    for position in range(bands):
        if weights[position] != (weights[position - 1] if position else 0):
            landmarks[changes] = position
            changes += 1
    for position in range(bands, weights.size):
        if weights[position]:
            active[used] = position
            used += 1
    return changes, used


@kernel(inline="always")
def _shared(gram: Floats, start: int, stop: int, other_start: int, other_stop: int) -> float:
    """The covariance of two blocks' sums."""
    upper = gram[stop, other_stop] - gram[stop, other_start]
    return float(upper - gram[start, other_stop] + gram[start, other_start])


@kernel()
def anneal(problem: Problem, largest: int, price: float, moves: int, seed: int) -> Integers:
    """Minimise log(unexplained variance) + price · cells. A move raises and lowers alike."""
    gram, pull, bands, spans = problem
    features = pull.size - 1
    edges = np.empty(features + 1)
    for position in range(bands + 1):
        edges[position] = _edge_cost(position)
    for quantile in range(len(spans)):
        edges[bands + 1 + quantile] = 0.5 + edges[spans[quantile, 0]] + edges[spans[quantile, 1]]
    weights, best = np.zeros(features, np.int64), np.zeros(features, np.int64)
    landmarks, active = np.empty(bands, np.int64), np.empty(features, np.int64)
    taken = np.empty(bands, np.int64)
    coupling = np.zeros(features + 1)  # cumulative gram @ weights
    covariance = variance = cells = 0.0
    mass = changes = used = 0
    energy, best_energy = np.inf, np.inf
    generator = np.full(1, seed, np.uint64)
    temperature, cooling = 0.004 + 1.2 * price, 0.1 ** (1 / moves)

    for _ in range(moves):
        temperature *= cooling
        # Two aligned blocks of bands, or quantiles, of like size.
        size = 1 << _draw(generator, 6)
        if features > bands and _draw(generator, 3) == 0:
            one, size = _pick_quantile(generator, active, used, bands), 1
        else:
            one = _pick_band(generator, landmarks, changes) & -size
        other_size = max(size << 2 >> _draw(generator, 5), 1)
        if features > bands and size <= 4 and _draw(generator, 2):
            other, other_size = _pick_quantile(generator, active, used, bands), 1
        else:
            other = _pick_band(generator, landmarks, changes) & -other_size
        up = (1 << _draw(generator, 3)) * (2 * _draw(generator, 2) - 1)
        if weights[one] and _draw(generator, 3) == 0:
            up = -weights[one]
        down = -up * size // other_size
        one_stop, other_stop = one + size, other + other_size
        if (
            up * size + down * other_size != 0
            or one < bands < one_stop
            or other < bands < other_stop
            or (one < other_stop and other < one_stop)
            or not _allowed(weights, one, one_stop, up, largest)
            or not _allowed(weights, other, other_stop, down, largest)
        ):
            continue

        new_covariance = covariance + up * (pull[one_stop] - pull[one])
        new_covariance += down * (pull[other_stop] - pull[other])
        new_variance = variance + 2 * up * (coupling[one_stop] - coupling[one])
        new_variance += 2 * down * (coupling[other_stop] - coupling[other])
        new_variance += up * up * _shared(gram, one, one_stop, one, one_stop)
        new_variance += down * down * _shared(gram, other, other_stop, other, other_stop)
        new_variance += 2 * up * down * _shared(gram, one, one_stop, other, other_stop)
        if new_variance <= 1e-9 or new_covariance < -1e-12:
            continue
        misfit = np.log(max(1 - new_covariance**2 / new_variance, 0.0) + 0.02)
        limit = energy - temperature * np.log((_draw(generator, 2**20) + 1) / 2**20)
        if misfit + price * (cells - 6) > limit:
            continue

        new_cells, new_mass = cells, mass
        for start, stop, step in ((one, one_stop, up), (other, other_stop, down)):
            new_cells -= _local_cost(weights, edges, start, stop, bands)
            for position in range(start, stop):
                new_mass += abs(weights[position] + step) - abs(weights[position])
                weights[position] += step
            new_cells += _local_cost(weights, edges, start, stop, bands)
        new_cells += np.log2((new_mass + 1) / (mass + 1))  # the accumulator's width
        new_energy = misfit + price * new_cells
        if new_mass == 0 or new_energy > limit or not _one_lane(weights, spans, bands, taken):
            for start, stop, step in ((one, one_stop, up), (other, other_stop, down)):
                for position in range(start, stop):
                    weights[position] -= step
            continue

        covariance, variance, cells, mass = new_covariance, new_variance, new_cells, new_mass
        energy = new_energy
        for position in range(features + 1):
            coupling[position] += up * (gram[one_stop, position] - gram[one, position]) + down * (
                gram[other_stop, position] - gram[other, position]
            )
        changes, used = _survey(weights, bands, landmarks, active)
        if energy < best_energy - 1e-12:
            best_energy = energy
            for position in range(features):
                best[position] = weights[position]
    return best
