"""The experiments of Šuch, Škvarek and Klimo, and the numbers that they published."""

import itertools
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from software_ref.compute.progress import Progress, no_progress, tracked
from software_ref.data import Spectra
from software_ref.linear import METHODS, LinearDiscriminant, fit_linear
from software_ref.quantile import Quantile, QuantilePair, train_pair
from software_ref.quantile.pair import Criterion
from software_ref.quantile.separation import Separation, separation

PAIRS = ["-".join(pair) for pair in itertools.combinations(("aa", "ao", "dcl", "iy", "sh"), 2)]
MAX_LEN = 18  # the paper states none; of 10 to 20, this alone gives Table 1's training column
EXAMPLE_1 = QuantilePair(Quantile.max(62, 74), Quantile.bin(1), 4.03279, ("dcl", "iy"))
ERROR_TOLERANCE = 0.6  # points
FISHER_TOLERANCE = 0.02

# Points gained by B over Z, on the training and the test rows.
PUBLISHED_TABLE_1 = dict.fromkeys(PAIRS, (0.0, 0.0)) | {
    "aa-ao": (0.78, 1.82),
    "aa-dcl": (0.09, 0.0),
    "ao-dcl": (0.08, 0.0),
    "ao-iy": (0.0, -0.17),
    "dcl-iy": (2.48, 0.99),
    "dcl-sh": (0.0, -0.48),
    "iy-sh": (0.07, 0.19),
}
# Training and test error in percent, then the training and test Fisher score.
PUBLISHED_TABLE_2 = {
    "quantiles": (2.7, 5.1, 6.22, 6.54),
    "monotone-owa": (3.0, 4.0, 6.24, 6.5),
    "owa": (3.0, 4.5, 6.28, 6.54),
    "ordered-lda": (0.8, 1.8, 15.0, 12.83),
    "balanced-lda": (4.2, 5.7, 5.69, 5.85),
    "lda": (1.2, 2.2, 13.81, 12.22),
}


class Scored(NamedTuple):
    """A pair, and how it does on each split."""

    model: QuantilePair
    train: Separation
    test: Separation


@dataclass(frozen=True)
class PublishedRow:
    """A row of a table: our figures, the paper's, and whether each agrees."""

    name: str
    ours: tuple[float, ...]
    published: tuple[float, ...]
    matches: tuple[bool, ...]


@dataclass(frozen=True)
class PaperResults:
    """The numbers behind the paper's tables and figures."""

    z: dict[str, list[Scored]]  # for each pair, with ranges of up to 1, 2, … bins
    b: dict[str, Scored]  # at the longest
    table_1: list[PublishedRow]
    table_2: list[PublishedRow]
    # Each linear method's fewest and most test errors, in percent, over the thresholds that
    # the training rows cannot tell apart.
    test_error_spans: dict[str, tuple[float, float]]

    def facts(self) -> dict[str, Any]:
        """What `hwsim reproduce quantile --json` prints."""
        return {"table1": [*map(asdict, self.table_1)], "table2": [*map(asdict, self.table_2)]}


def run_experiments(
    esl: Spectra, max_len: int = MAX_LEN, jobs: int | None = None, progress: Progress = no_progress
) -> PaperResults:
    """Search every pair of phonemes, and fit every linear method to dcl against iy."""

    def search(pair: str, criterion: Criterion, length: int) -> Scored:
        model = train_pair(esl, pair.split("-"), criterion=criterion, max_len=length, jobs=jobs)
        return Scored(model, *_both_splits(model, esl))

    z, b = {}, {}
    for pair in tracked(PAIRS, progress):
        b[pair] = search(pair, "b", max_len)
        z[pair] = [search(pair, "z", length) for length in range(1, max_len + 1)]
    table_1 = [_table_1_row(pair, z[pair][-1], b[pair]) for pair in PAIRS]
    linear = [fit_linear(esl, EXAMPLE_1.classes, method, ((62, 74), (1, 1))) for method in METHODS]
    table_2 = [_table_2_row("quantiles", EXAMPLE_1, esl)]
    table_2 += [_table_2_row(model.method, model, esl) for model in linear]
    return PaperResults(
        z, b, table_1, table_2, {m.method: _test_error_span(m, esl) for m in linear}
    )


def _both_splits(
    model: QuantilePair | LinearDiscriminant, esl: Spectra
) -> tuple[Separation, Separation]:
    return (
        separation(model, esl, "train", ties_are_errors=True),
        separation(model, esl, "test", ties_are_errors=True),
    )


def _table_1_row(pair: str, z: Scored, b: Scored) -> PublishedRow:
    ours = tuple(
        100 * (before.errors - after.errors) / before.frames
        for before, after in ((z.train, b.train), (z.test, b.test))
    )
    published = PUBLISHED_TABLE_1[pair]
    matches = tuple(round(mine, 2) == theirs for mine, theirs in zip(ours, published, strict=True))
    return PublishedRow(pair, ours, published, matches)


def _table_2_row(name: str, model: QuantilePair | LinearDiscriminant, esl: Spectra) -> PublishedRow:
    train, test = _both_splits(model, esl)
    ours = 100 * train.error_rate, 100 * test.error_rate, train.fisher, test.fisher
    published = PUBLISHED_TABLE_2[name]
    allowed = [ERROR_TOLERANCE] * 2 + [FISHER_TOLERANCE * score for score in published[2:]]
    matches = np.abs(np.subtract(ours, published)) <= allowed
    return PublishedRow(name, ours, published, tuple(matches.tolist()))


def _test_error_span(model: LinearDiscriminant, esl: Spectra) -> tuple[float, float]:
    train, test = (esl.subset(split, model.classes) for split in ("train", "test"))
    known, margins = model.decision_function(train.values), model.decision_function(test.values)
    low, high = known[known <= 0].max(), known[known > 0].min()
    shifts = np.append(margins[(low < margins) & (margins < high)], low)
    wrong = (margins > shifts[:, None]) != (test.labels == model.classes[1])
    return 100 * float(wrong.mean(axis=1).min()), 100 * float(wrong.mean(axis=1).max())
