"""Enough reading of Verilog to find its code, its processes and what they assign.

Whatever is removed leaves its line breaks, so that every line keeps its number.
"""

import re
from collections.abc import Collection, Iterator

PRAGMA = r"(?://|/\*)[ \t]*(?:synthesis|synopsys|pragma|xilinx|altera|cadence|exemplar|ambit)"
NOT_CODE = r'"(?:\\.|[^"\\\n])*"|//[^\n]*|/\*.*?\*/|\(\*(?!\s*\)).*?\*\)'
ASSIGNMENT = re.compile(
    r"(?:(?<=[;):*])|(?<=\bbegin)|(?<=\belse)|(?<=\bend)|(?<=\binitial))\s*"
    r"(?P<target>\{[^;=]*?\}|\w+\s*(?:\[[^;]*?\])?)\s*(?P<kind><?=)(?!=|[^;(]*\))[^;]*;"
)
_UNREAD = (
    rf"{PRAGMA}[ \t]*(?:translate|synthesis)[_ ]off.*?"
    rf"(?:{PRAGMA}[ \t]*(?:translate|synthesis)[_ ]on(?:[ \t]*\*/|[^\n]*)|\Z)"
)
_DIRECTIVE = re.compile(r"`(ifdef|ifndef|elsif|define|undef)\s+(\w+)|`(else|endif)\b")
_MARKS = re.compile(r"\b(?:begin|case[xz]?|end|endcase)\b|[();]")
_ELSE = re.compile(r"\s*else\b")


def blank(text: str) -> str:
    """White space with as many line breaks."""
    return " " + "\n" * text.count("\n")


def code_of(verilog: str, synthesis: bool = False) -> str:
    """Without comments, attributes and empty conditions; for `synthesis`, or what it is to skip."""
    removed = re.compile(f"{_UNREAD}|{NOT_CODE}" if synthesis else NOT_CODE, re.S | re.I)
    text = removed.sub(lambda found: found[0] if found[0][0] == '"' else blank(found[0]), verilog)
    return re.sub(r"`ifn?def\s+\w+\s*`endif", lambda found: blank(found[0]), text)


def free_macros(code: str) -> list[str]:
    """Those that the code tests, and that a tool or its user may define."""
    tested = dict.fromkeys(re.findall(r"`(?:ifdef|ifndef|elsif)\s+(\w+)", code))
    guards = re.findall(r"`ifndef\s+(\w+)\s+`define\s+\1\b", code)
    return [macro for macro in tested if macro not in guards]


def resolved(code: str, macros: Collection[str]) -> str:
    """With only those branches of its conditions that hold when `macros` are defined."""
    defined, parts, at = set(macros), [], 0
    branches: list[list[bool]] = []  # for each open condition, whether each branch so far held
    for found in _DIRECTIVE.finditer(code):
        live = all(own[-1] for own in branches)
        word, macro, before = found[1] or found[3], found[2], code[at : found.start()]
        parts.append(before if live else blank(before))
        parts.append(found[0] if live and word in ("define", "undef") else blank(found[0]))
        at = found.end()
        if word in ("ifdef", "ifndef"):
            branches.append([(macro in defined) == (word == "ifdef")])
        elif word in ("elsif", "else") and branches:
            branches[-1].append(not any(branches[-1]) and (word == "else" or macro in defined))
        elif word == "endif":
            del branches[-1:]
        elif live:
            defined = defined | {macro} if word == "define" else defined - {macro}
    return "".join([*parts, code[at:]])


def processes(code: str, opening: str) -> Iterator[tuple[int, int]]:
    """Where each statement that begins with the pattern `opening` starts and ends."""
    for found in re.finditer(opening, code):
        depth = 0
        for mark in _MARKS.finditer(code, found.start()):
            depth += 0 if mark[0] == ";" else -1 if mark[0] in ("end", "endcase", ")") else 1
            if not depth and mark[0] != ")" and not _ELSE.match(code, mark.end()):
                yield found.start(), mark.end()
                break


def targets(code: str, kind: str | None = None) -> set[str]:
    """The variables, loop counters aside, that are assigned by the operator `kind`, or by any."""
    code = re.sub(r"\bfor\s*\([^;]*;[^;]*;[^)]*\)|\bbegin\s*:\s*\w+", " begin ", code)
    found = (own["target"] for own in ASSIGNMENT.finditer(code) if kind in (None, own["kind"]))
    return names_in(re.sub(r"\[.*?\]", "", " ".join(found)))


def declared(code: str) -> set[str]:
    """The ports, nets and variables that the code declares."""
    found = re.findall(r"\b(?:input|wire|reg|integer|logic)\b([^;=)]*)", code)
    keywords = {"input", "output", "wire", "reg", "logic", "integer", "signed"}
    return names_in(re.sub(r"\[.*?\]", "", " ".join(found))) - keywords


def names_in(code: str) -> set[str]:
    """Its identifiers and keywords."""
    return set(re.findall(r"(?<![\w'$])[A-Za-z_]\w*", code))
