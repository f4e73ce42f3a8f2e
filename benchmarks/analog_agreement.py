"""Print how each shipped model's circuit fares in ngspice on the `esl` test frames.

Name models as arguments to run only those.
"""

import sys
import time

from gen.spice import Design, build_circuit
from gen.spice.quantities import in_units
from hwsim.analog.verification import verify_spice
from software_ref.catalogue import NETWORKS, PAIRS, load_model
from software_ref.data import load_data


def main() -> None:
    data, names = load_data("esl"), sys.argv[1:] or [*PAIRS, *NETWORKS]
    cases = [(name, name, Design()) for name in names]
    if "dcl-iy" in names:
        cases += [
            ("dcl-iy, transistors", "dcl-iy", Design(level="transistor")),
            ("dcl-iy, one star", "dcl-iy", Design(fan_in=13)),
            ("dcl-iy, `biolek-2009`", "dcl-iy", Design.from_options("biolek-2009")),
        ]
    print(
        "| model | memristors | resistors | frames | flips | worst error | power | passes | time |"
    )
    print("|---|---|---|---|---|---|---|---|---|")
    for label, name, design in cases:
        started = time.perf_counter()
        core = build_circuit(load_model(name), design)
        result = verify_spice(core, data)
        cells = (
            label,
            result.memristors,
            core.circuit.counts["resistors"],
            result.frames,
            result.flips,
            in_units(result.max_error_volts, "V"),
            in_units(result.energy_joules / result.frame_seconds, "W"),
            "yes" if result.passed else "no",
            f"{time.perf_counter() - started:.0f} s",
        )
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)


if __name__ == "__main__":
    main()
