"""A user's own memristor, as a `.subckt`."""

import re

import msgspec

from spice.errors import PartError
from spice.expressions import card, comment

# A device needs no more, and `.control` or `.include` would run commands or read other files.
_ALLOWED = (".subckt", ".ends", ".param", ".func", ".model", ".ic", ".if", ".elseif", ".else")


class Subcircuit(msgspec.Struct, frozen=True, tag_field="model", tag="subcircuit"):
    """Two pins; current from the first to the second must lower the resistance."""

    name: str
    cards: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> "Subcircuit":
        """The device in a user's SPICE text."""
        cards = _cards(text)
        pins = _definitions(cards)
        used = {word for line in cards if line[0] in "xX" for word in _positional(line)[-1:]}
        tops = [name for name in pins if name not in used]
        if len(tops) != 1:
            raise PartError(
                f"expected one .subckt that no other uses, found {len(tops)}"
                + (f" ({', '.join(tops)}); keep only the memristor" if tops else "")
            )
        name = tops[0]
        if len(pins[name]) != 2 or len({*pins[name]} - {"0", "gnd"}) != 2:
            raise PartError(
                f"the subcircuit {name} has the pins ({' '.join(pins[name])}), and a memristor "
                "needs exactly two, plus and minus; a pin that only shows the state can be "
                "deleted from the .subckt line"
            )
        return cls(name, tuple(cards))

    def __str__(self) -> str:
        return "\n".join(
            [
                comment([f"The user's memristor, {self.name}."]),
                *self.cards,
                card(".subckt hw_memristor plus minus"),
                f"Xdevice plus minus {self.name}",
                ".ends",
            ]
        )


def _cards(text: str) -> list[str]:
    """The definitions, a statement a line, without comments, a title or a test circuit."""
    statements: list[str] = []
    for raw in text.splitlines():
        line = " ".join(re.split(r";|\s\$\s", raw)[0].split())
        if line.startswith("+") and statements:
            statements[-1] += f" {line[1:]}"
        elif line and not line.startswith("*"):
            statements.append(line)
    cards, depth = [], 0
    for line in statements:
        word = re.split(r"[\s(]", line.lower())[0]
        if word.startswith((".control", ".inc", ".lib")) or (
            depth and word.startswith(".") and word not in (*_ALLOWED, ".endif")
        ):
            raise PartError(
                f"{word} is not allowed in a device file; keep to .subckt, .param, .func and "
                ".model, and paste in whatever it includes"
            )
        depth += word == ".subckt"
        if depth or word in (".param", ".func", ".model"):
            cards.append(line)
        depth -= depth and word == ".ends"
    if depth:
        raise PartError("a .subckt has no .ends; add one after its last line")
    return cards


def _positional(line: str) -> list[str]:
    """The words of a statement after its first, and before its parameters."""
    head = re.split(r"\bparams:|[^\s=]+\s*=", line.lower())[0]
    return re.findall(r"[^\s(),]+", head)[1:]


def _definitions(cards: list[str]) -> dict[str, list[str]]:
    pins = {}
    for line in cards:
        if line.lower().startswith(".subckt"):
            name, *its_pins = _positional(line) or [""]
            if not name or name.startswith("hw_"):
                raise PartError("each .subckt needs a name that does not start with hw_")
            pins[name] = its_pins
    return pins
