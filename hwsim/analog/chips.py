"""Random chips: how devices and amplifiers stray from the design."""

from dataclasses import astuple, dataclass

import numpy as np

from gen.spice.design import modelled, parts_as_input
from software_ref.arrays import Floats
from software_ref.errors import option
from spice.circuit import Circuit
from spice.drive import Chip
from spice.errors import check_range

_SPREAD = ("r_on", "r_off", "drift", "on_rate", "off_rate", "v_on", "v_off")
_DEVICES, _STUCK, _OFFSETS, _CYCLES, _NOISE, _RESISTORS = range(6)


@dataclass(frozen=True)
class Variation:
    """How far chips stray from their design. Spreads are shares: 0.1 is 10%."""

    spread: float = 0.0  # σ of the logarithm of each device's resistances, speeds and thresholds
    cycle_spread: float = 0.0  # σ of the logarithm of its resistance and speed, anew in each frame
    stuck: float = 0.0  # the chance that a device is stuck, on or off alike
    resistor_spread: float = 0.0  # σ of the logarithm of each averager's resistor
    offset: float = 0.0  # σ of each comparator's offset, in volts
    noise: float = 0.0  # σ at each comparator's input, anew in each frame
    buffer_offset: float = 0.0  # σ of each buffer's and difference stage's offset

    def __post_init__(self) -> None:
        with parts_as_input():
            for name, value in vars(self).items():
                unit = "volts" if name in ("offset", "noise", "buffer_offset") else "(10% is 0.1)"
                check_range(option(name), value, 0, 1, unit)

    def __bool__(self) -> bool:
        return any(astuple(self))


def draw_chip(
    circuit: Circuit, variation: Variation, frames: int, seed: int, number: int, session: int = 0
) -> Chip:
    """Chip `number` is the same draw, scaled, at every variation, so that curves are smooth.

    Another `session` is the same chip with fresh noise. Fewer frames are a prefix of more.
    """

    def stream(*purpose: int) -> np.random.Generator:
        return np.random.default_rng([seed, number, *purpose])

    count = len(circuit.memristors)
    coefficients: dict[str, Floats] = {}
    if variation.spread:
        nominal = modelled(circuit.device, option("spread")).coefficients
        factors = stream(_DEVICES).lognormal(0, variation.spread, (len(_SPREAD), count))
        drawn = zip(_SPREAD, factors, strict=True)
        coefficients = {name: nominal[name] * factor for name, factor in drawn if name in nominal}
        coefficients["r_off"] = np.maximum(coefficients["r_off"], coefficients["r_on"])
    stuck = {}
    if variation.stuck:
        modelled(circuit.device, option("stuck"))
        luck, side = stream(_STUCK).random((2, count))
        stuck = {int(k): bool(side[k] < 0.5) for k in np.flatnonzero(luck < variation.stuck)}
    cycles = None
    if variation.cycle_spread:
        modelled(circuit.device, option("cycle_spread"))
        cycles = stream(_CYCLES, session).lognormal(0, variation.cycle_spread, (frames, count, 2))

    compares = np.array([stage.kind == "comparator" for stage in circuit.stages], bool)
    sigmas = np.where(compares, variation.offset, variation.buffer_offset)
    offsets = np.tile(stream(_OFFSETS).normal(0, sigmas), (frames, 1))
    noise = stream(_NOISE, session).normal(0, variation.noise, (frames, compares.sum()))
    offsets[:, compares] += noise
    resistors = stream(_RESISTORS).lognormal(
        0, variation.resistor_spread, circuit.counts["resistors"]
    )
    return Chip(coefficients, stuck, cycles, resistors, offsets)
