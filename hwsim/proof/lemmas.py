"""Check a proof that is split into lemmas. Only this decides what counts as proved.

A lemma is a literal that is said to be true for all values of the circuit's variables. Wherever
its `cut` and `given` come from, they cannot make a false one pass: freeing a word only adds cases,
and a lemma in `given` is relied on only once it is proved itself.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from graphlib import TopologicalSorter

from hwsim.proof.logic import FALSE, TRUE, LogicGraph
from hwsim.proof.solver import AT_A_GLANCE, FOR_LEMMAS, Deadline, Solver, question
from hwsim.proof.words import Word


@dataclass(frozen=True, eq=False)
class Lemma:
    """A literal to prove true, with the lemmas that it may assume."""

    holds: int
    given: Sequence["Lemma"] = field(default=(), repr=False)
    cut: Sequence[Word] = field(default=(), repr=False)  # the solver looks no further back


@dataclass(frozen=True)
class Checked:
    """The lemmas that were proved, and those where a fault may lie."""

    proved: set[Lemma]
    suspects: list[Lemma]  # not proved although all that they were given is; a fault starts there


def check(
    circuit: LogicGraph, goals: Iterable[Lemma], solver: Solver, deadline: Deadline
) -> Checked:
    """Ask of all lemmas at once; then drop each that fails, and ask again of those that used it."""
    graph: dict[Lemma, Sequence[Lemma]] = {}
    pending = list(goals)
    while pending:
        if (lemma := pending.pop()) not in graph:
            graph[lemma] = lemma.given
            pending += lemma.given
    lemmas = list(TopologicalSorter(graph).static_order())

    standing, pending = set(lemmas), lemmas

    def failing(some: Iterable[Lemma], cut: bool) -> set[Lemma]:
        failed, questions = set(), {}
        for lemma in some:
            premises = circuit.all(given.holds for given in lemma.given if given in standing)
            exception = circuit.both(premises, lemma.holds ^ 1)
            if exception == TRUE or (exception != FALSE and deadline.passed):
                failed.add(lemma)
            elif exception != FALSE:
                questions[lemma] = question(circuit, exception, lemma.cut if cut else ())
        answers = solver.solve(questions.values(), FOR_LEMMAS if cut else AT_A_GLANCE, deadline)
        return failed | {
            lemma
            for lemma, asked in questions.items()
            if asked.aiger not in answers or answers[asked.aiger].possible
        }

    while pending:
        failed = failing(pending, cut=True)
        # A lemma that has lost no support may have failed only because its cut hid too much.
        hidden = [x for x in pending if x in failed and standing.issuperset(x.given)]
        failed = failed.difference(hidden) | failing(hidden, cut=False)
        standing -= failed
        pending = [x for x in lemmas if x in standing and not failed.isdisjoint(x.given)]
    suspects = [x for x in lemmas if x not in standing and standing.issuperset(x.given)]
    return Checked(standing, suspects)
