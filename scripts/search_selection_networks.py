"""Search for small selection networks and write those that beat the constructions to the table.

A trial starts from a seed network, freezes its first comparators, and anneals the rest against
the 0-1 vectors that the frozen part lets through. Every comparator leaves its min on the lower
channel, so a network is right exactly when it sorts the vectors whose step borders the window.
"""

import argparse
import math
import random
from collections.abc import Iterator
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic
from numpy.typing import NDArray

from gen.selection import MAX_INPUTS, MinMaxCircuit
from gen.selection.circuit import cost, wire_depths
from gen.selection.constructions import cheapest, constructions
from gen.selection.table import TABLE_PATH, Network, format_table, network_circuit, table
from gen.selection.window import RankWindow

Ints = NDArray[np.int64]

LARGEST_SIZE_WITH_EVERY_WINDOW = 13
LARGEST_SORTER = 16
LANES = 8  # 64-bit words that one vector instruction handles
MAX_COMPARATORS = 400
MAX_VECTORS = 1 << 20
STEPS_PER_TRIAL = 40_000
UPHILL_CHANCE = 0.002
SCORE_PER_COMPARATOR = 1024  # exceeds any depth


@intrinsic
def exchange(_: Any, block: Any, low: Any, high: Any) -> Any:
    """Compare two channels of a block of bit-sliced vectors; return whether any vector changed."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        row = ir.VectorType(ir.IntType(64), LANES)
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        rows = builder.bitcast(data, row.as_pointer())
        pointers = [builder.gep(rows, [channel]) for channel in arguments[1:]]
        a, b = (builder.load(pointer, align=8) for pointer in pointers)
        smaller = builder.and_(a, b)
        builder.store(smaller, pointers[0], align=8)
        builder.store(builder.or_(a, b), pointers[1], align=8)
        changed = builder.bitcast(builder.icmp_unsigned("!=", a, smaller), ir.IntType(LANES))
        return builder.icmp_unsigned("!=", changed, ir.IntType(LANES)(0))

    return types.boolean(block, types.int64, types.int64), emit


# The kernels allocate nothing; without reference counting their calls cost far less.
kernel = njit(_nrt=False)


@kernel
def below(bound: int) -> int:
    return int(random.random() * bound)


@kernel
def copy_into(target: Ints, source: Ints, count: int) -> None:
    for index in range(count):
        target.flat[index] = source.flat[index]


@kernel
def untangle(network: Ints, start: int, length: int, labels: Ints) -> None:
    """Turn reversed comparators round, renaming the channels after them to match."""
    for channel in range(len(labels)):
        labels[channel] = channel
    for index in range(start, length):
        a, b = network[index, 0], network[index, 1]
        if labels[a] > labels[b]:
            labels[a], labels[b] = labels[b], labels[a]
        network[index, 0], network[index, 1] = labels[a], labels[b]


@kernel
def mutate(network: Ints, frozen: int, length: int, size: int) -> int:
    """Change the unfrozen part at random and return the new length."""
    here, there = frozen + below(length - frozen), frozen + below(length - frozen)
    move, end = below(5), below(2)
    if move == 0:
        network[here, 1] = network[here, 0]  # never acts, so it is dropped
    elif move == 1:
        network[here, end] = below(size)
    elif move == 2:
        other = below(2)
        network[here, end], network[there, other] = network[there, other], network[here, end]
    else:
        if move == 3:
            network[length, 0], network[length, 1] = below(size), below(size)
            there, length = length, length + 1
        step = 1 if here > there else -1
        for index in range(there, here, step):
            for side in range(2):
                moved = network[index, side]
                network[index, side] = network[index + step, side]
                network[index + step, side] = moved
    for index in range(frozen, length):
        # Half the time a reversed comparator is simply righted, which rewires what follows.
        if end and network[index, 0] > network[index, 1]:
            network[index, 0], network[index, 1] = network[index, 1], network[index, 0]
    return length


@kernel
def unsorted_vector(block: Ints) -> tuple[int, int]:
    """The lane and bit mask of a vector with a 1 below a 0, or a mask of 0."""
    for lane in range(LANES):
        unsorted = 0
        for channel in range(len(block) - 1):
            unsorted |= block[channel, lane] & ~block[channel + 1, lane]
        if unsorted:
            return lane, unsorted & -unsorted
    return 0, 0


@kernel
def promote(blocks: Ints, number: int, lane: int, bit: int) -> None:
    """Swap a failing vector into the first block, where it rejects later mutants early."""
    front_lane = below(LANES)
    for channel in range(blocks.shape[1]):
        difference = (blocks[0, channel, front_lane] ^ blocks[number, channel, lane]) & bit
        blocks[0, channel, front_lane] ^= difference
        blocks[number, channel, lane] ^= difference


@kernel
def repair(
    network: Ints, frozen: int, length: int, limit: int, blocks: Ints, block: Ints, acts: Ints
) -> int:
    """Append comparators until every vector is sorted, then drop those that never act.

    Return the new length, or 0 on reaching `limit`.
    """
    size = len(block)
    for index in range(frozen, limit + 1):
        acts[index] = 0
    for number in range(len(blocks)):
        copy_into(block, blocks[number], block.size)
        for index in range(frozen, length):
            acts[index] |= exchange(block, network[index, 0], network[index, 1])
        lane, bit = unsorted_vector(block)
        while bit:
            if length >= limit:
                if number:
                    promote(blocks, number, lane, bit)
                return 0
            low, high = 0, size - 1
            while not block[low, lane] & bit:
                low += 1
            while block[high, lane] & bit:
                high -= 1
            between = low + below(high - low + 1)
            low, high = (between, high) if block[between, lane] & bit else (low, between)
            network[length, 0], network[length, 1] = low, high
            acts[length] = exchange(block, low, high)
            length += 1
            lane, bit = unsorted_vector(block)
    kept = frozen
    for index in range(frozen, length):
        network[kept, 0], network[kept, 1] = network[index, 0], network[index, 1]
        kept += acts[index]
    return kept


@kernel
def score(network: Ints, length: int, window: RankWindow, heights: Ints) -> int:
    """Comparators that the window needs, with depth to break ties."""
    for channel in range(window.size):
        heights[channel] = window.first <= channel + 1 <= window.last
    live = tallest = 0
    for index in range(length - 1, -1, -1):
        low, high = network[index, 0], network[index, 1]
        height = max(heights[low], heights[high])
        if height:
            heights[low] = heights[high] = height + 1
            live, tallest = live + 1, max(tallest, height)
    return live * SCORE_PER_COMPARATOR + tallest


@njit
def anneal(
    start: Ints, frozen: int, blocks: Ints, window: RankWindow, steps: int, seed: int
) -> Ints:
    """The best network met on a random walk from `start`, which need not be correct."""
    random.seed(seed)
    current = np.zeros((MAX_COMPARATORS, 2), np.int64)
    mutant, block = current.copy(), blocks[0].copy()
    acts, scratch = np.zeros(MAX_COMPARATORS, np.int64), np.zeros(window.size, np.int64)
    current[: len(start)] = start
    length = repair(current, frozen, len(start), MAX_COMPARATORS - 8, blocks, block, acts)
    best = current[:length].copy()
    best_score = current_score = score(current, length, window, scratch)
    for _ in range(steps):
        if length <= frozen:
            break
        copy_into(mutant, current, 2 * length)
        mutant_length = length
        for _ in range(1 + below(2)):
            mutant_length = mutate(mutant, frozen, mutant_length, window.size)
        untangle(mutant, frozen, mutant_length, scratch)
        mutant_length = repair(mutant, frozen, mutant_length, length + 2, blocks, block, acts)
        if not mutant_length:
            continue
        mutant_score = score(mutant, mutant_length, window, scratch)
        growth = mutant_score // SCORE_PER_COMPARATOR - current_score // SCORE_PER_COMPARATOR
        if growth <= 0 or random.random() < UPHILL_CHANCE**growth:
            current, mutant = mutant, current
            length, current_score = mutant_length, mutant_score
            if current_score < best_score:
                best, best_score = current[:length].copy(), current_score
    return best


def freeze(network: Network, window: RankWindow, budget: float) -> tuple[int, Ints] | None:
    """Freeze comparators until at most `budget` vectors pass; return their count and the vectors.

    Channels that no comparator has joined yet keep separate sets, so the product stays implicit.
    """
    fewest_ones, most_ones = window.size - window.last, window.size - window.first + 1
    groups = {1 << channel: np.array([0, 1 << channel]) for channel in range(window.size)}

    def join(a: int, b: int) -> bool:
        if len(groups[a]) * len(groups[b]) > MAX_VECTORS:
            return False
        vectors = (groups.pop(a)[:, None] | groups.pop(b)).ravel()
        ones = np.bitwise_count(vectors)
        groups[a | b] = vectors[(ones <= most_ones) & ((a | b).bit_count() - ones <= window.last)]
        return True

    def passing() -> int:
        counts = reduce(np.convolve, (np.bincount(np.bitwise_count(v)) for v in groups.values()))
        return int(counts[fewest_ones : most_ones + 1].sum())

    frozen = 0
    for low, high in network:
        if passing() <= budget:
            break
        a, b = (next(group for group in groups if group >> end & 1) for end in (low, high))
        if a != b and not join(a, b):
            return None
        vectors = groups[a | b]
        swapped = vectors >> low & ~vectors >> high & 1
        groups[a | b] = np.unique(vectors ^ swapped * (1 << low | 1 << high))
        frozen += 1
    if passing() > 4 * budget:
        return None
    while len(groups) > 1:
        if not join(*list(groups)[:2]):
            return None
    return frozen, groups.popitem()[1]


def bit_sliced(vectors: Ints, size: int, seed: int) -> Ints:
    """Shuffle the vectors into words indexed by block, channel and lane."""
    block_count = -(-len(vectors) // (64 * LANES))
    shuffled = np.random.default_rng(seed).permutation(vectors)
    padded = np.resize(shuffled, (block_count, 1, 64 * LANES))
    bits = (padded >> np.arange(size)[:, None] & 1).astype(np.uint8)
    return np.packbits(bits, axis=2, bitorder="little").view(np.int64)


def network_of(circuit: MinMaxCircuit) -> Network:
    """Lay a circuit out on channels, shallowest comparators first."""
    channel_of, depths = list(range(circuit.input_count)), wire_depths(circuit)
    comparators = set()
    for wire, (kind, left, right) in enumerate(circuit.gates, circuit.input_count):
        low, high = sorted((channel_of[left], channel_of[right]))
        channel_of.append(high if kind == "max" else low)
        comparators.add((depths[wire], low, high))
    return [(low, high) for _, low, high in sorted(comparators)]


def with_fixed_input(network: Network, size: int, channel: int, is_top: bool) -> Network:
    """Tie one input to ±∞ and remove the comparators on its path."""
    labels: list[int | None] = list(range(size - 1))
    labels.insert(channel, None)
    result = []
    for low, high in network:
        a, b = labels[low], labels[high]
        if a is not None and b is not None:
            labels[low], labels[high] = pair = min(a, b), max(a, b)
            result.append(pair)
        elif (a is None) == is_top:
            labels[low], labels[high] = b, a
    return result


def mirrored(network: Network, size: int) -> Network:
    return [(size - 1 - high, size - 1 - low) for low, high in network]


def sorted_grid(size: int, rng: random.Random) -> Network:
    """Sort a random grid along each axis in turn, less the cells that exceed `size`.

    With every side 2, this is the opening of the pairwise sorting network.
    """
    sides: list[int] = []
    while not size <= math.prod(sides) <= size * 4 // 3:
        sides = [rng.choice((2, 2, 2, 3, 3, 4, 5)) for _ in range(rng.randint(2, 5))]
    cells = np.arange(math.prod(sides)).reshape(sides)
    network: Network = []
    for side in reversed(sides):
        sorter = network_of(cheapest(RankWindow(side, 1, side)))
        network += [(row[a], row[b]) for row in cells.reshape(-1, side).tolist() for a, b in sorter]
        cells = np.moveaxis(cells, -1, 0)
    top_chance, scatter_chance = rng.random(), rng.random()
    for width in range(cells.size, size, -1):
        is_top = rng.random() < top_chance
        channel = rng.randrange(width) if rng.random() < scatter_chance else is_top * (width - 1)
        network = with_fixed_input(network, width, channel, is_top)
    return network


class Search:
    """The best circuits so far, each improved from its own and its neighbours' networks."""

    def __init__(self, windows: list[RankWindow], seed: int) -> None:
        self.rng = random.Random(seed)
        self.best = {window: cheapest(window) for window in windows}

    def network(self, window: RankWindow) -> Network:
        if window.mirrored() < window:
            return mirrored(self.network(window.mirrored()), window.size)
        return network_of(self.best.get(window) or cheapest(window))

    def seeds(self, window: RankWindow) -> Iterator[Network]:
        size, first, last = window
        yield sorted_grid(size, self.rng)
        yield self.network(window)
        shift = self.rng.randrange(2)
        if size < MAX_INPUTS:
            larger = self.network(RankWindow(size + 1, first + shift, last + shift))
            channels = self.rng.sample(range(size + 1), size + 1)
            yield min((with_fixed_input(larger, size + 1, c, not shift) for c in channels), key=len)
        step = self.rng.choice((-1, 1))
        if first + step >= 1 and last + step <= size:
            yield self.network(RankWindow(size, first + step, last + step))

    def improve(self, window: RankWindow, steps: int) -> None:
        for network in self.seeds(window):
            layers = window.last - window.first + 2
            budget = layers * 2 ** (window.size / 4 + self.rng.uniform(1, 5))
            if (prefix := freeze(network, window, budget)) is None:
                continue
            frozen, vectors = prefix
            seed = self.rng.getrandbits(32)
            blocks = bit_sliced(vectors, window.size, seed)
            found = anneal(np.array(network), frozen, blocks, window, steps, seed).tolist()
            if found:
                self.best[window] = min(network_circuit(found, window), self.best[window], key=cost)


