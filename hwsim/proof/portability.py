"""Find Verilog that a simulator and a synthesiser may read differently.

A proof is about the gates that Yosys makes of a text. It holds for a simulation, or for another
tool's gates, only if the text keeps to what all of them read alike.
"""

import re
from collections import Counter
from collections.abc import Iterator

_NOT_CODE = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.DOTALL)
_PRAGMA = re.compile(
    r"(//|/\*)\s*(synopsys|synthesis|pragma|cadence|altera|xilinx)\b.*"
    r"(translate_off|synthesis_off|full_case|parallel_case|read_comments_as_hdl)",
    re.DOTALL | re.IGNORECASE,
)
_CLOCKED, _ANY_CHANGE = r"@\s*\(\s*posedge\s+\w+\s*\)", r"@\s*(?:\*|\(\s*\*\s*\))"
_ALWAYS = re.compile(rf"\balways\s*(?:({_CLOCKED})|{_ANY_CHANGE})")
_REFUSED = {
    r"`(?!timescale\b|default_nettype\b|resetall\b)\w*": "a macro or a conditional directive",
    r"\(\*(?!\s*(?:keep|\w+_style)\b[^,*]*\*\))": "an attribute that may change the logic",
    r"\balways\b|@": "an event other than `always @(posedge clk)`, the rising edge, or `always @*`",
    r"#(?!\s*\(\s*(?:\.|parameter\b))|\b(?:wait|specify)\b": "a delay",
    r"(?<![\w$])\$(?!(?:signed|unsigned|clog2)\b)\w+|\b(?:force|release)\b": "code for simulators",
    r"[=!]==|\bcasex\b": "a test for X or Z",
    r"\b(?:function|task)\b": "a function or a task, which may read more than its arguments",
}
_ASSIGNMENT = re.compile(r"(\w+|\{[^}]*\})\s*(<?=)[^;]*;")


def ambiguity(verilog: str) -> str | None:
    """The first line on which simulation and synthesis could differ, and why; None if none."""
    found = min(_ambiguities(verilog), default=None)
    if found is None:
        return None
    number = verilog.count("\n", 0, found[0])
    line = verilog.split("\n")[number].strip()[:80]
    return f"simulation and synthesis may differ on line {number + 1} ({line}): it has {found[1]}"


def _ambiguities(verilog: str) -> Iterator[tuple[int, str]]:
    for comment in _NOT_CODE.finditer(verilog):
        if _PRAGMA.match(comment[0]):
            yield comment.start(), "a comment that only synthesis obeys"
    code = _blanked(_NOT_CODE, verilog)
    plain = _blanked(_ALWAYS, code)
    for pattern, what in _REFUSED.items():
        yield from ((found.start(), what) for found in re.finditer(pattern, plain))
    for always in _ALWAYS.finditer(code):
        body = outline = _statement(code, always.end())
        count = 1
        while count:  # conditions and indices hold no assignment that matters here
            outline, count = re.subn(r"\([^()]*\)|\[[^\[\]]*\]", " ", outline)
        assignments = _ASSIGNMENT.findall(outline)
        written = Counter(name for left, _ in assignments for name in re.findall(r"\w+", left))
        if always[1] and any(operator == "=" for _, operator in assignments):
            yield always.start(), "a blocking assignment on a clock, which can race; use <="
        elif not always[1] and written.keys() & (Counter(re.findall(r"\w+", body)) - written):
            yield always.start(), "an `always @*` that reads what it writes; use `assign`"


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: " " * len(found[0]), text)


def _statement(code: str, start: int) -> str:
    """The text of the one statement that begins at `start`."""
    depth = 0
    tokens = re.compile(r"(\(|\b(?:begin|case[xz]?)\b)|(\)|\bend(?:case)?\b|;)(\s*else\b)?")
    for token in tokens.finditer(code, start):
        depth += 1 if token[1] else -(token[2] != ";")
        if not depth and token[2] != ")" and not token[3]:
            return code[start : token.end()]
    return code[start:]
