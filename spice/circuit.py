"""A circuit, as decks and the fast solver both read it. An element drives the node of its name."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from spice.amplifiers import Amplifier, Amplifiers
from spice.memristors import Memristor
from spice.subcircuits import Subcircuit
from spice.transistors import TRANSISTORS

Volts: TypeAlias = NDArray[np.float64]
Device: TypeAlias = Memristor | Subcircuit
Level: TypeAlias = Literal["behavioural", "transistor"]

GROUND = "0"
LEAST_RESISTOR = 100e3  # of an averager


@dataclass(frozen=True)
class Reference:
    """A source of a fixed voltage, such as a threshold."""

    name: str
    volts: float
    inputs: tuple[()] = ()


@dataclass(frozen=True)
class MemristorGate:
    """A star: one memristor from each input, facing so that the winning input's turns on."""

    name: str
    kind: Literal["min", "max"]
    inputs: tuple[str, ...]


@dataclass(frozen=True)
class Averager:
    """A star of resistors. `shares` add up to 1."""

    name: str
    inputs: tuple[str, ...]
    shares: tuple[float, ...]

    @property
    def resistors(self) -> list[float]:
        """The ohms from each input."""
        largest = max(self.shares)
        return [LEAST_RESISTOR * largest / share for share in self.shares]


@dataclass(frozen=True)
class AmplifierStage:
    """An amplifier of its first input, less its second if it has one."""

    name: str
    kind: Literal["buffer", "difference", "comparator"]
    inputs: tuple[str, ...]


@dataclass(frozen=True)
class Switch:
    """Its second input while its first is positive, else its third."""

    name: str
    inputs: tuple[str, str, str]


Element: TypeAlias = Reference | MemristorGate | Averager | AmplifierStage | Switch


@dataclass(frozen=True, eq=False)
class Circuit:
    """Elements follow their inputs, and no star draws current from another."""

    name: str
    inputs: tuple[str, ...]
    elements: tuple[Element, ...]
    outputs: tuple[str, ...]
    device: Device
    supply: float  # ± volts
    amplifiers: Amplifiers
    level: Level = "behavioural"

    @cached_property
    def nodes(self) -> tuple[str, ...]:
        """Ground, the inputs, and each element's node."""
        return (GROUND, *self.inputs, *(element.name for element in self.elements))

    @cached_property
    def pins(self) -> tuple[str, ...]:
        """The inputs and outputs, as the subcircuit lists them."""
        return tuple(dict.fromkeys([*self.inputs, *self.outputs]))

    @cached_property
    def gates(self) -> list[MemristorGate]:
        """Its memristor gates."""
        return [element for element in self.elements if isinstance(element, MemristorGate)]

    @cached_property
    def references(self) -> list[Reference]:
        """Its sources of fixed voltages."""
        return [element for element in self.elements if isinstance(element, Reference)]

    @cached_property
    def stages(self) -> list[AmplifierStage]:
        """Its amplifiers."""
        return [element for element in self.elements if isinstance(element, AmplifierStage)]

    @cached_property
    def memristors(self) -> list[str]:
        """The name of each memristor, gate by gate."""
        return [f"{gate.name}_{k}" for gate in self.gates for k, _ in enumerate(gate.inputs, 1)]

    def amplifier(self, stage: AmplifierStage) -> Amplifier:
        """The figures of this stage."""
        return self.amplifiers.comparator if stage.kind == "comparator" else self.amplifiers.buffer

    @property
    def counts(self) -> dict[str, int]:
        """How many devices of each kind it has."""
        kinds = Counter[str](stage.kind for stage in self.stages)
        kinds["switch"] = sum(isinstance(element, Switch) for element in self.elements)
        resistors = sum(len(e.inputs) for e in self.elements if isinstance(e, Averager))
        counts = {
            "memristors": len(self.memristors),
            "gates": len(self.gates),
            "resistors": resistors,
            "buffers": kinds["buffer"],
            "difference_stages": kinds["difference"],
            "comparators": kinds["comparator"],
            "switches": kinds["switch"],
        }
        if self.level == "transistor":
            counts["transistors"] = sum(TRANSISTORS[kind] * n for kind, n in kinds.items())
        return counts

    def ideal(self, inputs: Volts) -> dict[str, Volts]:
        """Every node's voltage with perfect parts. `inputs` is (frames × inputs)."""
        volts = {GROUND: np.zeros(len(inputs)), **dict(zip(self.inputs, inputs.T, strict=True))}
        for element in self.elements:
            volts[element.name] = self.ideal_output(element, volts)
        return volts

    def ideal_output(self, element: Element, volts: Mapping[str, Volts]) -> Volts:
        """What a perfect element gives, for these voltages of its inputs."""
        inputs = np.array([volts[name] for name in element.inputs])
        result: Volts
        match element:
            case Reference():
                result = volts[GROUND] + element.volts
            case MemristorGate():
                result = inputs.max(axis=0) if element.kind == "max" else inputs.min(axis=0)
            case Averager():
                result = np.array(element.shares) @ inputs
            case AmplifierStage(kind="comparator"):
                rails = self.amplifier(element).rails or self.supply
                result = np.where(inputs[0] > inputs[1], rails, -rails)
            case AmplifierStage():
                result = inputs[0] - inputs[1:].sum(axis=0)
            case Switch():
                result = np.where(inputs[0] > 0, inputs[1], inputs[2])
        return result
