"""Progress bars, tables and notes for a person at a terminal."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gen.progress import progress_bar as progress_bar
from software_ref.text.names import visible

if TYPE_CHECKING:
    from software_ref.data import Dataset


def table(rows: Sequence[Sequence[object]]) -> str:
    cells = [[visible(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def split_note(data: "Dataset") -> str:
    """Lines that tell how the data was read and split; none if it states all that itself."""
    return "".join(f"{note}\n" for note in data.notes)
