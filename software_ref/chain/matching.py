"""Pair two lists of times, each time at most once."""

from collections.abc import Sequence


def match(ours: Sequence[float], theirs: Sequence[float], within: float) -> list[tuple[int, int]]:
    """As many pairs of indices as there can be, of times that ascend and lie `within` apart."""
    pairs, other = [], 0
    for index, time in enumerate(ours):
        while other < len(theirs) and theirs[other] < time - within:
            other += 1
        if other < len(theirs) and theirs[other] <= time + within:
            pairs.append((index, other))
            other += 1
    return pairs
