"""Buffers, difference stages, comparators and switches, in behavioural form."""

import math
from typing import TypeVar

import msgspec

from spice.errors import check_range
from spice.expressions import assignments, comment


class Amplifier(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """gain · (input + offset), held within ±rails, then through one pole."""

    gain: float = 1.0
    offset: float = 0.0  # V
    bandwidth: float | None = None  # Hz; None has no pole
    rails: float | None = None  # V; None is the supply

    def __post_init__(self) -> None:
        check_range("gain", self.gain, 1e-3, 1e9)
        check_range("offset", self.offset, -10, 10, "volts")
        if self.bandwidth is not None:
            check_range("bandwidth", self.bandwidth, 1e-9, 1e12, "Hz")
        if self.rails is not None:
            check_range("rails", self.rails, 1e-3, 1e3, "volts")


class ComparingAmplifier(Amplifier, frozen=True):
    """An amplifier whose gain is by default that of a comparator."""

    gain: float = 1e6


Kind = TypeVar("Kind", bound=Amplifier)


class Amplifiers(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The figures of a circuit's two kinds of amplifier."""

    buffer: Amplifier = Amplifier()  # difference stages too
    comparator: ComparingAmplifier = ComparingAmplifier()

    def without_poles_above(self, hertz: float) -> "Amplifiers":
        """The same, with any faster pole left out."""

        def kept(amplifier: Kind) -> Kind:
            fast = (amplifier.bandwidth or 0) > hertz
            return msgspec.structs.replace(amplifier, bandwidth=None) if fast else amplifier

        return Amplifiers(kept(self.buffer), kept(self.comparator))


def behavioural_subcircuits(amplifiers: Amplifiers, supply: float) -> str:
    """Their SPICE text, for a supply of ± so many volts."""
    buffer, comparator = amplifiers.buffer, amplifiers.comparator
    return "\n\n".join(
        [
            comment(["Behavioural amplifiers. Their inputs draw no current."]),
            _subcircuit("hw_buffer plus out", "v(plus)", buffer, supply),
            _subcircuit("hw_difference plus minus out", "v(plus,minus)", buffer, supply),
            _subcircuit("hw_comparator plus minus out", "v(plus,minus)", comparator, supply),
            ".subckt hw_switch flag yes no out\nBout out 0 V = v(flag) > 0 ? v(yes) : v(no)\n.ends",
        ]
    )


def _subcircuit(heading: str, sensed: str, amplifier: Amplifier, supply: float) -> str:
    values = {"gain": amplifier.gain, "offset": amplifier.offset}
    values["rails"] = amplifier.rails or supply
    target = f"min(max(gain * ({sensed} + offset), -rails), rails)"
    body = [f"Bout out 0 V = {target}"]
    if amplifier.bandwidth:
        values["lag"] = 1 / (2 * math.pi * amplifier.bandwidth)
        body = [
            # Like a memristor's state, the pole's node is kept away from 0 V.
            f"Bdrive 0 pole I = ({target} + 2 * rails - v(pole)) * hw_speedup / lag",
            "Cpole pole 0 1 ic={2 * rails}",
            "Bout out 0 V = v(pole) - 2 * rails",
        ]
    return "\n".join([f".subckt {heading} params: {assignments(values)}", *body, ".ends"])
