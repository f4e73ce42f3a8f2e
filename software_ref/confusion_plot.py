"""Plot a confusion matrix, of two classes or of dozens."""

from collections.abc import Sequence

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from software_ref.errors import InputError
from software_ref.plots.fonts import drawable
from software_ref.plots.images import new_figure, plot_style
from software_ref.text.names import short_labels

MOST_CLASSES_WITH_COUNTS = 20
_BLUE = (0.11, 0.36, 0.75)
_SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
_INCHES_A_LETTER = 0.0095  # for each point of type size


@plot_style()
def plot_confusion(
    classes: Sequence[str], matrix: ArrayLike, *, viewer_has_fonts: bool = False
) -> Figure:
    """Rows are true classes and columns answers. A cell's shade is its share of its row.

    `viewer_has_fonts` is for SVG whose text stays text: names then need no font on this machine.

    Example:
        plot_confusion(["no", "yes"], [[48, 2], [5, 45]]).savefig("confusion.png")
    """
    counts, size = np.asarray(matrix), len(classes)
    if counts.shape != (size, size):
        raise InputError(f"{size} classes need a {size} × {size} matrix, got shape {counts.shape}")
    labels = short_labels(classes)
    labels, style = (labels, {}) if viewer_has_fonts else drawable(labels)
    counted = size <= MOST_CLASSES_WITH_COUNTS
    points = 10 if size <= 6 else 9 if counted else 8
    letter = points * _INCHES_A_LETTER
    cell = max(2.2 / size, (len(str(counts.max())) + 1) * letter, 0.3) if counted else 0.145
    longest = max(len(label) + sum(char > "\u2e7f" for char in label) for label in labels) * letter
    upright = longest < cell
    side = size * cell + 0.6
    figure = new_figure(side + longest, side + (0.1 if upright else longest))
    axes = figure.subplots()

    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    filled = np.argwhere(counts)
    # The root keeps rare confusions visible.
    shades = [(*_BLUE, float(np.sqrt(shares[row, column]))) for row, column in filled]
    squares = list(filled[:, None, ::-1] + _SQUARE)
    axes.add_collection(PolyCollection(squares, facecolors=shades, linewidths=0))
    for row, column in filled if counted else ():
        ink = "white" if shares[row, column] > 0.55 else "black"
        count = str(counts[row, column])
        axes.text(column, row, count, ha="center", va="center", color=ink, size=points)
    rules = np.arange(0, size, 1 if counted else 5)[1:] - 0.5
    for draw in (axes.hlines, axes.vlines):
        draw(rules, -0.5, size - 0.5, colors="grey", linewidths=0.4, alpha=0.5)

    axes.set_xticks(range(size), labels, size=points, rotation=0 if upright else 90, **style)
    axes.set_yticks(range(size), labels, size=points, **style)
    axes.set(xlim=(-0.5, size - 0.5), ylim=(size - 0.5, -0.5), xlabel="answer", ylabel="true class")
    axes.xaxis.tick_top()
    axes.xaxis.set_label_position("top")
    axes.tick_params(length=0)
    return figure
