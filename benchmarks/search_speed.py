"""The exact search against benchmarks/direct_search.cpp: the tables of docs/results.md.

    python benchmarks/search_speed.py [--stride N] [--hard]

The Z baseline runs in full, and must find the same optima, unless --stride N tries every N-th
first neuron and extrapolates. The B baseline would take hours, so it is always
sampled, and optima are compared at L = 2. --hard adds random labels and ten times the rows.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

from software_ref.data import load_data
from software_ref.quantile.search import Optimum, best_pair, load_kernels
from software_ref.quantile.search.candidates import count_neurons
from software_ref.reproduction.quantile_results import PAIRS

MAX_LEN = 12
B_STRIDE = 2000
B_PAIRS = ("aa-ao", "dcl-iy")
REPEATS = 3


class Timing(NamedTuple):
    found: Optimum
    cpu: float
    wall: float
    serial: float  # CPU time of the thread that hands out the work


def timed(classes, max_len, fit, jobs=1, repeats=REPEATS):
    """The median of a few runs."""
    runs = []
    for _ in range(repeats):
        before = time.process_time(), time.perf_counter(), time.thread_time()
        found = best_pair(*classes, max_len, fit, jobs)
        after = time.process_time(), time.perf_counter(), time.thread_time()
        runs.append(np.subtract(after, before))
    return Timing(found, *np.median(runs, axis=0))


class Baseline:
    def __init__(self, folder, esl):
        self.program, self.table = folder / "direct_search", folder / "phoneme.csv"
        source = Path(__file__).with_name("direct_search.cpp")
        build = ["g++", "-O3", "-march=native", "-std=c++17", source, "-o", self.program]
        subprocess.run(build, check=True)
        rows = zip(esl.values.tolist(), esl.labels, esl.speakers, strict=True)
        lines = (f"0,{','.join(map(str, row))},{label},{who}\n" for row, label, who in rows)
        self.table.write_text("header\n" + "".join(lines))

    def run(self, pair, max_len, criterion, stride=1):
        line = [self.program, self.table, *pair.split("-"), str(max_len), criterion, str(stride)]
        return json.loads(subprocess.run(line, check=True, capture_output=True).stdout)

    def seconds(self, pair, max_len, criterion, stride):
        """A line through the times of two samples, taken out to the number of all pairs."""
        count = count_neurons(256, max_len)
        pairs = [np.sum(count - 1 - np.arange(0, count, step)) for step in (count, stride, 1)]
        few, more = (self.run(pair, max_len, criterion, s)["cpu_seconds"] for s in (count, stride))
        return few + (more - few) * (pairs[2] - pairs[0]) / (pairs[1] - pairs[0])


def check_same(found, direct):
    neurons = sorted([n.first, n.last, n.rank] for n in (found.plus, found.minus))
    if (found.errors, neurons) != (direct["train_errors"], sorted(direct["neurons"])):
        raise SystemExit(f"the optima differ: {found} against {direct}")


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def compare(name, direct, one, two):
    ratios = f"{direct / one[0]:,.0f}", f"{one[1] / two[1]:.2f}", f"{two[2] / two[0]:.0%}"
    row(name, f"{direct:,.1f}", f"{one[0]:.2f}", *ratios)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--stride", type=int, default=1)
    parser.add_argument("--hard", action="store_true")
    options = parser.parse_args()
    esl = load_data("esl")
    classes = {pair: [esl.training_frames(name) for name in pair.split("-")] for pair in PAIRS}
    for fit in (False, True):
        load_kernels(fit)

    row("search", "baseline (s)", "hwsim (s)", "times as fast", "two cores over one", "serial")
    row(*["---"] * 6)
    with tempfile.TemporaryDirectory() as folder:
        baseline = Baseline(Path(folder), esl)
        totals = np.zeros((3, 3))
        for pair in PAIRS:
            one, two = (timed(classes[pair], MAX_LEN, False, jobs) for jobs in (1, 2))
            if options.stride == 1:
                check_same(one.found, result := baseline.run(pair, MAX_LEN, "Z"))
                direct = result["cpu_seconds"]
            else:
                direct = baseline.seconds(pair, MAX_LEN, "Z", options.stride)
            compare(f"Z, {pair}", direct, one[1:], two[1:])
            totals += [[direct] * 3, one[1:], two[1:]]
        compare("Z, all ten", totals[0, 0], *totals[1:])
        for pair in B_PAIRS:
            check_same(best_pair(*classes[pair], 2, True), baseline.run(pair, 2, "B"))
            one, two = (timed(classes[pair], MAX_LEN, True, jobs) for jobs in (1, 2))
            compare(f"B, {pair}", baseline.seconds(pair, MAX_LEN, "B", B_STRIDE), one[1:], two[1:])

    if options.hard:
        random = np.random.default_rng(0)
        shuffled = random.permutation(np.concatenate(classes["dcl-iy"]))
        cases = {"dcl-iy with random labels, half and half": np.array_split(shuffled, 2)}
        for pair in ("aa-ao", "aa-iy"):
            tiled = (np.tile(rows, (10, 1)) for rows in classes[pair])
            cases[f"{pair}, ten noisy copies of each row"] = [random.normal(x, 0.5) for x in tiled]
        print()
        row("data", "Z (s)", "B (s)")
        row(*["---"] * 3)
        for name, case in cases.items():
            row(name, *(f"{timed(case, MAX_LEN, fit, 1, 1).cpu:.1f}" for fit in (False, True)))


if __name__ == "__main__":
    main()
