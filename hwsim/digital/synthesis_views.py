"""Where synthesis reads a Verilog file otherwise than a simulator does.

What can be spelt out becomes a view: a second text, which must pass the bench too. What cannot is
refused. Views keep every line's number. hwsim's own Verilog has no view and nothing to refuse.
"""

import re
from collections.abc import Callable, Collection, Iterator
from itertools import combinations

_MOST_MACROS = 4  # every combination of them is simulated

_PRAGMA = r"(?://|/\*)[ \t]*(?:synthesis|synopsys|pragma|xilinx|altera|cadence|exemplar|ambit)"
_UNREAD = re.compile(
    rf"{_PRAGMA}[ \t]*(?:translate|synthesis)[_ ]off.*?"
    rf"(?:{_PRAGMA}[ \t]*(?:translate|synthesis)[_ ]on(?:[ \t]*\*/|[^\n]*)|\Z)",
    re.S | re.I,
)
_INERT = r'"(?:\\.|[^"\\\n])*"|//[^\n]*|/\*.*?\*/|\(\*(?!\s*\)).*?\*\)'  # and attributes
_STEERING = re.compile(
    rf"(?:{_PRAGMA}|\(\*).*?\b(full_case|parallel_case|read_comments_as_HDL)\b", re.S | re.I
)
_DIRECTIVE = re.compile(r"`(ifdef|ifndef|elsif|define|undef)\s+(\w+)|`(else|endif)\b")
_DELAY = re.compile(r"#\s*[\w.`']+|(?:(?<=[=;)\]])|(?<=assign)|(?<=begin)|(?<=wire))\s*#\s*\(.*?\)")
_ASSIGNMENT = re.compile(
    r"(?:(?<=[;):])|(?<=\bbegin)|(?<=\belse)|(?<=\bend)|(?<=\binitial)|(?<=\*))\s*"
    r"(?P<target>\{[^;=]*?\}|\w+\s*(?:\[[^;]*?\])?)\s*(?P<kind><?=)(?!=)[^;]*;"
)
_FOR_SIMULATORS = re.compile(
    r"[=!]==|\b(?:casex|force|release|deassign|wait|fork)\b"
    r"|(?<![\w$])\$(?!(?:signed|unsigned|clog2|bits|readmem[hb]|display|write)\b)\w+"
)
_OTHER_CLOCK = re.compile(
    r"\b(?:negedge\s+\w*|posedge\b(?!\s*clk\b)\s*\w*)|\.clk\s*\((?!\s*clk\s*\))"
)


def synthesis_views(verilog: str) -> dict[str, str]:
    """Each text that synthesis could read in place of `verilog`, by how it differs from it."""
    plain, read = _code(verilog), _code(verilog, synthesis=True)
    macros = _free_macros(read)[:_MOST_MACROS]
    views: dict[str, str] = {}
    sets = [own for size in range(len(macros) + 1) for own in combinations(macros, size)]
    for defined in sorted(sets, key=lambda own: "SYNTHESIS" not in own):
        text, changes = _resolved(read, defined), []
        if macros:
            changes.append(f"with {' and '.join(defined) or 'no macro'} defined")
        if read != plain:
            changes.append("without what is under translate_off")
        for change, rewrite in _REWRITES.items():
            if (rewritten := rewrite(text)) != text:
                text = rewritten
                changes.append(change)
        if changes:
            views.setdefault(text, ", ".join(changes))
    return {changes: text for text, changes in views.items()}


def refusal(verilog: str) -> str | None:
    """Why no simulation can stand for what synthesis makes of `verilog`, if that is so."""
    for inert in re.finditer(_INERT, verilog, re.S):
        if found := _STEERING.match(inert[0]):
            return f"{_line(verilog, inert.start())}: only synthesis obeys `{found[1]}`; remove it"
    read = _code(verilog, synthesis=True)
    if len(macros := _free_macros(read)) > _MOST_MACROS:
        return f"it depends on {len(macros)} macros, and at most {_MOST_MACROS} can be checked"
    text = re.sub(r'"[^"\n]*"', '""', _resolved(read, ["SYNTHESIS"]))
    if found := _OTHER_CLOCK.search(text):
        return (
            f"{_line(text, found.start())}: `{found[0].strip()}`; every register must change on "
            "the rising edge of clk, and on no other"
        )
    if found := _FOR_SIMULATORS.search(text):
        return (
            f"{_line(text, found.start())}: `{found[0]}` does not mean in synthesis what it does "
            "in simulation; remove it, or put it under `ifndef SYNTHESIS"
        )
    for start, end in _processes(text, r"\balways(?:_ff)?\s*@\s*\(\s*posedge"):
        body, rest = text[start:end], text[:start] + text[end:]
        for name in sorted(_targets(body, "=")):
            local = re.search(rf"\b(?:reg|integer|logic)\b[^;=]*\b{name}\b", body)
            if not local and len(re.findall(rf"\b{name}\b", rest)) > 1:  # one is its declaration
                return (
                    f"{_line(text, start)}: this clocked block sets `{name}` with =, so what is "
                    "read of it elsewhere depends on the simulator; use <="
                )
    return None


