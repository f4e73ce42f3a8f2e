"""Check every stream of this folder's core against the software reference's beats.

    pip install cocotb          # Icarus Verilog or Verilator must be on the PATH too
    python bench.py [--simulator icarus|verilator] [--waves]

runs.json lists what is sent between resets, input.hex holds it, and NAME.hex holds the beats
that the stream NAME must carry. It exits with 0 if the core is right, 1 if it is not, and 2 if
the simulator is missing. Its log, verdict (report.json) and waveform go to sim_build/.
"""

import argparse
import json
import shutil
import sys
from itertools import zip_longest
from pathlib import Path
from typing import Any

from simulators import PROGRAMS, Simulation, cocotb_drives, missing

HERE = Path(__file__).resolve().parent
BUILD = HERE / "sim_build"
MANIFEST = json.loads((HERE / "manifest.json").read_bytes())
STREAMS = MANIFEST["streams"]
REPORTED = 10


def describe(line: bytes | None, stream: dict[str, Any]) -> str:
    if line is None:
        return "no beat"
    if line == b"!":
        return "an unknown handshake, or a beat that changed while it waited"
    if line.strip(b"0123456789abcdef"):
        return f"unknown bits ({line.decode()})"
    word, bits, user_bits = int(line, 16), stream["bits"], stream["user_bits"]
    value, user = word % 2**bits, (word >> bits) % 2**user_bits
    value -= (stream["signed"] and value >> bits - 1) << bits
    last = " (last)" * (word >> bits + user_bits)
    return f"{value}{f' with exponent {user}' * bool(user_bits)}{last}"


def differences(
    wanted: bytes, seen: bytes, stream: dict[str, Any], cut: bool
) -> dict[int, dict[str, Any]]:
    """The first wrong beat of each frame, by the frame's number. A cut run may stop anywhere."""
    if wanted.startswith(seen) if cut else wanted == seen:
        return {}
    expected, got = wanted.split(), seen.split()
    found: dict[int, dict[str, Any]] = {}
    for place, pair in enumerate(zip_longest(expected[: len(got)] if cut else expected, got)):
        frame, beat = divmod(place, stream["beats"])
        if pair[0] != pair[1] and frame + 1 not in found:
            found[frame + 1] = {"stream": stream["name"], "frame": frame + 1, "beat": beat + 1}
            found[frame + 1] |= {"expected": describe(pair[0], stream)}
            found[frame + 1] |= {"got": describe(pair[1], stream)}
    return found


def judge(place: Path) -> dict[str, Any]:
    """Compare what the player wrote in `place` with the vectors there, and write report.json."""
    runs = json.loads((place / "runs.json").read_bytes())
    clocks = (place / "clocks.txt").read_text().split()
    results: list[dict[str, Any]] = [
        {"name": run["name"], "clocks": int(count), "frames": {}}
        for run, count in zip(runs, clocks, strict=True)
    ]
    wrong: list[set[int]] = [set() for _ in runs]
    suspects: list[list[tuple[bool, int, dict[str, Any]]]] = [[] for _ in runs]
    for order, stream in enumerate(STREAMS):
        wanted, seen = (
            (place / f"{stream['name']}.{kind}").read_bytes().split(b"-\n")[:-1]
            for kind in ("hex", "seen")
        )
        for number, (run, expected, written) in enumerate(zip(runs, wanted, seen, strict=True)):
            got = written.removesuffix(b"?\n")
            beats = min(expected.count(b"\n"), got.count(b"\n"))
            results[number]["frames"][stream["name"]] = beats // stream["beats"]
            if found := differences(expected, got, stream, run["cut"]):
                wrong[number].update(found)
                # A stream that a later stage holds up is not to blame for falling short.
                held_up = got != written and expected.startswith(got)
                suspects[number].append((held_up, order, {"run": run["name"]} | found[min(found)]))
    # In each run the earliest stage to differ is named: the later ones only inherit its fault.
    blamed = sorted((min(own) for own in suspects if own), key=lambda own: own[:2])
    first = [found for _, _, found in blamed]
    report = {"runs": results, "mismatches": sum(map(len, wrong)), "first": first[:REPORTED]}
    (place / "report.json").write_text(json.dumps(report, indent=2))
    return report


def play(simulation: Simulation, place: Path) -> dict[str, Any]:
    runs = json.loads((place / "runs.json").read_bytes())
    script = [f"{run['beats']} {run['rough']:d} {run['clocks']}\n" for run in runs]
    (place / "script.txt").write_text(f"{MANIFEST['patience']}\n{''.join(script)}")
    (place / "report.json").unlink(missing_ok=True)
    if MANIFEST["weight_bytes"]:
        shutil.copy(HERE / "weights.hex", place)
    simulation.run(place)
    if not cocotb_drives(simulation.simulator):
        return judge(place)
    report: dict[str, Any] = json.loads((place / "report.json").read_bytes())
    return report


def main() -> int:
    parser = argparse.ArgumentParser(description="Check every stream of this folder's core.")
    parser.add_argument("--simulator", choices=list(PROGRAMS), default="icarus")
    parser.add_argument("--waves", action="store_true", help="keep a waveform in sim_build/")
    parser.add_argument("--build-only", action="store_true", help="compile, and run nothing")
    parser.add_argument("--vectors", type=Path, help="run this folder's vectors on the last build")
    options = parser.parse_args()
    if options.waves and options.simulator != "icarus":
        parser.error("--waves needs --simulator icarus")
    if advice := missing(options.simulator):
        print(f"error: {advice}", file=sys.stderr)
        return 2
    simulation = Simulation(options.simulator, "player", BUILD, options.waves)
    place = options.vectors.resolve() if options.vectors else BUILD
    try:
        if not options.vectors:
            sources = [HERE / name for name in (*MANIFEST["sources"], "player.sv")]
            simulation.build(sources, {})
            if options.build_only:
                return 0
            for name in ("runs.json", "input.hex", *(f"{own['name']}.hex" for own in STREAMS)):
                shutil.copy(HERE / name, BUILD)
        report = play(simulation, place)
    except (OSError, RuntimeError, SystemExit, ValueError) as error:
        (place / "report.json").unlink(missing_ok=True)
        log = place / "bench.log"
        print(log.read_text(errors="replace") if log.exists() else "", file=sys.stderr)
        print(f"FAIL: the simulation did not finish ({error})", file=sys.stderr)
        return 1
    for found in report["first"]:
        print(
            "{run}: {stream}, frame {frame}, beat {beat}: {got}, expected {expected}".format(
                **found
            )
        )
    frames = min(sum(run["frames"][own["name"]] for run in report["runs"]) for own in STREAMS)
    passed = frames > 0 and not report["mismatches"]
    print(
        "PASS:" if passed else "FAIL:",
        f"{frames} frames in each of {len(STREAMS)} streams, {report['mismatches']} mismatches",
    )
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
