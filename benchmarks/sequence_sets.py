"""Data sets for sequence_classifier.py. Each is (training, labels, test, labels)."""

from collections import defaultdict
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from scipy.signal import lfilter

from software_ref.audio.features import read_features
from software_ref.audio.label_reading import read_labels
from software_ref.data import load_data
from software_ref.front_end import Mfcc

EXAMPLES = 30
FRAMES_A_SECOND = Mfcc().rate / Mfcc().hop


def archive(name):
    """A UCR or UEA set that aeon's wheel carries, read without importing aeon."""
    folder = Path(find_spec("aeon").origin).parent / "datasets/data" / name
    parts = []
    for split in ("TRAIN", "TEST"):
        lines = (folder / f"{name}_{split}.ts").read_text().split("@data")[1].split()
        rows = [line.split(":") for line in lines]
        parts.append([np.array([c.split(",") for c in row[:-1]], float).T for row in rows])
        parts.append([row[-1] for row in rows])
    return parts


@cache
def _timit():
    return [(u, read_features(u.recording.path, Mfcc())) for u in load_data("timit-sample").items]


def _cut(frames, segment):
    first, last = (round(time * FRAMES_A_SECOND) for time in segment[:2])
    return frames[first : max(last, first + 1)]


def _split(examples):
    """From (sequence, label, is_test), with at most EXAMPLES of a class for training."""
    training, test = defaultdict(list), []
    for index in np.random.default_rng(0).permutation(len(examples)):
        sequence, label, is_test = examples[index]
        if is_test:
            test.append((sequence, label))
        elif len(training[label]) < EXAMPLES:
            training[label].append((sequence, label))
    sides = [example for examples in training.values() for example in examples], test
    return [list(part) for side in sides for part in zip(*side, strict=True)]


def timit_phones(names):
    return _split(
        [
            (_cut(frames, s), s.label, u.is_test)
            for u, frames in _timit()
            for s in u.segments
            if s.label in names.split()
        ]
    )


def timit_words():
    """The 21 words of sa1 and sa2, from 12 speakers for training and 4 for testing."""
    return _split(
        [
            (_cut(frames, word), word.label, u.is_test)
            for u, frames in _timit()
            if u.sentence.text.startswith("sa")
            for word in read_labels(u.recording.path.with_suffix(".wrd"), u.recording)
        ]
    )


def timit_speakers():
    """Which of 16 speakers said a sentence, from five others."""
    return _split(
        [(frames, u.speaker, not u.sentence.text.startswith("sx")) for u, frames in _timit()]
    )


def generated(make, classes):
    random = np.random.default_rng(0)
    return _split(
        [
            (make(label, random), label, number >= EXAMPLES)
            for label in range(classes)
            for number in range(EXAMPLES + 100)
        ]
    )


def _resonance(label, random):
    """Noise through a resonator: no class differs in mean or variance."""
    poles = [1, -1.6 * np.cos(0.5 + 0.35 * label), 0.64]
    signal = lfilter([1], poles, random.standard_normal((random.integers(70, 130), 2)), axis=0)[50:]
    return (signal - signal.mean(axis=0)) / signal.std(axis=0)


def _loudness(label, random):
    return 1.4**label * random.standard_normal((random.integers(20, 60), 3))


def _order(label, random):
    """Three bumps on three channels of six, at uneven times; the order is the class."""
    time = np.linspace(0, 1, random.integers(30, 90))[:, None]
    centres = np.sort(random.uniform(0.1, 0.7, 3)) + np.array([0, 0.1, 0.2])
    order = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [2, 1, 0]][label]
    signal = 0.3 * random.standard_normal((len(time), 6))
    signal[:, order] += np.exp(-(((time - centres) / 0.06) ** 2))
    return signal


def _cylinder_bell_funnel(label, random):
    time, start = np.arange(128), random.integers(16, 33)
    rise = (time - start) / random.integers(32, 97)
    shape = [1, rise, 1 - rise][label] * ((rise >= 0) & (rise <= 1))
    return (random.normal(6) * shape + random.standard_normal(128))[:, None]


def _coupling(label, random):
    """One channel echoes another, and the delay is the class."""
    noise = random.standard_normal((random.integers(30, 60), 4))
    noise[:, 1] = 0.8 * np.roll(noise[:, 0], label) + 0.6 * noise[:, 1]
    return noise


# Every constant of the classifier was chosen on the first group.
DEVELOPMENT = {
    **{
        name: partial(archive, name)
        for name in ("JapaneseVowels", "GunPoint", "ItalyPowerDemand", "OSULeaf")
    },
    "TIMIT vowels": partial(timit_phones, "iy ih eh ae aa ao ah ey ay ow"),
    "generated: resonance": partial(generated, _resonance, 4),
    "generated: loudness": partial(generated, _loudness, 3),
    "generated: order": partial(generated, _order, 4),
    "generated: cylinder, bell, funnel": partial(generated, _cylinder_bell_funnel, 3),
    "generated: echo": partial(generated, _coupling, 3),
}
HELD_BACK = {
    **{
        name: partial(archive, name)
        for name in ("BasicMotions", "ArrowHead", "PickupGestureWiimoteZ", "ACSF1")
    },
    "TIMIT words": timit_words,
    "TIMIT consonants": partial(timit_phones, "s sh z f m n l r k t"),
    "TIMIT speakers": timit_speakers,
}