def targets() -> list[RankWindow]:
    """Every single rank, and the small windows from which shared segments are built."""
    windows = (
        RankWindow(size, first, last)
        for size in range(5, MAX_INPUTS + 1)
        for first in range(1, size + 1)
        for last in range(max(first, 3), size + 2 - first)  # merging is enough for ranks 1 and 2
    )
    return [
        window
        for window in windows
        if window.first == window.last
        or window.size <= LARGEST_SIZE_WITH_EVERY_WINDOW
        or window.last == window.size <= LARGEST_SORTER
    ]


def write_winners(best: dict[RankWindow, MinMaxCircuit], path: Path) -> None:
    """Keep what beats the constructions, which themselves build on the smaller winners."""
    winners = table()  # the cached dictionary itself, so that `cheapest` sees each new entry
    winners.clear()
    cheapest.cache_clear()
    for window, circuit in sorted(best.items()):
        if cost(circuit) < min(map(cost, constructions(window))):
            winners[window] = network_of(circuit)
    path.write_text(format_table(winners), encoding="ascii")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sweeps", type=int, default=12, help="passes over all the windows")
    parser.add_argument("--fresh", action="store_true", help="do not start from the current table")
    parser.add_argument("--output", type=Path, default=TABLE_PATH)
    arguments = parser.parse_args()
    if arguments.fresh:
        table().clear()
    search = Search(targets(), arguments.seed)
    for sweep in range(arguments.sweeps):
        # Largest first, so that a gain flows down to smaller sizes within the sweep.
        for window in sorted(search.best, reverse=True):
            is_median = window.first == window.last == (window.size + 1) // 2
            for _ in range(4 if is_median else 1):
                search.improve(window, STEPS_PER_TRIAL)
        write_winners(search.best, arguments.output)
        total = sum(circuit.comparators for circuit in search.best.values())
        print(f"sweep {sweep + 1}: {total} comparators, {len(table())} entries", flush=True)


if __name__ == "__main__":
    main()
