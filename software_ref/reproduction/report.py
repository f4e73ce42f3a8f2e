"""A reproduction's folder: a page of Markdown, and its figures."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from software_ref.outputs import write_files
from software_ref.plots.images import image_bytes


def file_names(*figures: str) -> list[str]:
    """The page's name, and then those of the figures with these numbers."""
    return ["report.md", *(f"figure{number}.png" for number in figures)]


def write_page(folder: Path, names: Sequence[str], text: str, figures: Sequence[Figure]) -> None:
    """Write the text with the figures under it. `names` are those that `file_names` gave."""
    page, *images = names
    links = "\n".join(f"![{name}]({name})" for name in images)
    drawn = dict(zip(images, map(image_bytes, figures), strict=True))
    write_files(folder, {page: f"{text}\n\n{links}\n"} | drawn)


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """A table that also reads well in a terminal. The first row is the heading."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
