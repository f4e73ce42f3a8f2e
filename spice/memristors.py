"""Memristor models, the shipped parameter sets, and their subcircuits."""

import math
from typing import ClassVar, Self, TypeAlias

import msgspec

from spice import equations
from spice.errors import PartError, check_range
from spice.expressions import assignments, card, comment, expression, number

# The state's node sits this far above the state, so that ngspice's relative tolerance does not
# chase an ever smaller voltage as a device turns off.
STATE_BIAS = 1.0
MAX_RATIO = 1e6


class _Model(msgspec.Struct, frozen=True, forbid_unknown_fields=True, tag_field="model"):
    r_on: float
    r_off: float

    half_on: ClassVar[float] = 0.5  # the state in which every device starts

    def __post_init__(self) -> None:
        check_range("r_on", self.r_on, 1e-3, 1e12, "ohms")
        if not self.r_on < self.r_off <= MAX_RATIO * self.r_on:
            raise PartError(
                f"r_off must be above r_on, by a ratio of at most {MAX_RATIO:g}; "
                f"got r_off = {self.r_off:g} and r_on = {self.r_on:g} ohms"
            )

    @property
    def ratio(self) -> float:
        return self.r_off / self.r_on

    def with_ratio(self, ratio: float) -> Self:
        return msgspec.structs.replace(self, r_off=ratio * self.r_on)

    @property
    def coefficients(self) -> dict[str, float]:
        """What the equations read."""
        return {"r_on": self.r_on, "r_off": self.r_off}

    @property
    def threshold(self) -> float:
        """The voltage below which the state stays still."""
        return 0.0


class _LinearDrift(_Model, frozen=True):
    mobility: float  # m²/(V·s)
    thickness: float  # m
    p: int = 1
    source: str = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("mobility", self.mobility, 1e-22, 1e-2, "m^2/(V s)")
        check_range("thickness", self.thickness, 1e-10, 1e-4, "metres")
        check_range("p", self.p, 1, 50)

    @property
    def coefficients(self) -> dict[str, float]:
        drift = self.mobility * self.r_on / self.thickness**2
        return super().coefficients | {"drift": drift, "order": self.p}

    @property
    def switching_time(self) -> float:
        """τ: how long the current of 1 V through `r_off` takes to carry the state across."""
        return self.r_off / self.coefficients["drift"]

    def faster(self, factor: float) -> Self:
        return msgspec.structs.replace(self, mobility=self.mobility * factor)


class Biolek(_LinearDrift, frozen=True, tag="biolek"):
    """Linear ion drift, which slows toward an end and leaves it freely."""

    share = staticmethod(equations.clamped_share)
    rate = staticmethod(equations.biolek_rate)


class Joglekar(_LinearDrift, frozen=True, tag="joglekar"):
    """Linear ion drift, which leaves an end only when the charge that it took has flowed back."""

    share = staticmethod(equations.logistic_share)
    rate = staticmethod(equations.joglekar_rate)
    half_on = 0.0


class Vteam(_Model, frozen=True, tag="vteam"):
    """A voltage threshold each way, with Biolek's window. `k_on` and `v_on` take either sign."""

    thickness: float  # m
    k_on: float  # m/s
    k_off: float
    v_on: float
    v_off: float
    alpha_on: float
    alpha_off: float
    p: int = 1
    source: str = ""

    share = staticmethod(equations.clamped_share)
    rate = staticmethod(equations.vteam_rate)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("thickness", self.thickness, 1e-10, 1e-4, "metres")
        check_range("p", self.p, 1, 50)
        for way in ("on", "off"):
            check_range(f"the size of k_{way}", abs(getattr(self, f"k_{way}")), 1e-15, 1e6, "m/s")
            check_range(f"the size of v_{way}", abs(getattr(self, f"v_{way}")), 1e-3, 100, "volts")
            check_range(f"alpha_{way}", getattr(self, f"alpha_{way}"), 1, 12)

    @property
    def coefficients(self) -> dict[str, float]:
        """Its parameters, as the equations name them."""
        return super().coefficients | {
            "on_rate": abs(self.k_on) / self.thickness,
            "off_rate": abs(self.k_off) / self.thickness,
            "v_on": abs(self.v_on),
            "v_off": abs(self.v_off),
            "alpha_on": self.alpha_on,
            "alpha_off": self.alpha_off,
            "order": self.p,
        }

    @property
    def threshold(self) -> float:
        """The volts below which it never switches."""
        return min(abs(self.v_on), abs(self.v_off))

    @property
    def switching_time(self) -> float:
        """τ: how long the state takes to cross, the slower way, at 1 V past its threshold."""
        on = abs(self.k_on) / math.pow(abs(self.v_on), self.alpha_on)
        off = abs(self.k_off) / math.pow(abs(self.v_off), self.alpha_off)
        return self.thickness / min(on, off)

    def faster(self, factor: float) -> Self:
        """The same device, switching `factor` times as fast."""
        return msgspec.structs.replace(self, k_on=self.k_on * factor, k_off=self.k_off * factor)


Memristor: TypeAlias = Biolek | Joglekar | Vteam

_FILM = (
    "Film: Strukov, Snider, Stewart and Williams, Nature 453 (2008), with the resistances of "
    "Biolek, Biolek and Biolkova, Radioengineering 18(2) (2009)."
)
DEVICES: dict[str, Memristor] = {
    "biolek": Biolek(100, 100e3, 1e-14, 10e-9, 1, f"{_FILM} hwsim raises r_off from 16 kohm."),
    "biolek-2009": Biolek(100, 16e3, 1e-14, 10e-9, 1, _FILM),
    "joglekar": Joglekar(
        100, 16e3, 1e-14, 10e-9, 1, f"{_FILM} Window: Joglekar and Wolf, Eur. J. Phys. 30 (2009)."
    ),
    "vteam": Vteam(
        *(50, 1000, 3e-9, -10, 5e-4, -0.2, 0.02, 3, 1, 1),
        "Model: Kvatinsky, Ramadan, Friedman and Kolodny, IEEE Trans. Circuits Syst. II 62(8) "
        "(2015). Parameters: the defaults of MemTorch's VTEAM class.",
    ),
}


def memristor_subcircuit(
    device: Memristor, cycling: bool = False, name: str = "hw_memristor"
) -> str:
    """The subcircuit `name`, which reads the parameter `hw_speedup`.

    If `cycling`, two more pins carry the logarithms of factors on its resistance and its speed.
    """
    v, state = "v(plus,minus)", f"(v(state) - {number(STATE_BIAS)})"
    ohms = expression(equations.resistance, expression(device.share, state))
    current = f"({v} / ({ohms} * exp(v(scale))))" if cycling else f"({v} / {ohms})"
    rate = expression(device.rate, v, current, state)
    pins = "plus minus scale pace" if cycling else "plus minus"
    return "\n".join(
        [
            comment(
                [
                    f"{type(device).__name__} memristor. Current from plus to minus turns it on.",
                    *([device.source] if device.source else []),
                ]
            ),
            card(f".subckt {name} {pins} params:", assignments(device.coefficients)),
            card("Bcurrent plus minus I =", current),
            card("Brate 0 state I =", rate, "* hw_speedup", "* exp(v(pace))" if cycling else ""),
            f"Cstate state 0 1 ic={number(STATE_BIAS + device.half_on)}",
            ".ends",
        ]
    )
