"""`bench.cir`: the deck that plain `ngspice -b` runs, and that judges itself."""

from collections.abc import Mapping

from gen.spice.mapping import Signal
from software_ref.arrays import Integers
from spice.decks import INCLUDES, frame_source
from spice.expressions import number

BENCH = "bench.cir"
LEAST_AGREEMENT = 0.99
SCORE_TOLERANCE = 0.02  # of the swing
# Closes a bench's two conditions: that the analysis reached its end, and that the errors are small.
VERDICT = ("echo PASS", "quit 0", "end", "end", "echo FAIL", "quit 1", ".endc", ".end")


def bench_deck(
    outputs: Mapping[str, Signal], expected: Mapping[str, Integers], frame: float, swing: float
) -> str:
    frames, sources, checks = len(expected["class"]), [], []
    for name, (node, scale) in outputs.items():
        sources.append(frame_source(f"want_{name}", scale.volts(expected[name]), frame))
        checks += [f"let gap = abs(v({node}) - v(want_{name}))", f"let gap = gap[1,{frames}]"]
        if name == "class":
            checks.append(f"let flips = mean(gap gt {number(scale.gain / 2)}) * {frames}")
        else:
            checks.append("let worst = max(worst, vecmax(gap))")
    nodes = dict.fromkeys(node for node, _ in outputs.values())
    saved = [f"save v({node})" for node in (*nodes, *(f"want_{name}" for name in outputs))]
    allowed = number(frames * (1 - LEAST_AGREEMENT) + 1e-6)
    lines = [
        "hwsim bench",
        "* Run it with: ngspice -b bench.cir. The status is 0 only if it prints PASS.",
        INCLUDES,
        "",
        "* What the software reference answers.",
        *sources,
        "",
        ".control",
        *saved,
        "run",
        f"if vecmax(time) > {number(frame * (frames - 1e-6))}",
        "* One sample at the end of each frame.",
        "linearize",
        "let worst = 0",
        *checks,
        f"echo frames {frames} flips $&flips max_error_volts $&worst",
        f"if flips le {allowed} and worst le {number(SCORE_TOLERANCE * swing)}",
        *VERDICT,
    ]
    return "\n".join(lines) + "\n"
