"""CPU time and peak memory of `load_data` at one size and ten times it: for docs/limits.md."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

LOAD = "import sys; from software_ref.data import load_data; load_data(sys.argv[1])"
FORMS = {
    "clips": "300 one-second clips in class folders",
    "clips.csv": "the same, by a table",
    "long.wav": "a recording of 5 minutes, with 600 labels",
    "spectra.csv": "a table of 4,000 × 256 bins",
    "spectra.npz": "the same as an array",
}


def write(folder, times):
    import numpy as np
    import soundfile

    random = np.random.default_rng(0)
    names = [f"{n % 10}/s{n // 30}_{n}.wav" for n in range(300 * times)]
    with soundfile.SoundFile(folder / "long.wav", "w", 16_000, 1) as long:
        for name in names:
            sound = random.integers(-999, 999, 16_000, dtype=np.int16)
            (folder / "clips" / name).parent.mkdir(parents=True, exist_ok=True)
            soundfile.write(folder / "clips" / name, sound, 16_000)
            long.write(sound)
    (folder / "clips.csv").write_text("file,label\n" + "".join(f"{n},{n[0]}\n" for n in names))
    events = (f"{n / 2}\t{n / 2 + 0.5}\t{n % 10}\n" for n in range(600 * times))
    (folder / "long.txt").write_text("".join(events))
    values, labels = random.normal(10, 3, (4000 * times, 256)), np.arange(4000 * times) % 10
    np.savez(folder / "spectra.npz", values=values, labels=labels)
    header = ",".join(["label", *(f"x.{n}" for n in range(1, 257))])
    table = np.column_stack([labels, values])
    np.savetxt(folder / "spectra.csv", table, "%.6g", ",", header=header, comments="")


def measure(*arguments):
    """In a child, so that neither its memory nor ours counts as the other's."""
    _, status, usage = os.wait4(subprocess.Popen([sys.executable, *arguments]).pid, 0)
    assert status == 0
    return f"{usage.ru_utime + usage.ru_stime:.1f} | {usage.ru_maxrss / 1024:.0f}"


if __name__ == "__main__" and sys.argv[1:]:
    write(Path(sys.argv[1]), int(sys.argv[2]))
elif __name__ == "__main__":
    print("| data | CPU seconds | peak MB | ten times: seconds | peak MB |\n" + "|---" * 5 + "|")
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        measure(__file__, small, "1")
        measure(__file__, large, "10")
        for name, text in FORMS.items():
            costs = (measure("-c", LOAD, Path(folder, name)) for folder in (small, large))
            print(f"| {text} | {' | '.join(costs)} |", flush=True)
