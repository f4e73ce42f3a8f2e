"""Sweep a gate or a model over devices, timing and variation. See docs/circuits.md."""

from hwsim.analog.sweep.options import sweep_circuit
from hwsim.analog.sweep.plan import Sweep
from hwsim.analog.sweep.runner import SweepResult, run_sweep
from hwsim.analog.sweep.subjects import GateSubject, ModelSubject

__all__ = ["GateSubject", "ModelSubject", "Sweep", "SweepResult", "run_sweep", "sweep_circuit"]
