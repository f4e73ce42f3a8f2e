"""Do the other front ends help a pair?

Four-fold cross-validation over the training speakers of timit-sample, on the centre frames of the
most confusable common phones. The test speakers are not read.
"""

from dataclasses import replace

import numpy as np

from software_ref.data import load_data
from software_ref.front_end import ConstantQ, EqualLoudness, LogPeriodogram, Mfcc
from software_ref.quantile.search import best_pair

PAIRS = ["aa-ao", "dcl-iy", "iy-ih", "eh-ae", "m-n", "s-z", "s-sh", "l-r", "ax-ix", "t-k"]
FRONT_ENDS = {
    "log-periodogram": LogPeriodogram(),
    "equal-loudness": EqualLoudness(),
    "constant-q": ConstantQ(),
    "constant-q, 64 ms": ConstantQ(window_length=1024),
    "constant-q, 12 an octave": ConstantQ(bins=84, bins_per_octave=12),
    "mfcc": Mfcc(),
}
FOLDS = 4
MAX_LEN = 8


def errors_by_speaker(data, speakers, fit):
    """For each speaker, the errors and frames of all pairs while that speaker is held out."""
    totals = np.zeros((len(speakers), 2))
    for pair in PAIRS:
        names = pair.split("-")
        rows = data.subset("train", names)
        who, second = np.searchsorted(speakers, rows.speakers), rows.labels == names[1]
        for fold in range(FOLDS):
            held = who % FOLDS == fold
            known = rows.values[~held & ~second], rows.values[~held & second]
            found = best_pair(*known, MAX_LEN, fit)
            f = found.plus(rows.values[held]) - found.minus(rows.values[held])
            np.add.at(totals[:, 0], who[held], (f > found.threshold) != second[held])
            np.add.at(totals[:, 1], who[held], 1)
    return totals


def main():
    everyone = load_data("timit-sample")
    training = replace(everyone, items=everyone.recordings("train"), centres=True)
    speakers = np.unique([utterance.speaker for utterance in training.items])
    print("| front end | Z error % | change | B error % | change |\n|---|---|---|---|---|")
    plain = {}
    for name, front_end in FRONT_ENDS.items():
        data, cells = training.spectra(front_end=front_end), []
        for fit in (False, True):
            errors, frames = errors_by_speaker(data, speakers, fit).T
            rates = 100 * errors / frames
            change = rates - plain.setdefault(fit, rates)
            spread = change.std(ddof=1) / np.sqrt(len(change))
            cells += [f"{rates.mean():.1f}", f"{change.mean():+.1f} ± {spread:.1f}" * bool(spread)]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    print(f"\n{frames.sum():.0f} frames of {len(speakers)} speakers")


if __name__ == "__main__":
    main()
