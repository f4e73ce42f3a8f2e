"""From a voltage to events: an adaptive differentiator, two triggers and a memristive switch."""

from dataclasses import dataclass

from spice.cochlea import THERMAL_VOLTS
from spice.expressions import assignments, card
from spice.memristors import Vteam, memristor_subcircuit

_DETECTOR_SUBCIRCUITS = f"""\
.subckt hw_lag in out params: seconds=4m rest=0
Gfollow 0 out in out {{100p / seconds}}
Cout out 0 100p ic={{rest}}
.ends

* After Delbruck and Mead (ISCAS 1994). Feedback through a capacitive divider amplifies a change
* by `gain`, and the diodes then let the divider adapt: slowly to a small change, fast to a large.
.subckt hw_differentiator in out params: gain=1 seconds=20m rest=0
.model adaptive d is={{10p * {THERMAL_VOLTS} / (2 * seconds)}}
Eamplifier top 0 in middle 1e5
Cground middle 0 {{gain * 10p}} ic={{rest}}
Cfeedback top middle 10p ic=0
Dup top middle adaptive
Ddown middle top adaptive
Eout out 0 top middle 1
.ends

* out is 1 V from when v(plus,minus) passes `trip` until it is back under `release`.
.subckt hw_trigger plus minus out params: trip=20m release=10m
.model schmitt sw vt={{(trip + release) / 2}} vh={{(trip - release) / 2}} ron=1 roff=1e12
Vhigh high 0 1
Spull high out plus minus schmitt off
Rdown out 0 1meg
.ends"""


def detector_subcircuits(switch_seconds: float) -> str:
    """The switch has thresholds of ½ V, so it holds its state between pulses of ±1 V."""
    film = 10e-9
    speed = film / switch_seconds
    device = Vteam(1e3, 1e6, film, speed, speed, 0.5, 0.5, 1, 1)
    return f"{_DETECTOR_SUBCIRCUITS}\n\n{memristor_subcircuit(device, name='hw_latch')}"


@dataclass(frozen=True)
class EventStage:
    """Drives the nodes `change` and `pulse`, and the switch. Levels are in volts of `source`."""

    name: str
    source: str
    rest: float
    smoothing_seconds: float
    adaptation_seconds: float
    knee: float
    threshold: float
    release: float

    @property
    def gain(self) -> float:
        """From `source` to `change`: the knee is the diodes' own."""
        return THERMAL_VOLTS / self.knee

    @property
    def change(self) -> str:
        """The node of the differentiator's output."""
        return f"{self.name}_change"

    @property
    def pulse(self) -> str:
        """The node of the event pulses."""
        return f"{self.name}_pulse"

    @property
    def state(self) -> str:
        """The switch's inner node, as seen from the subcircuit that holds these cards."""
        return f"x{self.name}_switch.state"

    def cards(self) -> list[str]:
        """Its lines in a deck."""
        name, change = self.name, self.change
        lag = {"seconds": self.smoothing_seconds, "rest": self.rest}
        divider = {"gain": self.gain, "seconds": self.adaptation_seconds, "rest": self.rest}
        levels = {"trip": self.gain * self.threshold, "release": self.gain * self.release}
        return [
            f"\n* The events of {self.source}",
            card(f"X{name}_lag {self.source} {name}_smooth hw_lag", assignments(lag)),
            card(f"X{change} {name}_smooth {change} hw_differentiator", assignments(divider)),
            card(f"X{name}_rising {change} 0 {name}_rising hw_trigger", assignments(levels)),
            card(f"X{name}_falling 0 {change} {name}_falling hw_trigger", assignments(levels)),
            f"E{self.pulse} {self.pulse} 0 {name}_rising {name}_falling 1",
            f"X{name}_switch {self.pulse} 0 hw_latch",
        ]
