"""Lemmas that tie a stream core's registers to the specification, beat after beat.

Nothing here knows how the core was built. Samples suggest what each register holds before each
beat, and every suggestion is a lemma that looks back one beat, to the suggestions made there.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from hwsim.proof import words
from hwsim.proof.lemmas import Lemma
from hwsim.proof.logic import TRUE, nodes_of
from hwsim.proof.problem import ProofProblem
from hwsim.proof.relations import Relation, Relations
from hwsim.proof.shadows import Shadows, find_extrema
from hwsim.proof.words import Word
from software_ref.network import Quantile


class _Fact(NamedTuple):
    holds: int
    about: Sequence[Word]
    helpers: Sequence[Lemma] = ()


class _Span(NamedTuple):
    word: Word
    low: int
    high: int


@dataclass(frozen=True)
class _Count:
    """A decision that ends in a quantile, and so turns on how many of its bins would fire it."""

    decision: int
    quantile: Quantile
    rising: bool
    shadows: Shadows


class Invariants:
    """Facts about a stream core's registers, carried from one beat of a frame to the next."""

    def __init__(self, problem: ProofProblem) -> None:
        self.problem, self.circuit, self.samples = problem, problem.circuit, problem.samples
        self.specification, self.expected = problem.specification, problem.expected
        self._scores = ["zero"] * len(problem.network.decisions)
        self._counts = list(self._find_counts())
        self._spans: list[_Span] = []
        self._known: dict[int, tuple[Lemma, set[int]]] = {}
        self._cut: list[Word] = []
        # A word is read on two beats running, and often stays as it is for many more.
        self._numbers = lru_cache(4 * (len(problem.core.registers) + len(self._scores)))(
            self.samples.numbers
        )

    def advance(self, number: int, registers: Sequence[Word]) -> None:
        """Take in the registers as they stand when bin `number` arrives."""
        seen = number - 1
        running = zip(self.specification.running, self._scores, strict=True)
        self._scores = [scores.get(seen, score) for scores, score in running]
        self._spans = [self._span(k, word) for k, word in enumerate(registers)]
        spans = [span for span in self._spans if nodes_of(span.word)]
        facts = list(self._facts(seen, spans))
        self._known = {
            fact.holds: self._known.get(fact.holds)
            or (self.conclusion(fact.holds, fact.helpers), _nodes(fact.about))
            for fact in facts
            if fact.holds != TRUE
        }
        self._cut = [
            *(span.word for span in spans),
            *(self.expected[score] for score in self._scores),
            *(word for fact in facts for word in fact.about),
            self.problem.frame[number],
        ]

    def conclusion(self, holds: int, helpers: Sequence[Lemma] = ()) -> Lemma:
        """A lemma about the coming beat's results, given the facts that bear on it."""
        read = set(self.circuit.cone([holds, *(h.holds for h in helpers)], _nodes(self._cut)))
        given, others = list(helpers), list(self._known.values())
        while near := [(lemma, nodes) for lemma, nodes in others if nodes & read]:
            others = [(lemma, nodes) for lemma, nodes in others if not nodes & read]
            given += [lemma for lemma, _ in near]
            read.update(*(nodes for _, nodes in near))
        return Lemma(holds, given, self._cut)

    def _facts(self, seen: int, spans: Sequence[_Span]) -> Iterator[_Fact]:
        for score in self._scores:
            word = self.expected[score]
            _, low, high = self.specification.steps[score]
            yield _Fact(words.within(self.circuit, word, low, high), [word])
        registers = [span.word for span in spans]
        extrema = list(self._sorted_facts(seen, registers))
        yield from extrema
        yield from self._linear_facts(spans, {word for fact in extrema for word in fact.about})
        for count in self._counts:
            yield from self._count_facts(count, seen, registers)

    def _sorted_facts(self, seen: int, registers: Sequence[Word]) -> Iterator[_Fact]:
        """A running extremum is one place of the specification's sorted list."""
        circuit, signature = self.circuit, self.samples.signature
        for bins, stages in self.specification.sorted.items():
            if seen in bins:
                places = [self.expected[wire] for wire in stages[seen - bins[0]]]
                twins = [
                    _Fact(words.equal(circuit, *pair), pair)
                    for pair in itertools.product(registers, places)
                    if signature(pair[0]) == signature(pair[1])
                ]
                yield from twins
                for low, high in itertools.pairwise(places if twins else ()):
                    yield _Fact(words.at_least(circuit, high, low), [low, high])
                yield _Fact(TRUE, places)

    def _linear_facts(self, spans: Sequence[_Span], explained: set[Word]) -> Iterator[_Fact]:
        """Accumulators and finished quantiles add up to the scores so far, and do not overflow."""
        circuit = self.circuit
        ranges = {span.word: span for span in spans}
        scores = [word for score in self._scores if nodes_of(word := self.expected[score])]
        columns = list(dict.fromkeys([*scores, *ranges]))
        for weights, total in self._relations(columns, set(scores), set(ranges), explained):
            terms = [(weights[k], columns[k]) for k in sorted(weights)]
            about = [word for _, word in terms]
            left = words.combination(circuit, terms)
            yield _Fact(words.equal(circuit, left, words.constant(total)), about)
            for word in ranges.keys() & about:
                yield _Fact(words.within(circuit, *ranges[word]), [word])

    def _relations(
        self, columns: Sequence[Word], scores: set[Word], registers: set[Word], explained: set[Word]
    ) -> list[Relation]:
        """Each score from its own registers, and longer relations only for the words left over.

        Over a frame's first bins many scores add up to one another by chance. Saying so would tie
        all the decisions into one question, which is too much for the solver.
        """
        if not columns:
            return []
        relations = Relations([self._numbers(word) for word in columns])
        held = [k for k, word in enumerate(columns) if word in registers]
        short = [
            relation
            for k, word in enumerate(columns)
            if word in scores - registers
            for relation in relations.shortest(k, held)
        ]
        known = {k for k, word in enumerate(columns) if word in explained - scores}
        known.update(*(weights for weights, _ in short))
        return short + [each for each in relations.all() if not known.issuperset(each[0])]

    def _span(self, index: int, word: Word) -> _Span:
        """A register's range, on the guess that each beat adds to it and perhaps inverts it."""
        if self._spans and self._spans[index].word == word:
            return self._spans[index]
        now = self._numbers(word)
        if not self._spans:
            return _Span(word, int(now.min()), int(now.max()))
        before, low, high = self._spans[index]
        earlier = self._numbers(before)
        added, (low, high) = min(
            (now - earlier, (low, high)),
            (now + earlier, (-high, -low)),
            key=lambda guess: int(np.ptp(guess[0])),
        )
        limit = 1 << len(word)
        low, high = low + int(added.min()), high + int(added.max())
        return _Span(word, max(low, -limit), min(high, limit))

    def _find_counts(self) -> Iterator[_Count]:
        network, circuit = self.problem.network, self.circuit
        extrema = find_extrema(self.expected.choices, self.samples)

        def passes(weight: int, rest: Word, threshold: int, word: Word) -> int:
            """Whether it would fire the decision; for a negative weight, whether it would not."""
            score = words.combination(circuit, [(1, rest), (weight, word)])
            return words.at_least(circuit, score, words.constant(threshold + 1)) ^ (weight < 0)

        for index, decision in enumerate(network.decisions):
            *others, term = sorted(decision.terms, key=lambda term: term.neuron.last)
            neuron, ends = term.neuron, [other.neuron.last for other in others]
            if isinstance(neuron, Quantile) and max(ends, default=0) < neuron.first:
                rest = self.expected[
                    self.specification.running[index][ends[-1]] if ends else "zero"
                ]
                test = partial(passes, term.weight, rest, decision.threshold)
                yield _Count(
                    index, neuron, term.weight > 0, Shadows(circuit, extrema, test, [rest])
                )

    def _count_facts(self, count: _Count, seen: int, registers: Sequence[Word]) -> Iterator[_Fact]:
        """A counter follows the number of bins that pass; in the end one bit is the decision."""
        circuit, samples, quantile = self.circuit, self.samples, count.quantile
        if seen >= quantile.last:
            score = self.expected[self._scores[count.decision]]
            threshold = self.problem.network.decisions[count.decision].threshold
            fired = words.at_least(circuit, score, words.constant(threshold + 1))
            helper = count.shadows.lemma(self.expected[self.specification.quantile(quantile)])
            for bit in {word[place] for word in registers for place in range(len(word))}:
                for literal in (bit, bit ^ 1):
                    if nodes_of([bit]) and samples[literal] == samples[fired]:
                        yield _Fact(circuit.same(literal, fired), [(bit,), score], [helper])
        elif seen >= quantile.first:
            stage = self.specification.sorted[quantile.bins][seen - quantile.first]
            passing = [count.shadows[self.expected[wire]] for wire in stage]
            failures = sum(samples.numbers((flag ^ 1, 0)) for flag in passing)
            for word in registers:
                values = samples.numbers(word)
                table = dict(zip(np.ravel(failures).tolist(), values.tolist(), strict=True))
                if all((values[failures == key] == value).all() for key, value in table.items()):
                    cases = (
                        circuit.both(
                            circuit.all(flag ^ (k < key) for k, flag in enumerate(passing)),
                            words.equal(circuit, word, words.constant(value)),
                        )
                        for key, value in sorted(table.items())
                    )
                    yield _Fact(circuit.any(cases), [word, *((flag,) for flag in passing)])


def _nodes(about: Sequence[Word]) -> set[int]:
    return nodes_of(itertools.chain.from_iterable(about))
