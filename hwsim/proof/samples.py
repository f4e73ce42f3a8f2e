"""A circuit's values on many frames at once. They suggest lemmas and show faults, and no more."""

import random
from collections.abc import Mapping

import numpy as np

from hwsim.proof.logic import LogicGraph
from hwsim.proof.words import Word, trimmed
from software_ref.arrays import Integers


class Samples:
    """Each literal's values are the bits of one integer. Variables not given are random."""

    def __init__(self, circuit: LogicGraph, count: int, given: Mapping[int, int]) -> None:
        self.circuit, self.count = circuit, count
        self._ones = (1 << count) - 1
        self._values = {0: 0, **given}
        self._random = random.Random(0)

    @classmethod
    def of_frames(cls, circuit: LogicGraph, bins: Mapping[int, Word], codes: Integers) -> "Samples":
        """With the variables of `bins` set to these (frames × bins) codes."""
        given = {}
        for number, bits in bins.items():
            for place, literal in enumerate(bits):
                packed = np.packbits(codes[:, number - 1] >> place & 1, bitorder="little")
                given[literal >> 1] = int.from_bytes(packed.tobytes(), "little")
        return cls(circuit, len(codes), given)

    def __getitem__(self, literal: int) -> int:
        values, ones = self._values, self._ones
        if literal >> 1 not in values:
            for node in self.circuit.cone([literal], values):
                if node in values:
                    continue
                if (gate := self.circuit.gates[node]) is None:
                    values[node] = self._random.getrandbits(self.count)
                else:
                    left, right = (values[x >> 1] ^ ones if x & 1 else values[x >> 1] for x in gate)
                    values[node] = left & right
        return values[literal >> 1] ^ ones if literal & 1 else values[literal >> 1]

    def first_false(self, literal: int) -> int | None:
        """The first sample in which the literal is false, if any."""
        wrong = self[literal ^ 1]
        return (wrong & -wrong).bit_length() - 1 if wrong else None

    def signature(self, word: Word) -> tuple[int, ...]:
        """Equal for words that are equal on every sample, whatever their widths."""
        return trimmed([self[bit] for bit in word])

    def varies(self, word: Word) -> bool:
        """Whether the word differs between samples."""
        return any(self[bit] not in (0, self._ones) for bit in word)

    def numbers(self, word: Word) -> Integers:
        """The word's value in each sample."""
        size = (self.count + 7) // 8
        packed = np.frombuffer(b"".join(self[bit].to_bytes(size, "little") for bit in word), "u1")
        bits = np.unpackbits(packed.reshape(-1, size), axis=1, count=self.count, bitorder="little")
        worth = 1 << np.arange(len(word), dtype=np.int64)
        worth[-1] *= -1
        numbers: Integers = worth @ bits
        return numbers
