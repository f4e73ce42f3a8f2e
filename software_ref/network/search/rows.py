"""The training rows as the search sees them: in folds of whole speakers, with their features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from software_ref.arrays import Floats, Integers, Names
from software_ref.data.classes import class_indices
from software_ref.data.spectra import Spectra
from software_ref.errors import InputError
from software_ref.network.neurons import Quantile

FOLDS = 4
MAX_ROWS = 8000  # more are sampled: a dozen small integers are settled long before that
MAX_BANDS = 320  # more bins are pooled into bands, which then share a weight


@dataclass(frozen=True, eq=False)
class Rows:
    """Training frames, dealt into folds."""

    values: Floats  # frames × bins
    labels: Integers
    folds: Integers
    gain_response: Floats  # how loudness moves each bin
    band: int  # bins in a band
    quantiles: dict[str, list[Quantile]]  # the neurons on offer, by the registers that they need

    @property
    def bands(self) -> int:
        """The last two bins of a long spectrum are left out: they arrive too late to be cheap."""
        bins: int = self.values.shape[1]
        return (bins - 2 * (bins > 32)) // self.band

    def features(self, quantiles: Sequence[Quantile]) -> Floats:
        """Band sums and then quantiles, less the loudness, which balanced weights ignore."""
        frames = self.values - self.values.mean(axis=1, keepdims=True)
        sums = frames[:, : self.bands * self.band].reshape(len(frames), -1, self.band).sum(axis=2)
        return np.column_stack([sums, *(quantile(frames) for quantile in quantiles)])


def training_rows(data: Spectra, classes: Sequence[str], max_len: int, seed: int) -> Rows:
    """A sample of the training rows of `classes`, with quantiles of up to `max_len` bins."""
    for name in classes:
        data.training_frames(name)  # refuses a class without any
    rows = data.subset("train", classes)
    labels = class_indices(rows.labels, classes)
    random = np.random.default_rng(seed)
    keep = np.sort(
        np.concatenate(
            [
                random.permutation(members)[: max(200, len(members) * MAX_ROWS // len(labels))]
                for members in (np.flatnonzero(labels == k) for k in range(len(classes)))
            ]
        )
    )
    values, labels = rows.values[keep], labels[keep]
    if not np.ptp(values - values[:, :1], axis=0).any():
        raise InputError("every training frame has the same shape, so nothing tells them apart")
    bins = values.shape[1]
    band = 1 << max(0, (-(-bins // MAX_BANDS) - 1).bit_length())
    quantiles = _quantiles(bins, max_len) if band == 1 else {}
    folds = _folds(labels, rows.speakers[keep], random)
    return Rows(values, labels, folds, data.front_end.gain_response, band, quantiles)


def _folds(labels: Integers, speakers: Names, random: np.random.Generator) -> Integers:
    """Deal speakers in turn, class by class. A class of one speaker is dealt frame by frame."""
    _, first, speaker = np.unique(speakers, return_index=True, return_inverse=True)
    order = np.lexsort((random.permutation(len(first)), labels[first]))
    folds: Integers = np.argsort(order)[speaker] % FOLDS
    for label in np.unique(labels):
        members = labels == label
        if np.ptp(folds[members]) == 0:
            folds[members] = np.arange(members.sum()) % FOLDS
    return folds


def _quantiles(bins: int, max_len: int) -> dict[str, list[Quantile]]:
    """Extremes and runners-up of short ranges that start on round numbers."""
    ranges = sorted(
        (start + 1, start + length)
        for length, stride in ((2, 2), (4, 2), (8, 4), (12, 4), (16, 8), (32, 16))
        for start in range(0, bins - length - 1, stride)
        if length <= max_len
    )
    kinds = {
        "max": [Quantile.max(first, last) for first, last in ranges],
        "min": [Quantile.min(first, last) for first, last in ranges],
        "max2": [Quantile(first, last, last - first) for first, last in ranges if last > first + 2],
    }
    return {kind: quantiles for kind, quantiles in kinds.items() if quantiles}
