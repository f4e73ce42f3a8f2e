"""A network as plain combinational Verilog, written from the model and from nothing else.

It sorts and indexes, as the reference does, in signed wires too wide to overflow. Solvers are poor
at regrouping sums, so it adds in the order of the architecture: by halves, or bin after bin.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from software_ref.network import Decision, Network, Quantile, Sum, Tree, Votes

TOP = "specification"
CLASS = "class_index"


class Derivation(NamedTuple):
    """What a wire is computed from, and the values that it can take."""

    operands: tuple[str, ...]
    low: int
    high: int


class Specification:
    """`verilog` is the specification; the other attributes say which wire is which."""

    def __init__(self, network: Network, bin_by_bin: bool = False) -> None:
        self.network = network
        self.bins = sorted({number for neuron in network.neurons for number in neuron.bins})
        self.steps: dict[str, Derivation] = {}
        self.sorted: dict[range, list[list[str]]] = {}  # a range's first 1, 2, … bins, ascending
        self.running: list[dict[int, str]] = []  # each score so far, after each bin that adds to it
        self._lines: list[str] = []
        largest = network.coding.largest
        reach = max(
            sum(abs(term.weight) * term.neuron.gain for term in decision.terms) * largest
            + abs(decision.threshold)
            for decision in network.decisions
        )
        self._width = max(reach, len(network.decisions), len(network.classes)).bit_length() + 1

        self._wire("zero", self._number(0), Derivation((), 0, 0))
        for number in self.bins:
            self._wire(f"s{number}", f"bin_{number}", Derivation((), 0, largest))
        for neuron in network.neurons:
            if isinstance(neuron, Quantile) and neuron.bins not in self.sorted:
                self._sort(neuron.bins)
        score = self._score_bin_by_bin if bin_by_bin else self._score_by_halves
        self.scores = [score(f"score_{k}", d) for k, d in enumerate(network.decisions)]
        self.answer = self._join()
        self._lines.append(f"assign {CLASS} = {self.answer};")

    @property
    def verilog(self) -> str:
        """The text of the combinational module."""
        bits = self.network.coding.bits
        ports = [f"input wire [{bits - 1}:0] bin_{number}" for number in self.bins]
        ports += [f"output wire signed [{self._width - 1}:0] {CLASS}"]
        lines = self._lines.copy()
        for index, score in enumerate(self.scores):
            ports.append(f"output wire signed [{self._width - 1}:0] out_score_{index}")
            lines.append(f"assign out_score_{index} = {score};")
        declarations = ",\n".join(f"    {port}" for port in ports)
        return "\n".join([f"module {TOP} (\n{declarations}\n);", *lines, "endmodule\n"])

    def quantile(self, neuron: Quantile) -> str:
        """The wire that holds the neuron's value."""
        return self.sorted[neuron.bins][-1][neuron.rank - 1]

    def _number(self, value: int) -> str:
        return f"{'-' * (value < 0)}{self._width}'sd{abs(value)}"

    def _wire(self, name: str, expression: str, step: Derivation | None = None) -> str:
        self._lines.append(f"wire signed [{self._width - 1}:0] {name} = {expression};")
        if step is not None:
            self.steps[name] = step
        return name

    def _sort(self, bins: range) -> None:
        """Insertion sort: each place takes the new bin, clamped between its old neighbours."""
        stages = self.sorted[bins] = [[f"s{bins[0]}"]]
        for number in bins[1:]:
            stage, floor = [], f"s{number}"
            for rank, held in enumerate(stages[-1], 1):
                name, new = f"sort_{bins[0]}_{bins[-1]}_at_{number}", f"s{number}"
                stage.append(self._wire(f"{name}_{rank}", f"{floor} < {held} ? {floor} : {held}"))
                floor = self._wire(f"{name}_above_{rank}", f"{new} > {held} ? {new} : {held}")
            stages.append([*stage, floor])
        for name in stages[-1]:
            self.steps[name] = Derivation((), 0, self.network.coding.largest)

    def _sum(self, name: str, addends: Sequence[tuple[int, str]]) -> str:
        """A wire for Σ weight · wire."""
        parts = [
            f"{'+' if weight > 0 else '-'} {f'({wire} << {shift})' if shift else wire}"
            for weight, wire in addends
            for shift in _shifts(weight)
        ]
        ends = [sorted(weight * end for end in self.steps[wire][1:]) for weight, wire in addends]
        low, high = map(sum, zip(*ends, strict=True))
        step = Derivation(tuple(wire for _, wire in addends), low, high)
        return self._wire(name, " ".join(parts).removeprefix("+ "), step)

    def _by_halves(self, name: str, addends: Sequence[tuple[int, str]]) -> tuple[int, str]:
        if len(addends) <= 1:
            return addends[0] if addends else (1, "zero")
        middle = len(addends) // 2
        left = self._by_halves(f"{name}l", addends[:middle])
        return 1, self._sum(name, [left, self._by_halves(f"{name}r", addends[middle:])])

    def _score_by_halves(self, name: str, decision: Decision) -> str:
        plus: list[tuple[int, str]] = []
        minus: list[tuple[int, str]] = []
        for index, term in enumerate(decision.terms):
            if isinstance(term.neuron, Sum):
                bins = [(1, f"s{number}") for number in term.neuron.bins]
                _, wire = self._by_halves(f"{name}_sum_{index}_", bins)
            else:
                wire = self.quantile(term.neuron)
            side = plus if term.weight > 0 else minus
            side += [(1 << shift, wire) for shift in _shifts(term.weight)]
        gains = self._by_halves(f"{name}_plus_", plus)
        weight, losses = self._by_halves(f"{name}_minus_", minus)
        return self._sum(name, [gains, (-weight, losses)])

    def _score_bin_by_bin(self, name: str, decision: Decision) -> str:
        """A sum's bins count as they come, and a quantile at the end of its range."""
        weights: dict[int, Counter[str]] = defaultdict(Counter)
        for term in decision.terms:
            if isinstance(term.neuron, Sum):
                for number in term.neuron.bins:
                    weights[number][f"s{number}"] += term.weight
            else:
                weights[term.neuron.last][self.quantile(term.neuron)] += term.weight
        score, running = "zero", {}
        for number in sorted(weights):
            addends = [(weight, wire) for wire, weight in weights[number].items()]
            score = running[number] = self._sum(f"{name}_at_{number}", [(1, score), *addends])
        self.running.append(running)
        return score

    def _join(self) -> str:
        network, join = self.network, self.network.join
        margins = []
        for index, score in enumerate(self.scores):
            threshold, (_, low, high) = network.decisions[index].threshold, self.steps[score]
            step = Derivation((score,), low - threshold, high - threshold)
            margins.append(
                self._wire(f"margin_{index}", f"{score} - ({self._number(threshold)})", step)
            )
        indices = [
            self._wire(f"class_{k}", self._number(k), Derivation((), k, k))
            for k in range(len(network.classes))
        ]
        if isinstance(join, Tree):
            answers: dict[str | int, str] = dict(zip(network.classes, indices, strict=True))
            for index, branch in reversed(list(enumerate(join.branches))):
                test, yes, no = (margins[index], "zero"), answers[branch.yes], answers[branch.no]
                answers[index] = self._if_greater(f"answer_{index}", *test, yes, no)
            return answers[0]
        if not isinstance(join, Votes):
            return self._first_largest("of_", list(zip(margins, indices, strict=True)))[1]
        one = self._wire("one", self._number(1), Derivation((), 1, 1))
        ballots: dict[str | int, list[tuple[int, str]]] = {name: [] for name in network.classes}
        for index, (margin, branch) in enumerate(zip(margins, join.branches, strict=True)):
            yes = self._if_greater(f"yes_{index}", margin, "zero", one, "zero")
            no = self._if_greater(f"no_{index}", margin, "zero", "zero", one)
            ballots[branch.yes].append((1, yes))
            ballots[branch.no].append((1, no))
        votes = [self._by_halves(f"votes_{k}_", cast)[1] for k, cast in enumerate(ballots.values())]
        return self._first_largest("of_", list(zip(votes, indices, strict=True)))[1]

    def _if_greater(self, name: str, left: str, right: str, yes: str, no: str) -> str:
        ends = *self.steps[yes][1:], *self.steps[no][1:]
        step = Derivation((left, right, yes, no), min(ends), max(ends))
        return self._wire(name, f"{left} > {right} ? {yes} : {no}", step)

    def _first_largest(self, name: str, entries: Sequence[tuple[str, str]]) -> tuple[str, str]:
        """The value and the index of the winner, in a knock-out that the earlier wins on a tie."""
        if len(entries) == 1:
            return entries[0]
        early, early_index = self._first_largest(f"{name}l", entries[: len(entries) // 2])
        late, late_index = self._first_largest(f"{name}r", entries[len(entries) // 2 :])
        return (
            self._if_greater(f"best_{name}", late, early, late, early),
            self._if_greater(f"winner_{name}", late, early, late_index, early_index),
        )


def _shifts(weight: int) -> list[int]:
    return [shift for shift in range(abs(weight).bit_length()) if abs(weight) >> shift & 1]
