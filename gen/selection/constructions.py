"""The cheapest known circuit for one window of ranks."""

from collections.abc import Iterator
from functools import cache

from gen.selection.circuit import MinMaxBuilder, MinMaxCircuit, cost, dual
from gen.selection.table import network_circuit, table
from gen.selection.window import RankWindow


@cache
def cheapest(window: RankWindow) -> MinMaxCircuit:
    """A circuit whose outputs are the ranks of `window`."""
    if window.size == 1:
        return MinMaxCircuit(1, (), (0,))
    if window.mirrored() < window:
        return dual(cheapest(window.mirrored()))
    if window in table():  # holds only networks that beat every construction
        return network_circuit(table()[window], window)
    return min(constructions(window), key=cost)


def constructions(window: RankWindow) -> Iterator[MinMaxCircuit]:
    """Circuits for `window`, of two or more values, that do not use its own table entry."""
    for split in range((window.size + 1) // 2, window.size):
        yield merge_tree(window, split)
    spare = 2 * aligned_split(window.size) - window.size
    for offset in dict.fromkeys((0, spare // 2, spare)):
        yield _pairwise(window, offset)


def aligned_split(size: int) -> int:
    """The largest power of two below `size`."""
    return 1 << (size - 1).bit_length() - 1


def _pairwise(window: RankWindow, offset: int) -> MinMaxCircuit:
    """The pairwise sorter, padded to a power of two with `offset` −∞ below and +∞ above."""
    strides = [1 << bit for bit in range((window.size - 1).bit_length())]
    channels = range(offset, offset + window.size)
    pairs = [(low, low + stride) for stride in strides for low in channels if not low & stride]
    for stride in reversed(strides):
        for reach in (wider - stride for wider in reversed(strides) if wider > stride):
            pairs += [(low, low + reach) for low in channels if low & stride]
    return network_circuit(((a - offset, b - offset) for a, b in pairs if b in channels), window)


def merge_tree(window: RankWindow, split: int) -> MinMaxCircuit:
    """Find the ranks that matter on either side of `split`, then merge them."""
    builder = MinMaxBuilder(window.size)
    left, right = (
        builder.place(cheapest(window.within(len(part))), part)
        for part in (range(split), range(split, window.size))
    )
    return builder.circuit(merge_window(builder, window, split, left, right))


def merge_window(
    builder: MinMaxBuilder, window: RankWindow, split: int, left: list[int], right: list[int]
) -> list[int]:
    """Get `window` from the windows within it of `split` values and of the rest."""
    dropped = window.within(split).first + window.within(window.size - split).first - 2
    return _merge(builder, left, right)[window.first - 1 - dropped : window.last - dropped]


def _merge(builder: MinMaxBuilder, left: list[int], right: list[int]) -> list[int]:
    """Batcher's odd-even merge of two sorted lists of any lengths."""
    if not left or not right:
        return left + right
    if len(left) == len(right) == 1:
        return list(builder.compare(left[0], right[0]))
    evens = _merge(builder, left[::2], right[::2])
    odds = _merge(builder, left[1::2], right[1::2])
    merged = evens[:1]
    for odd, even in zip(odds, evens[1:], strict=False):
        merged += builder.compare(odd, even)
    return merged + odds[len(evens) - 1 :] + evens[len(odds) + 1 :]
