"""Clip accuracy of the default and of the other kinds, on all the data and on little."""

import csv
import os
import resource
import time
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

import hwsim

DATA = Path(os.environ.get("HWSIM_DATA", ""))
WORDS = ["yes", "no", "up", "down", "left", "right", "go", "stop"]


def clip_accuracy(data, kind=None, **options):
    """Percent of the test clips, and the seconds of CPU that training took."""
    started = time.process_time()
    model = hwsim.train(data, kind, **options)
    seconds = time.process_time() - started
    return 100 * hwsim.evaluate(model, data).clips.accuracy, seconds


def esc10_folds():
    """The data, split as each of the five published folds is the test."""
    data = hwsim.load_data(DATA / "esc10")
    with (DATA / "esc10" / "clips.csv").open() as file:
        folds = {Path(row["filename"]).name: row["fold"] for row in csv.DictReader(file)}
    for fold in "12345":
        items = [replace(u, is_test=folds[u.recording.path.name] == fold) for u in data.items]
        yield replace(data, items=items, split_seed=None, split_by="stated", has_speakers=False)


def esc10():
    scores = []
    for number, data in enumerate(esc10_folds(), 1):
        scores.append(clip_accuracy(data))
        print(f"fold {number}: {scores[-1][0]:.1f}% in {scores[-1][1]:.0f} s of CPU", flush=True)
    print(f"mean {np.mean(scores, axis=0)[0]:.1f}%")


def few(data, clips):
    """So many training clips of each class, drawn at random, and all the test clips."""
    taken, items = Counter(), []
    for at in np.random.default_rng(0).permutation(len(data.items)):
        each = data.items[at]
        taken[each.segments[0].label] += not each.is_test
        if each.is_test or taken[each.segments[0].label] <= clips:
            items.append(each)
    return replace(data, items=items)


def few_speakers(data, count):
    """The training speakers with the most clips, and all the test clips."""
    own = defaultdict(list)
    for each in data.recordings("train"):
        own[each.speaker].append(each)
    chosen = sorted(own.values(), key=len)[-count:]
    return replace(data, items=[u for each in chosen for u in each] + data.recordings("test"))


def kinds():
    words, sounds = hwsim.load_data(DATA / "commands", classes=WORDS), next(esc10_folds())
    sets = {
        "eight words, 20 clips each": few(words, 20),
        "eight words, four speakers": few_speakers(words, 4),
        "esc10, fold 1, 20 clips each": few(sounds, 20),
    }
    print("| clips right, % | the default | conceptors |\n|---|---|---|")
    for name, data in sets.items():
        ours, other = clip_accuracy(data)[0], clip_accuracy(data, "conceptor", bits=8)[0]
        print(f"| {name} | {ours:.1f} | {other:.1f} |", flush=True)


def scale():
    words = hwsim.load_data(DATA / "commands", classes=WORDS)
    print("| clips a class | clips right, % | training, s of CPU | peak MB |\n|---|---|---|---|")
    for clips in (20, 200):
        accuracy, seconds = clip_accuracy(few(words, clips))
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
        print(f"| {clips} | {accuracy:.1f} | {seconds:.0f} | {megabytes:.0f} |", flush=True)
