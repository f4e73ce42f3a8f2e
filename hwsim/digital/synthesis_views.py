"""Where synthesis reads a Verilog file otherwise than a simulator does.

What can be spelt out becomes a view: a second text, which must pass the bench too. What cannot is
refused. hwsim's own Verilog has no view and nothing to refuse.
"""

import re
from collections.abc import Callable, Iterator
from itertools import combinations

from hwsim.digital.verilog_text import (
    ASSIGNMENT,
    NOT_CODE,
    PRAGMA,
    blank,
    code_of,
    declared,
    free_macros,
    names_in,
    processes,
    resolved,
    targets,
)

_MOST_MACROS = 4  # every combination of them is simulated
_STEERING = rf"(?is)(?:{PRAGMA}|\(\*).*?\b(full_case|parallel_case|read_comments_as_HDL)\b"
_DELAY = r"#\s*[\w.`']+|(?:(?<=[=;)\]])|(?<=\bassign)|(?<=\bbegin)|(?<=\bwire))\s*#\s*\(.*?\)"
_SENSITIVITY = r"\balways\s*@\s*(?:\((?!\s*\*\s*\)|\s*(?:pos|neg)edge\b)[^)]*\)|\w+)"
_UNKNOWN = r"(?i)(?<!\d)(\d*)'s?[bodh]?[\da-f_]*x[\da-fx_]*"
_REFUSED = {
    r"\bnegedge\s+\w*|\bposedge\b(?!\s*clk\b)\s*\w*|\.clk\s*\((?!\s*clk\s*\))": (
        "breaks the rule that every register changes on the rising edge of clk, and on no other"
    ),
    r"[=!]==|\b(?:casex|force|release|deassign|wait|fork)\b"
    r"|(?<![\w$])\$(?!(?:signed|unsigned|clog2|bits|readmem[hb]|display|write)\b)\w+": (
        "does not mean in synthesis what it does in simulation; "
        "remove it, or put it under `ifndef SYNTHESIS"
    ),
}


def synthesis_views(verilog: str) -> dict[str, str]:
    """Each text that synthesis could read in place of `verilog`, by how it differs from it."""
    plain, read = code_of(verilog), code_of(verilog, synthesis=True)
    macros = free_macros(read)[:_MOST_MACROS]
    sets = [own for size in range(len(macros) + 1) for own in combinations(macros, size)]
    views: dict[str, str] = {}
    for defined in sorted(sets, key=lambda own: "SYNTHESIS" not in own):
        text = resolved(read, defined)
        changes = [f"with {' and '.join(defined) or 'no macro'} defined"] * bool(macros)
        changes += ["without what is under translate_off"] * (read != plain)
        for change, rewrite in _REWRITES.items():
            if (rewritten := rewrite(text)) != text:
                text = rewritten
                changes.append(change)
        if changes:
            views.setdefault(text, ", ".join(changes))
    return {changes: text for text, changes in views.items()}


def refusal(verilog: str) -> str | None:
    """Why no simulation can stand for what synthesis makes of `verilog`, if that is so."""
    read = code_of(verilog, synthesis=True)
    if len(macros := free_macros(read)) > _MOST_MACROS:
        return f"it depends on {len(macros)} macros, and at most {_MOST_MACROS} can be checked"
    code = re.sub(r'"[^"\n]*"', '""', resolved(read, ["SYNTHESIS"]))
    for before, reason in _uncheckable(verilog, code):
        return f"line {len(before.split(chr(10)))}: {reason}"
    return None


def _uncheckable(verilog: str, code: str) -> Iterator[tuple[str, str]]:
    """Each reason, with the text that comes before its place."""
    for comment in re.finditer(NOT_CODE, verilog, re.S):
        if found := re.match(_STEERING, comment[0]):
            yield verilog[: comment.start()], f"only synthesis obeys `{found[1]}`; remove it"
    for pattern, reason in _REFUSED.items():
        if found := re.search(pattern, code):
            yield code[: found.start()], f"`{found[0].strip()}` {reason}"
    for start, end in processes(code, r"\balways(?:_ff|_comb)?\b"):
        body = code[start:end]
        clocked = re.match(r"\w+\s*@\s*\(\s*posedge", body)
        for name in sorted(targets(body, "=") - (declared(body) if clocked else set())):
            uses = re.compile(rf"\b{name}\b")
            if clocked and len(uses.findall(code[:start] + code[end:])) > 1:  # one declares it
                yield code[:start], f"this clocked block sets `{name}` with =, which races; use <="
            first = uses.search(re.sub(r"\b(?:reg|integer|logic)\b[^;]*;", ";", body))
            if (
                not clocked
                and first
                and not re.match(r"[^;)=]*=(?!=)", first.string[first.end() :])
            ):
                yield code[:start], f"this block reads `{name}` before it sets it; set it first"
    for function in re.finditer(r"(?s)\bfunction\b.*?\bendfunction\b", code):
        nets = declared(re.sub(r"(?s)\bfunction\b.*?\bendfunction\b", "", code))
        for name in sorted(nets & names_in(function[0]) - declared(function[0])):
            yield code[: function.start()], f"this function reads `{name}`; make that an argument"


def _without_initial_values(code: str) -> str:
    """A reset must set all that needs setting. Tables, which nothing writes, keep their values."""
    written = targets(" ".join(code[a:b] for a, b in processes(code, r"\balways(?:_ff)?\b")))

    def variable(found: re.Match[str]) -> str:
        return found[1] + blank(found[0]) if found[1] in written else found[0]

    def declaration(found: re.Match[str]) -> str:
        return re.sub(r"\b(\w+)\s*=(?:[^,;{}()]|\{[^;]*?\}|\([^;]*?\))+", variable, found[0])

    def statement(found: re.Match[str]) -> str:
        sets = written & names_in(found["target"].partition("[")[0])
        return f"{blank(found[0])} begin end " if sets else found[0]

    parts, at = [], 0
    for start, end in processes(code, r"\binitial\b"):
        parts += [code[at:start], ASSIGNMENT.sub(statement, code[start:end])]
        at = end
    code = "".join([*parts, code[at:]])
    return re.sub(r"\b(?:reg|logic|integer)\b[^;=]*=[^;]*;", declaration, code)


_REWRITES: dict[str, Callable[[str], str]] = {
    "without delays": lambda code: re.sub(_DELAY, lambda found: blank(found[0]), code),
    "with whole sensitivity lists": lambda code: re.sub(
        _SENSITIVITY, lambda found: f"always @*{blank(found[0])}", code
    ),
    # A simulator takes an unknown condition as false, and synthesis may take it as true.
    "with ones for X": lambda code: re.sub(
        _UNKNOWN, lambda found: f"{{{found[1] or 32}{{1'b1}}}}", code
    ),
    "without initial values": _without_initial_values,
}
