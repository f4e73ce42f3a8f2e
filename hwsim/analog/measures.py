"""Figures from a run: errors in volts, settling, and the stars that do not do their job."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from gen.spice.quantities import in_units
from hwsim.analog.transient import TRACE_TIMES, Transient
from software_ref.arrays import Flags, Floats
from spice.circuit import Averager, Circuit, MemristorGate

# A gate may miss by a share of the swing, for its lag, plus a share of the gap between its inputs,
# for its leakage. A reversed or stuck device costs it a third of that gap or more.
GATE_LAG, GATE_LEAKAGE = 0.005, 0.02
AVERAGER_TOLERANCE = 1e-4  # of the swing
SETTLED = 0.002  # of the swing: half a code at 8 bits


@dataclass(frozen=True)
class Fault:
    """A star whose output is not what its own inputs call for, or a source that is off."""

    node: str
    kind: str
    frames: int
    worst_frame: int  # from 1
    error_volts: float
    acts_as: str | None  # what it computes instead, where that is plain

    def __str__(self) -> str:
        if self.kind == "reference":
            return f"the source V{self.node} is off by {in_units(self.error_volts, 'V')}"
        instead = f"; it acts as a {self.acts_as}" if self.acts_as else ""
        return (
            f"{self.node} misses the {self.kind} of its inputs in {self.frames} frames, by "
            f"{in_units(self.error_volts, 'V')} in frame {self.worst_frame}{instead}"
        )


def gate_is_right(
    gate: MemristorGate, volts: Mapping[str, Floats], wanted: Floats, swing: float
) -> Flags:
    """The frames in which the gate's output is within its tolerance of `wanted`."""
    gap = np.ptp([volts[name] for name in gate.inputs], axis=0)
    right: Flags = np.abs(volts[gate.name] - wanted) <= GATE_LAG * swing + GATE_LEAKAGE * gap
    return right


def faults(circuit: Circuit, volts: Mapping[str, Floats], swing: float) -> list[Fault]:
    """Each star is judged on its measured inputs, so a fault is named where it is."""
    found = []
    for star in circuit.elements:
        if not isinstance(star, MemristorGate | Averager):
            continue
        wanted, acts_as = circuit.ideal_output(star, volts), None
        errors = np.abs(volts[star.name] - wanted)
        if isinstance(star, MemristorGate):
            kind: str = star.kind
            wrong = ~gate_is_right(star, volts, wanted, swing)
            inputs = np.array([volts[name] for name in star.inputs])
            others = {"mean": inputs.mean(0), "min": inputs.min(0), "max": inputs.max(0)}
            fitting = (k for k, v in others.items() if gate_is_right(star, volts, v, swing).all())
            acts_as = next(fitting, None)
        else:
            kind, wrong = "weighted mean", errors > AVERAGER_TOLERANCE * swing
        if wrong.any():
            worst = int(np.argmax(errors))
            found.append(
                Fault(star.name, kind, int(wrong.sum()), worst + 1, float(errors[worst]), acts_as)
            )
    return found


def stray_references(
    circuit: Circuit, volts: Mapping[str, Floats], tolerance: float
) -> list[Fault]:
    """The thresholds and class levels that are more than `tolerance` volts from their design."""
    errors = {each.name: np.abs(volts[each.name] - each.volts) for each in circuit.references}
    return [
        Fault(
            node,
            "reference",
            int(np.sum(off > tolerance)),
            int(off.argmax()) + 1,
            float(off.max()),
            None,
        )
        for node, off in errors.items()
        if off.max() > tolerance
    ]


def exercised(circuit: Circuit, volts: Mapping[str, Floats], swing: float) -> Flags:
    """The memristors whose input both wins and loses clearly, so that they must switch."""
    flags = []
    for gate in circuit.gates:
        inputs = np.array([volts[name] for name in gate.inputs]) * (1 if gate.kind == "max" else -1)
        second, best = np.sort(inputs, axis=0)[-2:]
        clear = 4 * GATE_LAG * swing
        tested = (inputs - second > clear).any(axis=1) & (best - inputs > clear).any(axis=1)
        flags += tested.tolist()
    return np.array(flags, bool)


def errors_in_volts(run: Transient, wanted: Mapping[str, Floats]) -> Floats:
    """In each frame, the largest error among these nodes."""
    errors: Floats = np.max([np.abs(run.volts[node] - v) for node, v in wanted.items()], axis=0)
    return errors


def settling(run: Transient, nodes: Iterable[str], swing: float) -> Floats:
    """The share of each frame after which these nodes stay near their last values."""
    traces = np.array([run.traces[node] for node in nodes])
    moving = (np.abs(traces - traces[..., -1:]) > SETTLED * swing).any(axis=0)
    first_still = np.max(moving * np.arange(1, len(TRACE_TIMES) + 1), axis=1)
    shares: Floats = TRACE_TIMES[first_still]
    return shares
