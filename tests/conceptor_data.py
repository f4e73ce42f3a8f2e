"""Small labelled recordings for conceptor models: tones and noises that follow one another."""

import numpy as np
import soundfile

RATE = 16_000


def sound(name, seconds, random, level=0.1):
    times = np.arange(round(seconds * RATE)) / RATE
    noise = random.normal(size=len(times))
    if name == "hiss":
        return level * noise
    hertz = {"low": 400, "high": 2400}.get(name) or float(name)
    tone = np.sin(2 * np.pi * hertz * random.uniform(0.99, 1.01) * times)
    return level * (tone + 0.02 * noise)


def write_timed(folder, names=("hiss", "high", "low"), speakers=4, make=sound):
    """train/ and test/, with a recording and Audacity labels for each speaker."""
    for number in range(speakers):
        random = np.random.default_rng(number)
        order = np.concatenate([random.permutation(names) for _ in range(4)]).tolist()
        parts = [make(name, random.uniform(0.1, 0.2), random) for name in order]
        ends = np.cumsum([0, *map(len, parts)]) / RATE
        path = folder / ("test" if number == 0 else "train") / f"s{number}" / "take.wav"
        path.parent.mkdir(parents=True)
        soundfile.write(path, np.concatenate(parts), RATE, "PCM_16")
        rows = (f"{ends[at]:.6f}\t{ends[at + 1]:.6f}\t{name}\n" for at, name in enumerate(order))
        path.with_suffix(".txt").write_text("".join(rows))
    return folder
