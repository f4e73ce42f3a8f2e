"""Train a detector on streams that are mixed from its clips, noise and other sound."""

from software_ref.detector.training.trainer import train_detector

__all__ = ["train_detector"]
