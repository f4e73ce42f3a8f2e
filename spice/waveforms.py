"""Long waveforms, as tables that ngspice reads through XSPICE's `filesource`.

A V source searches its points from the start at each step, and a B source's table takes time in
the square of its length to load. A sentence has half a million points.
"""

from collections.abc import Sequence

import msgspec
import numpy as np

from spice.circuit import Volts
from spice.expressions import card


def file_source(name: str, nodes: Sequence[str], file: str) -> str:
    """Drives `nodes` from the columns of `file`, in straight lines between its rows."""
    zeros, ones = (" ".join(digit * len(nodes)) for digit in "01")
    return "\n".join(
        [
            card(f"A{name} %v([{' '.join(nodes)}]) {name}"),
            card(
                f'.model {name} filesource(file="{file}" amploffset=[{zeros}] amplscale=[{ones}])'
            ),
        ]
    )


def waveform_table(times: Volts, columns: Volts) -> bytes:
    """A row for each time. The last is held for a second more, since the source then drops to 0."""
    rows = np.column_stack([times, columns]).round(10)
    rows = np.vstack([rows, rows[-1] + np.eye(1, rows.shape[1])])
    # A JSON encoder prints floats several times as fast as `savetxt`.
    parts = (
        msgspec.json.encode(rows[at : at + 2**16].tolist()) for at in range(0, len(rows), 2**16)
    )
    return b"".join(part[2:-2].replace(b"],[", b"\n").replace(b",", b" ") + b"\n" for part in parts)
