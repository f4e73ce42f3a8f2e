"""The fast transient solver, and the choice between it and ngspice."""

import time
from functools import lru_cache

import numpy as np

from hwsim.analog.ngspice import run_ngspice
from hwsim.analog.solver_kernel import MAX_STEPS, integrate
from hwsim.analog.solver_tables import MODELS, Tables
from hwsim.analog.transient import TRACE_TIMES, SimulationError, Transient
from spice.circuit import Circuit
from spice.drive import EDGE, Drive
from spice.memristors import Vteam
from spice.subcircuits import Subcircuit

# The error allowed in one step.
STATE_TOLERANCE = 1e-3
VOLT_TOLERANCE = 1e-4

_FOR_GOOD = 100.0  # a state this far out is fully on or off in every model
_tables = lru_cache(maxsize=16)(Tables)


def can_solve(circuit: Circuit) -> bool:
    """Whether the fast solver has equations for all of the circuit's parts."""
    return circuit.level == "behavioural" and not isinstance(circuit.device, Subcircuit)


def simulate(circuit: Circuit, drive: Drive, *, trace: bool = False) -> Transient:
    """By the fast solver where it can model the circuit, and else by ngspice."""
    engine = solve if can_solve(circuit) else run_ngspice
    return engine(circuit, drive, trace=trace)


def solve(circuit: Circuit, drive: Drive, *, trace: bool = False) -> Transient:
    """Simulate the circuit without ngspice. `trace` also samples its outputs within each frame."""
    device, chip, frames = circuit.device, drive.chip, len(drive)
    if isinstance(device, Subcircuit) or not can_solve(circuit):
        raise ValueError("the solver models neither subcircuits nor transistors; use `simulate`")
    started = time.thread_time()
    drive.check(circuit)
    tables = _tables(circuit, device)
    branches, coefficients = tables.branches.copy(), tables.coefficients.copy()
    for name, values in chip.coefficients.items():
        coefficients[name] = values
    states = tables.start.copy()
    branches["scale"] = branches["pace"] = 1
    for index, on in chip.stuck.items():
        branches["pace"][index], states[index] = 0, _FOR_GOOD if on else -_FOR_GOOD
    branches["lowest"] = branches["highest"] = states[: len(branches)]

    # Crossing a threshold costs this method less accuracy than it does ngspice's.
    slack = drive.slack(circuit) * (5 if isinstance(device, Vteam) else 1)
    traced = circuit.outputs if trace else ()
    times = TRACE_TIMES if trace else np.array([EDGE, 1.0])
    volts, energy = np.empty((frames, len(circuit.nodes))), np.empty(frames)
    traces = np.empty((len(traced), frames, len(times)))
    done = integrate(
        MODELS[type(device)],
        tables.live,
        tables.nodes.copy(),
        branches,
        coefficients,
        tables.resistors_times(1.0 if chip.resistors is None else chip.resistors),
        tables.stages,
        states,
        np.ascontiguousarray(drive.inputs, np.float64),
        np.empty((0, 0, 0)) if chip.cycles is None else np.ascontiguousarray(chip.cycles),
        np.empty((0, 0)) if chip.offsets is None else np.ascontiguousarray(chip.offsets),
        float(drive.frame_time),
        times,
        tables.places(traced),
        STATE_TOLERANCE * slack,
        VOLT_TOLERANCE * slack,
        volts,
        traces,
        energy,
    )
    if done < frames:
        raise SimulationError(
            f"the solver did not get through frame {done + 1} in {MAX_STEPS} steps; "
            "try a shorter frame time, or less spread"
        )
    ends = zip(branches["lowest"].tolist(), branches["highest"].tolist(), strict=True)
    return Transient(
        dict(zip(circuit.nodes, volts.T, strict=True)),
        energy,
        np.array([device.share(high) - device.share(low) for low, high in ends]),
        dict(zip(traced, traces, strict=True)),
        time.thread_time() - started,
    )
