"""The goals of a parallel core.

Each is about `latency` + 1 clocks that start in any state at all, so it holds at every clock.
"""

from collections import defaultdict
from collections.abc import Sequence

from gen.lowering.decisions import numbered
from hwsim.proof import words
from hwsim.proof.elaboration import ClockCycle
from hwsim.proof.lemmas import Lemma
from hwsim.proof.logic import FALSE, TRUE, nodes_of
from hwsim.proof.problem import Goal, ProofProblem, bin_ports
from hwsim.proof.shadows import find_extrema, same_selection
from hwsim.proof.specification import CLASS
from hwsim.proof.words import Word


def parallel_claims(latency: int) -> dict[str, str]:
    """What is claimed of a core of `latency` clocks, in words, by name."""
    later = f"{latency} clock{'s' * (latency > 1)} later" if latency else "at once"
    claims = {
        "scores": f"every frame's scores equal the specification's, {later}",
        "class": f"every frame's class equals the specification's, {later}",
        "valid": f"out_valid repeats in_valid {later}, so the latency is exactly {latency}",
    }
    if latency:
        claims["reset"] = "one clock of rst, in any state, drops every frame in the pipeline"
    return claims


def parallel_goals(problem: ProofProblem, latency: int) -> dict[str, Goal]:
    """The goal behind each of `parallel_claims`."""
    return _result_goals(problem, latency) | _control_goals(problem, latency)


def _run(problem: ProofProblem, inputs: Sequence[dict[str, Word]]) -> list[ClockCycle]:
    clocks: list[ClockCycle] = []
    for ports in inputs:
        problem.deadline.enforce()
        state = clocks[-1].next_state if clocks else None
        clocks.append(problem.core.place(problem.circuit, ports, state))
    return clocks


def _control_goals(problem: ProofProblem, latency: int) -> dict[str, Goal]:
    circuit = problem.circuit
    first, *later = clocks = _run(problem, [{}] * (latency + 1))
    undisturbed = circuit.all(clock.flag("rst") ^ 1 for clock in clocks[:-1])
    repeats = circuit.same(first.flag("in_valid"), clocks[-1].flag("out_valid"))
    goals = {"valid": Goal([Lemma(circuit.implies(undisturbed, repeats))])}
    if latency:
        silent = circuit.all(clock.flag("out_valid") ^ 1 for clock in later)
        goals["reset"] = Goal([Lemma(circuit.implies(first.flag("rst"), silent))])
    return goals


def _result_goals(problem: ProofProblem, latency: int) -> dict[str, Goal]:
    frames = [problem.frame, *(problem.new_frame() for _ in range(latency))]
    inputs = [bin_ports(frame) for frame in frames]
    inputs[0]["in_valid"] = (TRUE,)
    for ports in inputs[:-1]:
        ports["rst"] = (FALSE,)
    clocks = _run(problem, inputs)
    matcher = _Matcher(problem, clocks)
    steps, expected = problem.specification.steps, problem.expected
    scores, answer = problem.specification.scores, problem.specification.answer
    ports_out = [f"out_{numbered('score', k, problem.network)}" for k in range(len(scores))]
    equal_scores = [
        matcher.equality(clocks[-1][port], expected[score], steps[score].operands)
        for port, score in zip(ports_out, scores, strict=True)
    ]
    equal_class = matcher.equality(clocks[-1]["out_class"], expected[CLASS], [answer])
    return {"scores": Goal(equal_scores, frames), "class": Goal([equal_class], frames)}


class _Matcher:
    """Pairs wires of the specification with their twins: the core's words that sample the same.

    Each pair is a lemma that looks back only as far as the pairs before it.
    """

    def __init__(self, problem: ProofProblem, clocks: Sequence[ClockCycle]) -> None:
        self.problem = problem
        core, samples = problem.core, problem.samples
        results = [bit for port in core.outputs for bit in clocks[-1][port]]
        live = set(problem.circuit.cone(results))
        self.twins: dict[tuple[int, ...], list[Word]] = defaultdict(list)
        for word in dict.fromkeys(clock[name] for clock in clocks for name in core.nets):
            if nodes_of(word) & live and samples.varies(word):
                self.twins[samples.signature(word)].append(word)
        choices = [c for clock in clocks for c in clock.choices if nodes_of(c.result) & live]
        self.extrema = find_extrema(choices + problem.expected.choices, samples)
        self._known: dict[str, tuple[list[Lemma], list[Word]]] = {}

    def equality(self, got: Word, expected: Word, operands: Sequence[str]) -> Lemma:
        return Lemma(words.equal(self.problem.circuit, got, expected), *self._known_of(operands))

    def _known_of(self, wires: Sequence[str]) -> tuple[list[Lemma], list[Word]]:
        """The lemmas about these wires, and the words that the lemmas speak of."""
        for wire in wires:
            if wire not in self._known:
                self._known[wire] = self._match(wire)
        lemmas = [lemma for wire in wires for lemma in self._known[wire][0]]
        return lemmas, [word for wire in wires for word in self._known[wire][1]]

    def _match(self, wire: str) -> tuple[list[Lemma], list[Word]]:
        self.problem.deadline.enforce()
        circuit, word = self.problem.circuit, self.problem.expected[wire]
        operands, low, high = self.problem.specification.steps[wire]
        twins = self.twins.get(self.problem.samples.signature(word), [])
        if not operands:
            lemmas = [same_selection(circuit, self.extrema, twin, word) for twin in twins]
        elif twins:
            # Without its range, the next sum could overflow the core's narrow wires.
            lemmas = [Lemma(words.within(circuit, word, low, high), *self._known_of(operands))]
            lemmas += [self.equality(twin, word, operands) for twin in twins]
        else:
            return self._known_of(operands)
        return lemmas, [word, *twins]