def _line(text: str, place: int) -> str:
    return f"line {text.count(chr(10), 0, place) + 1}"


def _blank(text: str) -> str:
    return " " + "\n" * text.count("\n")


def _code(verilog: str, synthesis: bool = False) -> str:
    """Without comments and attributes, or the conditions that held nothing else."""
    inert = re.compile(f"{_UNREAD.pattern}|{_INERT}" if synthesis else _INERT, re.S | re.I)
    text = inert.sub(lambda found: found[0] if found[0][0] == '"' else _blank(found[0]), verilog)
    return re.sub(r"`ifn?def\s+\w+\s*`endif", lambda found: _blank(found[0]), text)


def _free_macros(text: str) -> list[str]:
    """Those that the text tests, and that a tool or its user may define."""
    tested = dict.fromkeys(re.findall(r"`(?:ifdef|ifndef|elsif)\s+(\w+)", text))
    guards = re.findall(r"`ifndef\s+(\w+)\s+`define\s+\1\b", text)
    return [macro for macro in tested if macro not in guards]


def _resolved(text: str, macros: Collection[str]) -> str:
    """With only those branches of its conditions that hold when `macros` are defined."""
    defined, parts, at = set(macros), [], 0
    branches: list[list[bool]] = []  # for each open condition, whether each branch so far held
    for found in _DIRECTIVE.finditer(text):
        live = all(own[-1] for own in branches)
        word, macro = found[1] or found[3], found[2]
        kept = found.end() if word in ("define", "undef") else found.start()
        parts += [
            text[at:kept] if live else _blank(text[at:kept]),
            "\n" * text.count("\n", kept, found.end()),
        ]
        at = found.end()
        if word in ("ifdef", "ifndef"):
            branches.append([(macro in defined) == (word == "ifdef")])
        elif word in ("elsif", "else") and branches:
            branches[-1].append(not any(branches[-1]) and (word == "else" or macro in defined))
        elif word == "endif":
            del branches[-1:]
        elif live:
            defined = defined | {macro} if word == "define" else defined - {macro}
    return "".join([*parts, text[at:]])


def _processes(text: str, opening: str) -> Iterator[tuple[int, int]]:
    """Where each statement that starts with the pattern `opening` starts and ends."""
    marks = re.compile(r"\b(?:begin|case[xz]?|end|endcase)\b|[();]")
    continued = re.compile(r"\s*else\b")
    for found in re.finditer(opening, text):
        depth = 0
        for mark in marks.finditer(text, found.start()):
            depth += 0 if mark[0] == ";" else -1 if mark[0] in ("end", "endcase", ")") else 1
            if not depth and mark[0] != ")" and not continued.match(text, mark.end()):
                yield found.start(), mark.end()
                break


def _targets(text: str, kind: str | None = None) -> set[str]:
    """The variables, loop counters aside, that are assigned by the operator `kind`, or by any."""
    text = re.sub(r"\bfor\s*\([^;]*;[^;]*;[^)]*\)|\bbegin\s*:\s*\w+", " begin ", text)
    found = (own["target"] for own in _ASSIGNMENT.finditer(text) if kind in (None, own["kind"]))
    return set(re.findall(r"\b[A-Za-z_]\w*", re.sub(r"\[.*?\]", "", " ".join(found))))


def _without_initial_values(text: str) -> str:
    """A reset must set all that needs setting. Tables, which nothing writes, keep their values."""
    written = _targets(" ".join(text[a:b] for a, b in _processes(text, r"\balways(?:_ff)?\b")))

    def declaration(found: re.Match[str]) -> str:
        given = r"\b(\w+)\s*=(?:[^,;{}()]|\{[^;]*?\}|\([^;]*?\))+"
        return re.sub(
            given, lambda own: own[1] + _blank(own[0]) if own[1] in written else own[0], found[0]
        )

    def statement(found: re.Match[str]) -> str:
        sets = written.intersection(re.findall(r"\w+", found["target"].partition("[")[0]))
        return f"{_blank(found[0])} begin end " if sets else found[0]

    parts, at = [], 0
    for start, end in _processes(text, r"\binitial\b"):
        parts += [text[at:start], _ASSIGNMENT.sub(statement, text[start:end])]
        at = end
    return re.sub(
        r"\b(?:reg|logic|integer)\b[^;]*=[^;]*;", declaration, "".join([*parts, text[at:]])
    )


_REWRITES: dict[str, Callable[[str], str]] = {
    "without delays": lambda text: _DELAY.sub(lambda found: _blank(found[0]), text),
    "with whole sensitivity lists": lambda text: re.sub(
        r"\balways\s*@\s*(?:\((?!\s*\*\s*\))(?![^)]*edge\b)[^)]*\)|\w+)",
        lambda found: f"always @*{_blank(found[0])}",
        text,
    ),
    "without initial values": _without_initial_values,
}
