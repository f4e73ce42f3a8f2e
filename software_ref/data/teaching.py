"""Frames of recordings, made to teach what new recordings will need."""

from dataclasses import replace

import numpy as np

from software_ref.data.spectra import Spectra

FRAMES = 8000  # as many as the network search reads
_SOFTER, _LOUDER = 24.0, 12.0  # decibels, beyond the 12 each way that networks are graded on


def teaching_frames(
    data: Spectra, seed: int = 0, even: bool = True, spread: bool = True
) -> Spectra:
    """A sample of the training frames, with as many of each class, and at many levels."""
    random = np.random.default_rng(seed)
    members = [np.flatnonzero(data.chosen("train", [name])) for name in data.classes]
    each = min(FRAMES, sum(map(len, members))) // len(members)
    chosen = np.sort(
        np.concatenate(
            [np.resize(random.permutation(m), each if even else len(m)) for m in members]
        )
    )
    rows = data.rows(chosen)
    gains = random.uniform(-_SOFTER, _LOUDER, (len(rows), 1)) * np.log(10) / 10 * spread
    return replace(rows, values=rows.values + gains * data.front_end.gain_response)
