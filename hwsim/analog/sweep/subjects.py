"""What a sweep puts on trial: a whole model, or a single gate."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from gen.lowering import reference_outputs
from gen.spice import AnalogCore, Design, build_circuit
from hwsim.analog.calibration import Calibration
from hwsim.analog.frames import frames_of
from hwsim.analog.measures import gate_is_right
from software_ref.arrays import Floats, Integers
from software_ref.data.spectra import Spectra
from software_ref.errors import InputError
from software_ref.model_file import QuantileModel, model_json
from spice.circuit import Circuit, MemristorGate

GATE_FRAMES = 200


@dataclass(frozen=True, eq=False)
class Trial:
    """A circuit, its frames, and how to mark its answers."""

    design: Design
    circuit: Circuit
    inputs: Floats
    wanted: dict[str, Floats]  # node → volts
    expected: Integers  # the reference's answers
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
    """Tested on the test frames of its classes, and recalibrated on the training frames."""

    def __init__(
        self, model: QuantileModel, data: Spectra | None = None, frames: int | None = None
    ):
        self.model = model
        self.test = frames_of(model, data, "test", frames)
        trainable = data is None or len(data.subset("train", model.classes))
        self.training = frames_of(model, data, "train").codes if trainable else None
        self.expected = reference_outputs(model, self.test.codes)

    @property
    def identity(self) -> bytes:
        arrays = self.test.codes, self.test.truth, self.training
        return b"|".join([model_json(self.model), *(a.tobytes() for a in arrays if a is not None)])

    def trial(self, design: Design, recalibrate: bool = False) -> Trial:
        core, calibration = build_circuit(self.model, design), None
        if recalibrate and self.training is not None and core.circuit.counts["comparators"]:
            calibration = Calibration.choose(core.circuit, core.drive(self.training).inputs)
        scores = core.scores.items()
        return Trial(
            design,
            core.circuit,
            core.drive(self.test.codes).inputs,
            {node: scale.volts(self.expected[name]) for name, (node, scale) in scores},
            self.expected["class"],
            core,
            self.test.truth,
            calibration,
        )


@dataclass(frozen=True)
class GateSubject:
    """One star as wide as the design's fan-in, on inputs drawn evenly from the swing."""

    kind: Literal["min", "max"] = "max"
    frames: int = GATE_FRAMES

    def __post_init__(self) -> None:
        if not 1 <= self.frames <= 100_000:
            raise InputError(f"a gate takes 1 to 100,000 frames, got {self.frames}")

    @property
    def identity(self) -> bytes:
        return repr(self).encode()

    def circuit(self, design: Design) -> Circuit:
        inputs = tuple(f"in_{k}" for k in range(1, design.fan_in + 1))
        return design.circuit(
            "hw_gate", inputs, (MemristorGate("out", self.kind, inputs),), ("out",)
        )

    def trial(self, design: Design, recalibrate: bool = False) -> Trial:
        circuit = self.circuit(design)
        inputs = np.random.default_rng(0).uniform(-0.5, 0.5, (self.frames, design.fan_in))
        inputs *= design.swing
        wanted = {"out": circuit.ideal(inputs)["out"]}
        return Trial(design, circuit, inputs, wanted, np.ones(self.frames, np.int64))


Subject: TypeAlias = ModelSubject | GateSubject
