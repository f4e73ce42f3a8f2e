"""The networks found by `scripts/search_selection_networks.py`."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from gen.selection.circuit import MinMaxBuilder, MinMaxCircuit
from gen.selection.window import RankWindow

TABLE_PATH = Path(__file__).with_name("networks.txt")
CHANNEL_DIGITS = "0123456789abcdefghijklmnopqrstuv"

# Each pair of channels is a comparator that leaves its min on the first.
Network = list[tuple[int, int]]


@cache
def table() -> dict[RankWindow, Network]:
    """Networks by the window that they leave on channels `first - 1` to `last - 1`."""
    _header, *rows = TABLE_PATH.read_text(encoding="ascii").splitlines()
    return {
        RankWindow(*map(int, key.split())): [
            (int(a, 32), int(b, 32)) for a, b in map(tuple, pairs.split())
        ]
        for key, pairs in (row.split(":") for row in rows)
    }


def format_table(networks: dict[RankWindow, Network]) -> str:
    """The text that `table` reads."""
    rows = ["# size first last: comparators, each two base-32 channels with the min on the first"]
    for (size, first, last), network in networks.items():
        pairs = " ".join(CHANNEL_DIGITS[low] + CHANNEL_DIGITS[high] for low, high in network)
        rows.append(f"{size} {first} {last}: {pairs}")
    return "\n".join(rows) + "\n"


def network_circuit(network: Iterable[tuple[int, int]], window: RankWindow) -> MinMaxCircuit:
    """The gates of `network` that `window` needs."""
    builder = MinMaxBuilder(window.size)
    channels = list(range(window.size))
    for low, high in network:
        channels[low], channels[high] = builder.compare(channels[low], channels[high])
    return builder.circuit(channels[window.first - 1 : window.last])
