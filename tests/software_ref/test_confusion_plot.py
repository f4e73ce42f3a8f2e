import io
import itertools
import warnings

import numpy as np
import pytest

from software_ref.confusion_plot import plot_confusion
from software_ref.errors import InputError


def drawn(classes, matrix):
    figure = plot_confusion(classes, matrix)
    with warnings.catch_warnings(action="error"):  # a missing glyph, or no room for the axes
        figure.savefig(io.BytesIO(), format="png")
    return figure.axes[0]


def test_rows_are_true_classes_and_shades_are_shares_of_a_row():
    axes = drawn(["a", "b", "unseen"], [[3, 1, 0], [0, 900, 0], [0, 0, 0]])
    assert {text.get_position(): text.get_text() for text in axes.texts} == {
        (0, 0): "3",
        (1, 0): "1",
        (1, 1): "900",
    }
    assert axes.collections[0].get_facecolor()[:, 3] ** 2 == pytest.approx([0.75, 0.25, 1])


@pytest.mark.parametrize("size", [2, 10, 61])
def test_no_two_labels_overlap(size):
    axes = drawn([f"class {k}" for k in range(size)], np.eye(size, dtype=int) * 12345)
    for texts in (axes.get_xticklabels(), axes.get_yticklabels(), axes.texts):
        boxes = [text.get_window_extent() for text in texts]
        assert not any(one.overlaps(other) for one, other in itertools.pairwise(boxes))


def test_any_name_is_drawn_and_no_two_look_alike():
    names = [r"$\frac$", "鳥", "猫", "a\nb", *(f"{'x' * 150}{k}{'x' * 150}" for k in range(2))]
    labels = [text.get_text() for text in drawn(names, np.eye(6, dtype=int)).get_yticklabels()]
    assert len(set(labels)) == 6
    assert labels[0].endswith(r"$\frac$")
    assert max(map(len, labels)) < 25


def test_a_matrix_of_another_size_is_refused():
    with pytest.raises(InputError, match="3 classes need a 3 × 3 matrix"):
        plot_confusion(["a", "b", "c"], [[1, 0], [0, 1]])
