"""The device equations. Decks print these functions as SPICE, and the fast solver compiles them.

So they keep to what both can read: arithmetic, `min`, `max`, `tanh` and `a if test else b`.
`v` and `i` run from the first pin to the second, and turn the device on when positive.
`s` is the state, and `p` holds the coefficients.
"""

from math import tanh
from typing import Protocol


class Coefficients(Protocol):
    """A device's parameters, by name."""

    r_on: float
    r_off: float
    drift: float  # the share of the film that one coulomb crosses
    order: int  # the window's p
    on_rate: float
    off_rate: float
    v_on: float
    v_off: float
    alpha_on: float
    alpha_off: float


def resistance(x: float, p: Coefficients) -> float:
    """`x` is the share of the device that is on."""
    return p.r_off + (p.r_on - p.r_off) * x


def clamped_share(s: float) -> float:
    """An integrator may overshoot, and a share above 1 would soon be a negative resistance."""
    return min(max(s, 0.0), 1.0)


def logistic_share(s: float) -> float:
    """The share of the device that is on, for the state s = logit(share) / 4."""
    return 0.5 + 0.5 * tanh(2.0 * s)


def biolek_window(toward_on: float, s: float, p: Coefficients) -> float:
    """It turns negative past the end that the state moves to, and so undoes an overshoot."""
    return 1.0 - max(s if toward_on > 0.0 else 1.0 - s, 0.0) ** (2 * p.order)


def biolek_rate(v: float, i: float, s: float, p: Coefficients) -> float:
    """The state's change in a second, under Biolek's window."""
    return p.drift * i * biolek_window(v, s, p)


def joglekar_rate(v: float, i: float, s: float, p: Coefficients) -> float:
    """dx/dt = drift · i · (1 − (2x − 1)^2p), in the variable s = logit(x) / 4.

    In x itself, rounding error would decide when a device leaves the end that it was driven to.
    """
    u = min(max(tanh(2.0 * s), -0.99999), 0.99999)
    return p.drift * i * (1.0 - (u * u) ** p.order) / (1.0 - u * u)


def vteam_rate(v: float, i: float, s: float, p: Coefficients) -> float:
    """The state's change in a second, in the VTEAM model."""
    on = p.on_rate * (v / p.v_on - 1.0) ** p.alpha_on if v > p.v_on else 0.0
    off = p.off_rate * (-v / p.v_off - 1.0) ** p.alpha_off if -v > p.v_off else 0.0
    return (on - off) * biolek_window(v, s, p)
