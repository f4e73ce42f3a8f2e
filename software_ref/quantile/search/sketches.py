"""A few numbers for each neuron, from which the Fisher criterion of a pair can be bounded."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from software_ref.quantile.search.rows import Codes

Singles: TypeAlias = NDArray[np.float32]

# For each class, a neuron's sketch is its mean and its coordinates on the main axes of variation.
SKETCH = 16
SINGLE_PRECISION_ERROR = 2.0**-14
_AXIS_SAMPLE = 96


def main_axes(codes: Codes) -> Singles:
    """(frames × SKETCH): the distance between two neurons on these is at most their deviation.

    Any orthonormal axes keep that true; the principal ones make it nearly an equality.
    """
    count, frames = codes.shape
    sample = codes[:: -(-count // _AXIS_SAMPLE)].astype(np.float64)
    sample -= sample.mean(axis=0)
    sample -= sample.mean(axis=1, keepdims=True)
    main = np.linalg.eigh(sample @ sample.T)[1][:, :-SKETCH:-1]
    basis = np.linalg.qr(np.column_stack([np.ones(frames), sample.T @ main]))[0]
    axes = np.zeros((frames, SKETCH), np.float32)
    axes[:, : basis.shape[1]] = basis / np.sqrt(frames - 1)
    axes[:, 0] = 1 / frames
    return axes


def project(codes: Codes, axes: Singles) -> Singles:
    """The rows of `codes` on a few `axes`."""
    rows = max(16, 2**17 // len(axes))  # a block of floats that stays in cache
    blocks = (codes[at : at + rows].astype(np.float32) for at in range(0, len(codes), rows))
    return np.concatenate([block @ axes for block in blocks])
