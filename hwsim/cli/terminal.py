"""Tables for a person at a terminal."""

from collections.abc import Sequence

from software_ref.text.names import visible


def table(rows: Sequence[Sequence[object]]) -> str:
    """Rows of cells in aligned columns."""
    cells = [[visible(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
