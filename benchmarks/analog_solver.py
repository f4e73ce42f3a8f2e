"""Print the fast solver's speed and error against ngspice, on one core.

Times are CPU times. ngspice's is its transient analysis alone, without starting or parsing.
"""

from dataclasses import replace

import numpy as np

from gen.spice import Design, build_circuit
from gen.spice.quantities import in_units
from hwsim.analog.chips import Variation, draw_chip
from hwsim.analog.frames import DrivingFrames
from hwsim.analog.ngspice import run_ngspice
from hwsim.analog.solver import solve
from hwsim.analog.sweep import GateSubject
from software_ref.catalogue import load_model
from software_ref.data import load_data
from software_ref.network import Branch, Decision, Network, Quantile, Term, Tree
from spice.circuit import AmplifierStage, Circuit
from spice.drive import Drive

FLAWED = Variation(spread=0.2, cycle_spread=0.05, stuck=0.05, offset=5e-3, noise=1e-3)


def print_row(label: str, circuit: Circuit, drive: Drive) -> None:
    slow = run_ngspice(circuit, drive)
    fast = min((solve(circuit, drive) for _ in range(3)), key=lambda run: run.seconds)
    analog = (
        e.name
        for e in circuit.elements
        if not isinstance(e, AmplifierStage) or e.kind != "comparator"
    )
    gap = max(np.abs(fast.volts[node] - slow.volts[node]).max() for node in analog)
    cells = (
        label,
        len(circuit.memristors),
        len(drive),
        in_units(slow.seconds / len(drive), "s"),
        in_units(fast.seconds / len(drive), "s"),
        f"{slow.seconds / fast.seconds:.0f}×",
        f"{gap * 1e6:.1f} uV",
    )
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def main() -> None:
    data, dcl_iy = load_data("esl"), load_model("dcl-iy")
    medians = Decision((Term(1, Quantile(1, 25, 13)), Term(-1, Quantile(40, 64, 13))), 0)
    large = Network((medians,), Tree((Branch("aa", "ao"),)), ("aa", "ao"))
    print("| circuit | memristors | frames | ngspice, a frame | solver | speed-up | difference |")
    print("|---|---|---|---|---|---|---|")
    for label, design in (("one gate", Design()), ("one star", Design(fan_in=16))):
        trial = GateSubject().trial(design)
        print_row(label, trial.circuit, Drive(trial.inputs, design.frame_time))
    for label, model, frames, design, variation in (
        ("dcl-iy", dcl_iy, 506, Design(), None),
        ("dcl-iy, frames of 30 τ", dcl_iy, 100, Design(frame_taus=30), None),
        ("dcl-iy, a flawed chip", dcl_iy, 100, Design(), FLAWED),
        ("dcl-iy, `joglekar`", dcl_iy, 50, Design.from_options("joglekar"), None),
        ("dcl-iy, `vteam` at 5 V", dcl_iy, 50, Design.from_options("vteam", swing="5"), None),
        ("aa-ao", load_model("aa-ao"), 60, Design(), None),
        ("phonemes5", load_model("phonemes5"), 200, Design(), None),
        ("two medians of 25", large, 15, Design(), None),
    ):
        core = build_circuit(model, design)
        drive = core.drive(DrivingFrames(model, data).codes[:frames])
        if variation:
            drive = replace(drive, chip=draw_chip(core.circuit, variation, frames, 0, 0))
        print_row(label, core.circuit, drive)


if __name__ == "__main__":
    main()
