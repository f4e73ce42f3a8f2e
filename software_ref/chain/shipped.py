"""The recipe of the shipped chain model."""

from collections.abc import Sequence

from software_ref.data import load_data
from software_ref.front_end import Cochlea
from software_ref.quantile.pair import QuantilePair
from software_ref.quantile.training import train_pair

NAME = "tcl-ih-cochlea"
CLASSES = ("tcl", "ih")
MAX_LEN = 4  # channels: an octave


def train_chain_pair(classes: Sequence[str] = CLASSES, bank: Cochlea | None = None) -> QuantilePair:
    """The best pair on the training speakers of `timit-sample`."""
    data = load_data("timit-sample", front_end=bank or Cochlea(), classes=classes)
    return train_pair(data, classes, max_len=MAX_LEN)
