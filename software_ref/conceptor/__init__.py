"""Conceptors: their algebra, reservoirs, and the classifiers built on them."""

from typing import Any

__all__ = ["ConceptorClassifier"]


def __getattr__(name: str) -> Any:
    # Opening a model file imports this package, and must not wait for scikit-learn.
    if name == "ConceptorClassifier":
        from software_ref.conceptor.classifier import ConceptorClassifier

        return ConceptorClassifier
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
