"""What both architectures' proofs start from, and what they hand to the checker."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from gen.stimulus import corner_frames, random_frames
from hwsim.proof.elaboration import Module
from hwsim.proof.lemmas import Lemma
from hwsim.proof.logic import LogicGraph
from hwsim.proof.samples import Samples
from hwsim.proof.solver import Deadline
from hwsim.proof.specification import Specification
from hwsim.proof.words import Word
from software_ref.arrays import Integers
from software_ref.network import Network

_SAMPLES_OF_EACH_KIND = 700


@dataclass(frozen=True)
class Goal:
    """Its lemmas together are one claim. A counterexample consists of values for `frames`."""

    lemmas: Sequence[Lemma]
    frames: Sequence[Mapping[int, Word]] = field(default=())


class ProofProblem:
    """One frame of variables, the specification applied to it, and samples of both."""

    def __init__(
        self, core: Module, specification: Specification, specified: Module, deadline: Deadline
    ) -> None:
        self.core, self.specification, self.deadline = core, specification, deadline
        self.network = specification.network
        self.circuit = LogicGraph()
        self.frame = self.new_frame()
        self.expected = specified.place(self.circuit, bin_ports(self.frame))
        self.samples = Samples.of_frames(self.circuit, self.frame, _sample_frames(self.network))

    def new_frame(self) -> dict[int, Word]:
        """Free variables for the code of every bin."""
        bits, bins = self.network.coding.bits, self.network.front_end.bins
        return {number: self.circuit.variables(bits) for number in range(1, bins + 1)}


def bin_ports(frame: Mapping[int, Word]) -> dict[str, Word]:
    """A frame's words, by the names of their ports."""
    return {f"bin_{number}": bits for number, bits in frame.items()}


def _sample_frames(network: Network) -> Integers:
    """The bench's frames, even noise, and frames with any share of the bins at full scale."""
    random = np.random.default_rng(0)
    count, largest = _SAMPLES_OF_EACH_KIND, network.coding.largest
    shape = count, network.front_end.bins
    noise = random.integers(0, largest + 1, shape)
    extremes = (random.random(shape) < random.random((count, 1))) * largest
    # Ranges take turns to be extreme against a background that leaves their decision open.
    mixed = random_frames(network, count, seed=1).codes
    for turn, neuron in enumerate(network.neurons):
        part = slice(turn, None, len(network.neurons)), slice(neuron.first - 1, neuron.last)
        mixed[part] = extremes[part]
    bench = random_frames(network, count) + corner_frames(network)
    return np.concatenate([bench.codes, noise, extremes, mixed])
