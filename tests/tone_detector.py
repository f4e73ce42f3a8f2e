"""A detector of two tones, made by hand, and sounds whose right answers are plain."""

import numpy as np
import soundfile

from software_ref.detector import Detector, TemporalNetwork, TimeLayer, Trigger
from software_ref.front_end import FilterBank
from software_ref.front_end.filter_bank import PEAK_CODING
from software_ref.record.stored_array import StoredArray

RATE = 16_000
BANK = FilterBank.at_rate(RATE)
CHANNELS = {"low": 6, "high": 13}
HERTZ = {name: BANK.hertz(number) for name, number in CHANNELS.items()}


def tone_detector(knows_none=True, threshold=36):
    """A class scores by how far its channel stands above the other's, and peaks as a tone ends."""
    contrast = np.zeros((2, 1, BANK.bins))
    contrast[:, 0, [number - 1 for number in CHANNELS.values()]] = [[1, -1], [-1, 1]]
    arrays = map(StoredArray.of, (contrast, [18, 14], [0, 0]), ("int8", "int16", "int8"))
    network = TemporalNetwork((TimeLayer(*arrays, True, 4),))
    trigger = Trigger(2, threshold, 5, 3)
    return Detector(tuple(CHANNELS), BANK, PEAK_CODING, network, trigger, knows_none)


def sound(seconds, *tones, seed=0, rate=RATE):
    """Faint noise, with 0.2 s of a class's tone from each (start, class)."""
    samples = np.random.default_rng(seed).normal(0, 1e-3, round(seconds * rate))
    time = np.arange(rate // 5) / rate
    for start, name in tones:
        tone = 0.3 * np.sin(2 * np.pi * HERTZ[name] * time) * np.hanning(len(time)) ** 0.25
        samples[round(start * rate) :][: len(tone)] += tone
    return samples


def write(path, samples, rate=RATE, **form):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate, **form)
    return path


def write_clips(folder):
    """Ten test clips of the classes: six hits, a miss, a wrong class and two with two events."""
    clips = {
        "low": [[(0.3, "low")]] * 3 + [[], [(0.1, "low"), (1.2, "low")]],
        "high": [[(0.3, "high")]] * 3 + [[(0.3, "low")], [(0.1, "high"), (1.2, "high")]],
        "other": [[], [], [], [(0.3, "high")]],
    }
    seeds = iter(range(100))
    for name, own in clips.items():
        write(folder / "train" / name / "0.wav", sound(1.5, *own[0], seed=next(seeds)))
        for number, tones in enumerate(own):
            write(folder / "test" / name / f"{number}.wav", sound(1.5, *tones, seed=next(seeds)))
    return folder
