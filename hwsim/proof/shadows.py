"""The 0-1 principle, as lemmas.

If a test is passed by every value above one that passes it, then max(a, b) passes when a or b
does, and min(a, b) when both do. So a network of min and max has a shadow of OR and AND on its
inputs' results. The solver checks that gate by gate, and then compares networks by their shadows.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from hwsim.proof import words
from hwsim.proof.elaboration import Choice
from hwsim.proof.lemmas import Lemma
from hwsim.proof.logic import TRUE, LogicGraph
from hwsim.proof.samples import Samples
from hwsim.proof.words import Word


class Extremum(NamedTuple):
    """A multiplexer that picks the larger, or the smaller, of its two words."""

    largest: bool
    operands: tuple[Word, Word]


def find_extrema(choices: Iterable[Choice], samples: Samples) -> dict[Word, Extremum]:
    """The multiplexers that pick the larger, or the smaller, of their words on every sample."""
    found = {}
    for result, yes, no in choices:
        picked, ends = samples.numbers(result), samples.numbers(yes) + samples.numbers(no)
        if result not in (yes, no):
            if (2 * picked >= ends).all():
                found[result] = Extremum(True, (yes, no))
            elif (2 * picked <= ends).all():
                found[result] = Extremum(False, (yes, no))
    return found


class Shadows:
    """`passes` gives the literal of the test on a word; it reads only that word and `context`."""

    def __init__(
        self,
        circuit: LogicGraph,
        extrema: Mapping[Word, Extremum],
        passes: Callable[[Word], int],
        context: Sequence[Word],
    ) -> None:
        self._circuit, self._extrema = circuit, extrema
        self._passes, self._context = passes, context
        self._shadows: dict[Word, int] = {}
        self._lemmas: dict[Word, Lemma] = {}
        self.leaves: list[Word] = []  # the results of the networks' inputs

    def __getitem__(self, word: Word) -> int:
        if word not in self._shadows:
            if gate := self._extrema.get(word):
                join = self._circuit.either if gate.largest else self._circuit.both
                self._shadows[word] = join(*(self[operand] for operand in gate.operands))
            else:
                self._shadows[word] = self._passes(word)
                self.leaves.append((self._shadows[word],))
        return self._shadows[word]

    def lemma(self, word: Word) -> Lemma:
        """That the word passes the test exactly when its shadow is true."""
        if word not in self._extrema:
            return Lemma(TRUE)
        if word not in self._lemmas:
            operands = self._extrema[word].operands
            inner = [operand for operand in operands if operand in self._extrema]
            self._lemmas[word] = Lemma(
                self._circuit.same(self._passes(word), self[word]),
                [self.lemma(operand) for operand in inner],
                [*operands, *self._context, *((self[operand],) for operand in inner)],
            )
        return self._lemmas[word]


def same_selection(
    circuit: LogicGraph, extrema: Mapping[Word, Extremum], left: Word, right: Word
) -> Lemma:
    """That two selection networks agree: otherwise only one would reach the larger result."""
    if left == right:
        return Lemma(TRUE)
    bar = words.larger(circuit, left, right)
    shadows = Shadows(circuit, extrema, lambda word: words.at_least(circuit, word, bar), [bar])
    ends = shadows[left], shadows[right]
    alike = Lemma(circuit.same(*ends), cut=shadows.leaves)
    given = [shadows.lemma(left), shadows.lemma(right), alike]
    return Lemma(words.equal(circuit, left, right), given, [left, right, *((end,) for end in ends)])
