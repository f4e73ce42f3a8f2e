"""Time each section of a report: `python benchmarks/report.py [MODEL DATA]…`."""

import os
import sys
import time
from itertools import pairwise

from hwsim.report import make_report
from hwsim.report.sections import SECTIONS

USUAL = ["dcl-iy", "esl", "aa-ao", "esl", "phonemes5", "esl", "phonemes5", "timit-sample"]


def row(model, data):
    starts, cpu = {"Reading": time.perf_counter()}, sum(os.times()[:4])
    report = make_report(
        model, data, progress=lambda step, done: starts.setdefault(step, time.perf_counter())
    )
    kilobytes = len(report.html().encode()) / 1000
    marks = [*starts.values(), time.perf_counter()]
    assert report.passed, report.faults
    sections = [f"{end - start:.1f}" for start, end in pairwise(marks)][-len(SECTIONS) :]
    totals = f"{marks[-1] - marks[0]:.0f}", f"{sum(os.times()[:4]) - cpu:.0f}", f"{kilobytes:.0f}"
    return [f"`{model} {data}`", *sections, *totals]


def main():
    words = sys.argv[1:] or USUAL
    columns = ["seconds", *SECTIONS, "all", "CPU", "kB"]
    print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for model, data in zip(words[::2], words[1::2], strict=True):
        print(f"| {' | '.join(row(model, data))} |", flush=True)


if __name__ == "__main__":
    main()
