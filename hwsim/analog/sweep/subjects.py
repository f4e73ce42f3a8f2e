"""What a sweep puts on trial: a whole model, or a single gate."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Literal, TypeAlias

import numpy as np

from gen.lowering import reference_outputs
from gen.sample import covering_rows, covering_sample
from gen.spice import AnalogCore, Design, build_circuit
from hwsim.analog.calibration import Calibration
from hwsim.analog.frames import DrivingFrames
from hwsim.analog.measures import gate_is_right
from software_ref.arrays import Floats, Integers
from software_ref.data import Dataset
from software_ref.errors import InputError
from software_ref.model import Model
from software_ref.model_file import model_json
from software_ref.network import require_network
from spice.circuit import Circuit, MemristorGate

GATE_FRAMES = 200
CHECKED_FRAMES = 50


@dataclass(frozen=True, eq=False)
class Trial:
    """A circuit, its frames, and how to mark its answers."""

    design: Design
    circuit: Circuit
    inputs: Floats
    wanted: dict[str, Floats]  # node → volts
    expected: Integers  # the reference's answers
    checked: Floats  # the inputs on which ngspice checks the solver; made-up ones come last
    made_up: int = 0
    core: AnalogCore | None = None  # None for a gate
    truth: Integers | None = None
    calibration: Calibration | None = None

    def answers(self, volts: Mapping[str, Floats]) -> Integers:
        """A model's class. A gate answers 1 where its voltage is within tolerance."""
        if self.core:
            return self.core.classes(volts)
        (gate,) = self.circuit.gates
        wanted = self.circuit.ideal_output(gate, volts)
        return gate_is_right(gate, volts, wanted, self.design.swing).astype(np.int64)


class ModelSubject:
    """Tested on the test frames of its classes, and recalibrated on the training frames.

    `frames` keeps only so many test frames, chosen to cover every class and decision.

    Examples
    --------
    >>> run_sweep(ModelSubject(model, data), Sweep({"ratio": [10, 1000]}), "out")  # doctest: +SKIP
    """

    def __init__(self, model: Model, data: Dataset | None = None, frames: int | None = None):
        network = require_network(model, "a sweep")
        driving = DrivingFrames(model, data)
        rows = covering_rows(network, driving.codes, frames)
        self.model, self.terms = model, model.terms
        self.codes, self.training = driving.codes[rows], driving.training_codes()
        self.truth = None if driving.truth is None else driving.truth[rows]
        self.checked = covering_sample(network, self.codes, CHECKED_FRAMES)
        self.expected = reference_outputs(model, self.codes)

    @property
    def identity(self) -> bytes:
        """All that its results depend on."""
        arrays = self.codes, self.truth, self.training
        return b"|".join([model_json(self.model), *(a.tobytes() for a in arrays if a is not None)])

    def trial(self, design: Design, recalibrate: bool = False) -> Trial:
        """Its circuit and frames at this design."""
        core, calibration = build_circuit(self.model, design), None
        if recalibrate and self.training is not None and core.circuit.counts["comparators"]:
            calibration = Calibration.choose(core.circuit, core.drive(self.training).inputs)
        scores = core.scores.items()
        return Trial(
            design,
            core.circuit,
            core.drive(self.codes).inputs,
            {node: scale.volts(self.expected[name]) for name, (node, scale) in scores},
            self.expected["class"],
            core.drive(self.checked.codes).inputs,
            self.checked.made_up,
            core,
            self.truth,
            calibration,
        )


@dataclass(frozen=True)
class GateSubject:
    """One star as wide as the design's fan-in, on inputs drawn evenly from the swing."""

    kind: Literal["min", "max"] = "max"
    frames: int = GATE_FRAMES

    terms: ClassVar[None] = None

    def __post_init__(self) -> None:
        if not 1 <= self.frames <= 100_000:
            raise InputError(f"a gate takes 1 to 100,000 frames, got {self.frames}")

    @property
    def identity(self) -> bytes:
        """All that its results depend on."""
        return repr(self).encode()

    def circuit(self, design: Design) -> Circuit:
        """The gate alone, with inputs `in_N` and the output `out`."""
        inputs = tuple(f"in_{k}" for k in range(1, design.fan_in + 1))
        return design.circuit(
            "hw_gate", inputs, (MemristorGate("out", self.kind, inputs),), ("out",)
        )

    def trial(self, design: Design, recalibrate: bool = False) -> Trial:
        """Its circuit and frames at this design."""
        circuit = self.circuit(design)
        inputs = np.random.default_rng(0).uniform(-0.5, 0.5, (self.frames, design.fan_in))
        inputs *= design.swing
        wanted = {"out": circuit.ideal(inputs)["out"]}
        right = np.ones(self.frames, np.int64)
        return Trial(design, circuit, inputs, wanted, right, inputs[:CHECKED_FRAMES])


Subject: TypeAlias = ModelSubject | GateSubject
