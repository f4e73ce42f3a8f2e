"""Draw users' names in a plot, whatever script they are in."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from matplotlib import font_manager

_OWN_FONT = "DejaVu Sans"


def drawable(texts: Sequence[str]) -> tuple[list[str], dict[str, Any]]:
    """The texts, with any character that no installed font has spelt out, and their properties."""
    missing, families = {ord(char) for text in texts for char in text}, []
    fonts = sorted(
        font_manager.fontManager.ttflist,
        key=lambda font: (font.name != _OWN_FONT, font.name, font.fname),
    )
    for font in fonts:
        # The Last Resort font has every character, as a box.
        if missing and (font.style, font.weight) == ("normal", 400) and "Resort" not in font.name:
            with suppress(OSError, RuntimeError):  # removed since matplotlib listed it
                if found := missing & font_manager.get_font(font.fname).get_charmap().keys():
                    missing -= found
                    families.append(font.name)
    spelt = {code: ascii(chr(code))[1:-1] for code in missing}
    return [text.translate(spelt) for text in texts], {"family": families or [_OWN_FONT]}
