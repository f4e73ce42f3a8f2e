"""Check this folder's core against the software reference's answers in vectors.csv.

    pip install cocotb          # Icarus Verilog must be on the PATH too
    python bench.py [--waves]

It exits with 0 if the core is right, 1 if it is not, and 2 if Icarus is missing.
Its log, verdict (report.json) and waveform go to sim_build/.
"""

import argparse
import csv
import json
import sys
from pathlib import Path
from typing import Any

from cocotb.handle import ValueObjectBase
from simulators import Simulation, missing

HERE = Path(__file__).resolve().parent
BUILD = HERE / "sim_build"
REPORT = BUILD / "report.json"
MANIFEST = json.loads((HERE / "manifest.json").read_bytes())
SIGNED = set(MANIFEST["signed_nets"])
REPORTED = 10


def read_rows() -> tuple[list[str], list[list[str]]]:
    """The header and the rows of vectors.csv."""
    with (HERE / "vectors.csv").open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    if not rows:
        sys.exit("FAIL: vectors.csv holds no frames")
    return header, rows


def read(net: Any) -> int | str:
    """A net's value, or its bits if any is X or Z."""
    bits = str(net.value)
    if bits.strip("01"):
        return bits
    negative = bits[0] == "1" and net._name in SIGNED
    return int(bits, 2) - (negative << len(bits))


def read_all(core: Any) -> dict[str, int | str]:
    return {net._name: read(net) for net in core if isinstance(net, ValueObjectBase)}


def mismatch(frame: str, index: int | None, port: str, expected: int, got: Any) -> dict[str, Any]:
    return {"frame": frame, "index": index, "port": port, "expected": expected, "got": got}


def finish(compared: int, mismatches: list[dict[str, Any]]) -> None:
    report = {"compared": compared, "mismatches": len(mismatches), "first": mismatches[:REPORTED]}
    REPORT.write_text(json.dumps(report, indent=2))
    assert not mismatches, f"{len(mismatches)} mismatches"


def main() -> int:
    parser = argparse.ArgumentParser(description="Check this folder's core on Icarus Verilog.")
    parser.add_argument("--waves", action="store_true", help="keep a waveform in sim_build/")
    waves = parser.parse_args().waves
    if advice := missing("icarus"):
        print(f"error: {advice}", file=sys.stderr)
        return 2
    frames = len(read_rows()[1])
    top, sources = MANIFEST["top"], [HERE / source for source in MANIFEST["sources"]]
    defines = {}
    if MANIFEST["arch"] == "stream":
        widths = MANIFEST["ports"]
        defines = {"CORE": top, "BINS": MANIFEST["bins"], "FRAMES": frames}
        defines |= {"BITS": widths["s_axis_tdata"], "CLASS_BITS": widths["m_axis_tdata"]}
        top, sources = "player", [*sources, HERE / "player.sv"]
    simulation, log = Simulation("icarus", top, BUILD, waves), BUILD / "bench.log"
    try:
        simulation.build(sources, defines)
        simulation.run(BUILD)
        report = json.loads(REPORT.read_bytes())
    except (OSError, RuntimeError, SystemExit, ValueError) as error:
        REPORT.unlink(missing_ok=True)
        print(log.read_text(errors="replace") if log.exists() else "", file=sys.stderr)
        print(f"FAIL: the simulation did not finish ({error})", file=sys.stderr)
        return 1
    for found in report["first"]:
        print("{frame}: {port} is {got}, expected {expected}".format(**found))
    passed = report["compared"] == frames and not report["mismatches"]
    print(
        "PASS:" if passed else "FAIL:",
        "{compared} frames, {mismatches} mismatches".format(**report),
    )
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
