"""Our side: the shipped network, the trainer's front, and the same command on other splits."""

from benchmarks.peers.measure import Point, Score, score
from benchmarks.peers.tasks import STATED, Frames, Task, spectra
from gen.verilog import build_core
from hwsim.digital.synthesis import count_cells
from hwsim.training import train_for_cells
from software_ref.catalogue import load_model

NAME = "hwsim"
_ON_THE_FRONT = 9


def shipped(task: Task) -> Point:
    network = load_model(task.shipped)
    assert network.classes == task.classes
    core = build_core(network, task.shipped, arch="stream")
    tested = score(network, Frames.of(task, STATED, "test"))
    cells = count_cells(core.verilog, core.top)
    return Point(f"`{task.shipped}`", "stream", cells, network.training.validation_accuracy, tested)


def budget(task: Task) -> int:
    return load_model(task.shipped).training.budget


def front(task: Task) -> list[Point]:
    _, found = train_for_cells(spectra(STATED), task.classes, budget(task), jobs=1)
    test = Frames.of(task, STATED, "test")
    return [
        Point(n.formula, "stream", n.training.cells, n.training.validation_accuracy, score(n, test))
        for n in found.sample(_ON_THE_FRONT)
    ]


def rescore(task: Task, split: int) -> Score:
    network, _ = train_for_cells(spectra(split), task.classes, budget(task), jobs=1)
    return score(network, Frames.of(task, split, "test"))
