"""Ask ABC, the solver that comes with Yosys, whether a literal can be true."""

import subprocess
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from hwsim import programs
from hwsim.proof.logic import LogicGraph
from hwsim.proof.words import Word
from software_ref.errors import InputError
from software_ref.outputs.temporary import scratch_folder

ABC = programs.Program("yosys-abc", "is the solver behind `prove`", "-h", "yosys")

# Sums and counts are easy as decision diagrams and hard for SAT; comparisons are the reverse.
_TO_THE_END = "dsat"  # with no limit, it answers unless ABC breaks down
AT_A_GLANCE = ("dsat -C 3000",)
FOR_LEMMAS = (
    *AT_A_GLANCE,
    "collapse -r -B 500000; strash; dsat",  # diagrams in our order of variables
    "dsat -C 30000",
    "collapse -B 200000; strash; dsat",  # and in ABC's
    _TO_THE_END,
)
FOR_WHOLE_CORES = (*AT_A_GLANCE, "iprove", _TO_THE_END)  # iprove sweeps for equal nodes


class Deadline:
    """A moment so many seconds from now."""

    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    def left(self) -> float:
        """The seconds that remain."""
        return max(self._end - time.monotonic(), 0)

    @property
    def passed(self) -> bool:
        """Whether no time remains."""
        return not self.left()

    def enforce(self) -> None:
        """Raise TimeoutExpired if it has passed."""
        if self.passed:
            raise subprocess.TimeoutExpired("prove", 0)


class Question(NamedTuple):
    """Whether a literal can be true, as ABC reads it."""

    aiger: bytes  # questions of one shape have the same bytes, and are answered once
    variables: list[int]  # the nodes that its inputs stand for


class Answer(NamedTuple):
    """ABC's answer to a question."""

    possible: bool
    inputs: tuple[int, ...] = ()  # that make it true


def question(circuit: LogicGraph, literal: int, cut: Iterable[Word] = ()) -> Question:
    """Whether `literal` can be true if the words of `cut` may hold anything at all."""
    places = {bit >> 1: place for word in cut for place, bit in enumerate(word)}
    cone = circuit.cone([literal], places)
    gates = {node: gate for node in cone if node not in places and (gate := circuit.gates[node])}
    # Decision diagrams stay small when bits of equal worth are neighbours.
    variables = sorted((n for n in cone if n not in gates), key=lambda n: places.get(n, 0))
    numbers = {node: 2 * number for number, node in enumerate([0, *variables, *gates])}
    header = f"aig {len(cone)} {len(variables)} 0 1 {len(gates)}\n"
    aiger = bytearray(f"{header}{numbers[literal >> 1] | literal & 1}\n".encode())
    for node, gate in gates.items():
        low, high = sorted(numbers[operand >> 1] | operand & 1 for operand in gate)
        for delta in (numbers[node] - high, high - low):
            while delta >= 128:
                aiger.append(delta & 127 | 128)
                delta >>= 7
            aiger.append(delta)
    return Question(bytes(aiger), variables)


class Solver:
    """Puts questions to ABC, and remembers the answers."""

    def __init__(self) -> None:
        self._answers: dict[bytes, Answer] = {}

    def solve(
        self, questions: Iterable[Question], methods: Sequence[str], deadline: Deadline
    ) -> Mapping[bytes, Answer]:
        """Try each method on what is still open. What none settles in time has no answer."""
        pending = list(dict.fromkeys(question.aiger for question in questions))
        for method in methods:
            batch = pending = [aiger for aiger in pending if aiger not in self._answers]
            while batch and not deadline.passed:
                # ABC abandons its script when a method gives up.
                batch = batch[self._run(batch, method, deadline) + 1 :]
        return self._answers

    def _run(self, batch: Sequence[bytes], method: str, deadline: Deadline) -> int:
        """Returns how many of the questions ABC got through."""
        with scratch_folder() as folder:
            for k, aiger in enumerate(batch):
                (folder / f"{k}.aig").write_bytes(aiger)
            steps = (f"read_aiger {k}.aig; {method}; write_status {k}\n" for k in range(len(batch)))
            (folder / "script").write_text(
                "read_aiger 0.aig; write_aiger up.aig\n" + "".join(steps)
            )
            try:
                ended = programs.run([ABC.command, "-s", "-f", "script"], folder, deadline.left())
            except subprocess.TimeoutExpired:
                pass
            else:
                if not (
                    folder / (str(len(batch) - 1) if method == _TO_THE_END else "up.aig")
                ).exists():
                    said = " ".join(ended.stdout.splitlines()[-3:])
                    raise InputError(
                        f"{ABC.command} ended with status {ended.returncode} and no answer; check "
                        f"that it runs, and has memory enough. {said}".strip()
                    )
            for k, aiger in enumerate(batch):
                if not (status := folder / str(k)).exists():
                    return k
                match status.read_text().split():
                    case ["snl_UNSAT", *_]:
                        self._answers[aiger] = Answer(False)
                    case ["snl_SAT", *_, inputs]:
                        self._answers[aiger] = Answer(True, tuple(int(c == "1") for c in inputs))
        return len(batch)
