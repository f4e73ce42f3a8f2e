"""What `hwsim train FOLDER --model network` scores on untidy clips: figures for docs/results.md.

Name some of the sets to run only those. The digits need espeak-ng and sox.
"""

import json
import resource
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from spoken_digits import write_digits

from software_ref.catalogue import load_model
from software_ref.data import load_data_for
from software_ref.data.synthetic import write_recordings as write
from software_ref.evaluation import evaluate

SEED = 7  # the defaults were chosen on the voices of seed 0
DECIBELS = (0, -30, 20)


def rare_faults(folder):
    write(folder, "machines", sources=12, takes=6, seed=SEED)
    for path in folder.glob("*/*_[2-6].wav"):
        if path.parent.name != "healthy":
            path.unlink()


SETS = {
    "words": lambda folder: write(folder, "words", 8000, sources=12, seed=SEED),
    "birds": lambda folder: write(folder, "birds", 44_100, 2, sources=12, seed=SEED),
    "machines": rare_faults,
    "digits": lambda folder: write_digits(folder, ((8000, 1), (44_100, 2), (16_000, 1))),
}


def cpu_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def row(name, scratch):
    folder, file = scratch / name, scratch / f"{name}.json"
    SETS[name](folder)
    started = cpu_seconds()
    command = [sys.executable, "-m", "hwsim", "train", folder, "--model", "network", "-o", file]
    trained = json.loads(subprocess.check_output([*command, "--json"]))
    seconds, model = cpu_seconds() - started, load_model(file)
    data = load_data_for(model, folder).spectra_for(model)
    scores = [
        evaluate(model, replace(data, values=data.values + gain * np.log(10) / 10))
        for gain in DECIBELS
    ]
    clips = scores[0].clips
    shares = [clips.majority_accuracy, scores[0].accuracy, clips.balanced_accuracy]
    shares += [each.clips.accuracy for each in scores]
    cells = [name, clips.frames, *(f"{100 * share:.0f}" for share in shares), trained["cells"]]
    return f"| {' | '.join(map(str, cells))} | {seconds:.0f} |"


if __name__ == "__main__":
    print(
        "| set | test clips | baseline % | frames % | mean over classes % | clips % "
        "| 30 dB softer | 20 dB louder | cells | CPU seconds |\n" + "|---" * 10 + "|"
    )
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or SETS:
            print(row(name, Path(scratch)), flush=True)
