"""Group similar neurons into a binary tree, by repeated 2-means."""

from typing import TypeAlias

import numpy as np

from software_ref.arrays import Integers
from software_ref.compute.compiled import kernel
from software_ref.quantile.search.sketches import Singles

# A node, the first of the 2 · (leaves − 1) nodes kept for its descendants, and the ends of its
# slice of the leaves. Branches share nothing, so threads can grow them at once.
Branch: TypeAlias = tuple[int, int, int, int]

_FITTED = 128  # members of a large cluster that place its two centres
_ROUNDS = 2


@kernel(fastmath=True, inline="always")
def _farthest(points: Singles, members: Integers, every: int, origin: int) -> int:
    farthest, largest = origin, np.float32(0)
    for place in range(0, members.size, every):
        member, distance = members[place], np.float32(0)
        for axis in range(points.shape[1]):
            distance += (points[member, axis] - points[origin, axis]) ** 2
        if distance > largest:
            farthest, largest = member, distance
    return farthest


@kernel(fastmath=True, inline="always")
def _side(points: Singles, member: int, centres: Singles) -> int:
    lean = np.float32(0)
    for axis in range(points.shape[1]):
        one, other = centres[0, axis], centres[1, axis]
        lean += (other - one) * (np.float32(2) * points[member, axis] - one - other)
    return int(lean > 0)


@kernel(fastmath=True)
def _split(points: Singles, members: Integers, centres: Singles, sums: Singles) -> int:
    """Reorder `members` into two clusters, and return the size of the first."""
    if members.size == 2:
        return 1
    axes, every = points.shape[1], -(-members.size // _FITTED)
    one = _farthest(points, members, every, members[0])
    other = _farthest(points, members, every, one)
    for axis in range(axes):
        centres[0, axis], centres[1, axis] = points[one, axis], points[other, axis]
    for _ in range(_ROUNDS if members.size > 3 else 0):
        sums.fill(0)
        count = seconds = 0
        for place in range(0, members.size, every):
            member = members[place]
            side = _side(points, member, centres)
            for axis in range(axes):
                sums[side, axis] += points[member, axis]
            count, seconds = count + 1, seconds + side
        for axis in range(axes):
            centres[0, axis] = sums[0, axis] * np.float32(1 / max(count - seconds, 1))
            centres[1, axis] = sums[1, axis] * np.float32(1 / max(seconds, 1))
    size = 0
    for place in range(members.size):
        member = members[place]
        if _side(points, member, centres) == 0:
            members[place], members[size] = members[size], member
            size += 1
    return size if 0 < size < members.size else int(members.size // 2)


@kernel()
def grow(
    points: Singles,
    leaves: Integers,
    branch: Branch,
    largest: int,
    child: Integers,
    neuron: Integers,
) -> list[Branch]:
    """Split a branch until no cluster has more than `largest` leaves; return those not single."""
    centres = np.empty((2, points.shape[1]), np.float32)
    sums = np.empty((2, points.shape[1]), np.float32)
    pending = [branch]
    unsplit = pending[:0]
    while pending:
        node, free, start, stop = pending.pop()
        if stop - start == 1:
            neuron[node] = leaves[start]
        elif stop - start <= largest:
            unsplit.append((node, free, start, stop))
        else:
            size = _split(points, leaves[start:stop], centres, sums)
            child[node] = free
            pending.append((free + 1, free + 2 * size, start + size, stop))
            pending.append((free, free + 2, start, start + size))
    return unsplit
