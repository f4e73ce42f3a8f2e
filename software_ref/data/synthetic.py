"""Labelled clips to try hwsim on: FOLDER/CLASS/SOURCE_TAKE.wav.

The sound is synthetic, but untidy as real recordings are: each speaker, bird or machine has its
own voice, level and background, and words and calls lie in silences of any length. The same
options always give the same files.
"""

import io
from collections.abc import Callable, Collection, Iterator
from itertools import product
from pathlib import Path

import numpy as np
import soundfile
from numpy.random import Generator
from scipy import signal

from software_ref.arrays import Floats
from software_ref.errors import InputError
from software_ref.front_end.framed import MAX_RATE, MIN_RATE
from software_ref.outputs import write_new_folder

RATE = 48_000  # at which the sound is made, before it is brought to --rate
SOURCES = ["ada", "ben", "cai", "dee", "eli", "fay", "gus", "hal", "ivy", "jon", "kit", "lou"]
# The band of the opening hiss if there is one, and the first three formants at the start and end.
WORDS = {
    "see": ((4500, 7500), (320, 2100, 2800), (270, 2300, 3000)),
    "shoe": ((2200, 4000), (330, 1200, 2250), (300, 850, 2250)),
    "far": ((1000, 7500), (730, 1100, 2450), (620, 1200, 2000)),
    "air": (None, (560, 1850, 2500), (520, 1600, 2300)),
}
# A note's pitch at its start and end, its length in seconds, and the strength of its overtone.
CALLS = {
    "dove": (520, 460, 0.30, 0.2),
    "thrush": (1900, 2700, 0.14, 0.05),
    "jay": (1500, 1300, 0.20, 1.0),
    "finch": (3500, 2900, 0.06, 0.1),
}
FAULTS = ("healthy", "bearing", "leak", "loose")


def band_noise(random: Generator, samples: int, low: float, high: float) -> Floats:
    """Noise from `low` to `high` hertz, with an RMS of 1."""
    sections = signal.butter(2, (low, high), "bandpass", fs=RATE, output="sos")
    return unit(signal.sosfilt(sections, random.normal(size=samples)))


def unit(sound: Floats) -> Floats:
    """The sound with an RMS of 1."""
    return sound / float(np.sqrt(np.mean(sound**2)))


def fade(sound: Floats) -> Floats:
    """The sound with soft ends."""
    window: Floats = signal.windows.tukey(len(sound), 0.4)
    return sound * window


def silence(random: Generator, longest: float) -> Floats:
    """Up to `longest` seconds of zeros."""
    return np.zeros(int(RATE * random.uniform(0.1, 1) * longest))


def word(name: str, size: float, random: Generator) -> Floats:
    """A buzz through moving formants. A smaller speaker has higher ones, and a higher pitch."""
    hiss, first, last = WORDS[name]
    samples = int(RATE * random.uniform(0.25, 0.4))
    pitch = 150 / size**4 * random.uniform(0.9, 1.1) * np.linspace(1.1, 0.85, samples)
    formants = np.linspace(first, last, samples) / size * random.normal(1, 0.03, 3)
    phase, vowel = 2 * np.pi * np.cumsum(pitch) / RATE, np.zeros(samples)
    for harmonic in range(1, int(4500 / pitch[0])):
        ratio = (harmonic * pitch)[:, None] / formants
        resonance = np.prod((1 - ratio**2) ** 2 + (ratio * 110 / formants) ** 2, axis=1) ** -0.5
        vowel += resonance / harmonic * np.sin(harmonic * phase)
    onset = [0.25 * fade(band_noise(random, RATE // 8, *np.divide(hiss, size)))] if hiss else []
    return np.concatenate([silence(random, 0.5), *onset, fade(unit(vowel)), silence(random, 0.5)])


def call(name: str, size: float, random: Generator) -> Floats:
    """A few notes of a bird, whose `size` lowers its pitch."""
    first, last, seconds, overtone = CALLS[name]
    parts = [silence(random, 0.8)]
    for _ in range(random.integers(2, 5)):
        pitch = np.linspace(first, last, int(RATE * seconds)) / size * random.normal(1, 0.03)
        phase = 2 * np.pi * np.cumsum(pitch) / RATE
        parts += [fade(unit(np.sin(phase) + overtone * np.sin(2 * phase))), silence(random, 0.5)]
    return np.concatenate(parts)


def machine(name: str, size: float, random: Generator) -> Floats:
    """A motor's hum and rush, and what its fault adds."""
    time = np.arange(RATE) / RATE
    turns = 48 / size * random.uniform(0.97, 1.03) * time
    hum = np.zeros(RATE)
    for harmonic in range(1, 12):
        hum += random.uniform(0.3, 1) / harmonic * np.sin(2 * np.pi * harmonic * turns)
    sound = unit(hum) + 0.3 * band_noise(random, RATE, 100, 1500 / size)
    if name == "bearing":
        sound += 0.1 * np.sin(2 * np.pi * 41 * turns + 3 * np.sin(2 * np.pi * turns))
    elif name == "leak":
        sound += 0.2 * band_noise(random, RATE, 2800 / size, 6000)
    elif name == "loose":
        sound += 1.5 * np.exp(-5 * (turns / 2 % 1)) * band_noise(random, RATE, 600, 1000 / size)
    return sound


KINDS: dict[str, tuple[Callable[[str, float, Generator], Floats], Collection[str]]] = {
    "words": (word, WORDS),
    "birds": (call, CALLS),
    "machines": (machine, FAULTS),
}


def write_recordings(
    folder: str | Path,
    kind: str = "words",
    rate: int = 16_000,
    channels: int = 1,
    sources: int = 8,
    takes: int = 4,
    seed: int = 0,
    progress: Callable[[float], None] = lambda done: None,
) -> int:
    """Fill a new folder with `takes` clips of each class from each source, and count them."""
    if kind not in KINDS:
        raise InputError(f"there is no kind {kind!r}; choose {', '.join(KINDS)}")
    for name, value, least, most in (
        ("rate", rate, MIN_RATE, MAX_RATE),
        ("channels", channels, 1, 8),
        ("sources", sources, 1, len(SOURCES)),
        ("takes", takes, 1, 1000),
        ("seed", seed, 0, 2**32),
    ):
        if not least <= value <= most:
            raise InputError(f"--{name} must be {least} to {most}, got {value}")
    make, classes = KINDS[kind]
    count = sources * len(classes) * takes

    def clips() -> Iterator[tuple[str, bytes]]:
        for number, source in enumerate(SOURCES[:sources]):
            random = np.random.default_rng([seed, number])
            size = random.uniform(0.9, 1.1)
            level, background = 10 ** (random.uniform((-50, -35), (-20, -20)) / 20)
            for done, (name, take) in enumerate(product(classes, range(1, takes + 1))):
                progress(number / sources + done / count)
                sound = make(name, size, random)
                room = signal.lfilter([1], [1, -0.95], random.normal(size=(channels, len(sound))))
                heard = signal.resample_poly(sound + background * unit(room), rate, RATE, axis=1)
                wav = io.BytesIO()
                soundfile.write(wav, np.clip(level * heard.T, -1, 1), rate, "PCM_16", format="WAV")
                yield f"{name}/{source}_{take}.wav", wav.getvalue()

    write_new_folder(Path(folder), clips())
    return count
