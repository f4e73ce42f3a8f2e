"""Train a conceptor model on labelled recordings."""

from software_ref.conceptor.training.settings import Settings
from software_ref.conceptor.training.trainer import train_conceptor

__all__ = ["Settings", "train_conceptor"]
