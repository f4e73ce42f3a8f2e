"""Find Verilog that a simulator and a synthesiser may read differently.

A proof is about the gates that Yosys makes of a text. It holds for a simulation, or for another
tool's gates, only if all of them read the text alike. So where `verify` simulates each reading, a
proof takes none.
"""

import re
from collections.abc import Iterator

from hwsim.digital.synthesis_views import refusal, synthesis_views
from hwsim.digital.verilog_text import ASSIGNMENT, code_of, names_in, processes, targets

# A proof holds for any value of an X, and from any state.
_HARMLESS = {"with ones for X", "without initial values"}


def ambiguity(verilog: str) -> str | None:
    """Where and why simulation and synthesis could differ; None if they cannot."""
    reason = refusal(verilog) or next(_reasons(verilog), None)
    return reason and f"simulation and synthesis may differ: {reason}"


def _reasons(verilog: str) -> Iterator[str]:
    code = code_of(verilog)

    def line(place: int) -> int:
        return len(code[:place].split("\n"))

    if found := re.search(
        r"`(?!timescale\b|default_nettype\b|resetall\b)\w+|\b(specify|task)\b", code
    ):
        yield f"line {line(found.start())}: a proof does not take {found[0]}; write it out"
    for changes, view in synthesis_views(verilog).items():
        if set(changes.split(", ")) - _HARMLESS:
            pairs = enumerate(zip(code.split("\n"), view.split("\n"), strict=False), 1)
            first = next((number for number, (a, b) in pairs if a.split() != b.split()), 1)
            yield f"line {first}: synthesis reads it {changes}; write it that way"
    for start, end in processes(code, r"\balways\s*@[\s(]*\*"):
        body = code[start:end]
        read = names_in(ASSIGNMENT.sub(lambda own: own[0].partition(own["kind"])[2], body))
        always_set = targets(re.split(r"\b(?:if|case[xz]?|for|while|repeat)\b", body)[0])
        for name in sorted((targets(body) & read) - always_set):
            yield f"line {line(start)}: this block may read `{name}` before it is set; set it first"
