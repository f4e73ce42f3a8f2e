"""Print our networks beside their peers, and draw the plot of docs/results.md again.

pip install -r benchmarks/peers/requirements.txt
python -m benchmarks.peers
"""

import argparse
from types import ModuleType

from threadpoolctl import threadpool_limits

from benchmarks.peers import measure, ours, report, sparse, streaming, trees
from benchmarks.peers.cache import ROOT, cached, fingerprint
from benchmarks.peers.measure import Point, Score
from benchmarks.peers.report import Comparison, Row
from benchmarks.peers.tasks import STATED, TASKS, Task
from software_ref.outputs import write_file

PLOT = ROOT / "docs" / "peers.png"
_TRAINER = (
    "benchmarks/peers/ours.py",
    "hwsim/training.py",
    "software_ref/*.py",
    "software_ref/network/**/*.py",
    *(f"gen/{part}/*.py" for part in ("lowering", "netlist", "stream", "verilog")),
    "rtl/*.py",
)
_SHARED = ("benchmarks/peers/logistic.py", "benchmarks/peers/verilog.py", "rtl/signals.py")


class Benchmark:
    def __init__(self, splits: int) -> None:
        self.splits = range(1, splits + 1)
        self.trainer = fingerprint(*_TRAINER)
        self.models = fingerprint(*_TRAINER, "software_ref/models/*.json")
        self.families = {
            family: fingerprint(*_SHARED, family.__name__.replace(".", "/") + ".py")
            for family in (streaming, trees, sparse)
        }

    def our_side(self, task: Task) -> tuple[list[Point], list[Row]]:
        shipped = cached(Point, self.models, STATED, ours.shipped, task)
        others = [cached(Score, self.trainer, k, ours.rescore, task, k) for k in self.splits]
        front = cached(list[Point], self.trainer, STATED, ours.front, task)
        return front, [Row(ours.NAME, shipped, others)]

    def peer_side(self, family: ModuleType, task: Task) -> tuple[list[Point], list[Row]]:
        sources = self.families[family]
        front = cached(list[Point], sources, STATED, measure.front, family, task)
        points = report.shown(front, task.budget)
        settings = [point.setting for point in points]
        others = [
            cached(dict[str, Score], sources, k, measure.rescore, family, task, k, settings)
            for k in self.splits
        ]
        return front, [Row(family.NAME, p, [each[p.setting] for each in others]) for p in points]

    def compare(self, task: Task) -> Comparison:
        sides = {ours.NAME: self.our_side(task)}
        sides |= {family.NAME: self.peer_side(family, task) for family in self.families}
        fronts = {name: front for name, (front, _) in sides.items()}
        return Comparison(task, fronts, [row for _, rows in sides.values() for row in rows])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers", description=__doc__)
    parser.add_argument(
        "--splits", type=int, choices=range(1, 21), default=3, metavar="N", help="other splits"
    )
    benchmark = Benchmark(parser.parse_args().splits)
    with threadpool_limits(1):
        comparisons = [benchmark.compare(task) for task in TASKS]
    write_file(PLOT, report.plot(comparisons))
    print(report.summary(comparisons), *map(report.details, comparisons), sep="\n\n")


if __name__ == "__main__":
    main()
