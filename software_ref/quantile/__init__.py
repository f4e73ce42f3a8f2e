"""Quantile discriminants, after Šuch, Škvarek and Klimo."""

from typing import Any

from software_ref.network.neurons import Quantile
from software_ref.quantile.pair import QuantilePair
from software_ref.quantile.training import train_pair

__all__ = ["Quantile", "QuantileClassifier", "QuantilePair", "train_pair"]


def __getattr__(name: str) -> Any:
    # scikit-learn takes most of a second to import, and no command needs it.
    if name == "QuantileClassifier":
        from software_ref.quantile.estimator import QuantileClassifier

        return QuantileClassifier
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
