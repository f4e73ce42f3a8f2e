"""One channel of a silicon cochlea: gm-C resonators, a rectifier, an envelope and a logarithm."""

from dataclasses import dataclass

from spice.expressions import assignments, card

THERMAL_VOLTS = 0.0258649  # kT/q at ngspice's 27 °C

CHANNEL_SUBCIRCUITS = """\
* A band-pass of unit gain. Gturn and Gback make a gyrator, so Cturn acts as an inductor.
* The trapezoid rule, in steps of `stride` seconds, tunes it flat; gm makes up for that.
.subckt hw_resonator in out params: hertz=1000 quality=4 stride=0
.param omega={6.28318530718 * hertz}
.param gm={10p * omega * (1 + omega * omega * stride * stride / 12)}
Gin 0 out in out {gm / quality}
Gturn 0 turn out 0 {gm}
Gback out 0 turn 0 {gm}
Cout out 0 10p
Cturn turn 0 10p
.ends

* Full wave: each MOSFET has no threshold and conducts for one sign. out sources 10 uA x v(in)^2.
.model hw_native nmos level=1 vto=0 kp=20u is=0
.subckt hw_rectifier in out
Einvert inverted 0 in 0 -1
Vdrain drain 0 5
Mplus drain in 0 0 hw_native w=10u l=10u
Mminus drain inverted 0 0 hw_native w=10u l=10u
Fmirror out 0 Vdrain 1
.ends

* Two lags, from a current to a voltage: 1 V for 10 uA.
.subckt hw_envelope in out params: seconds=8m
Rin in 0 100k
Cin in 0 {seconds / 100k}
Gfollow 0 out in out 10u
Cout out 0 {seconds / 100k}
.ends

* The diode stands at kT/q x ln(1 + v(in) / least). An amplifier scales that, up to its rails.
.model hw_log_diode d is=10p
.subckt hw_logarithm in out params: least=1u gain=1 bias=0 rails=1
Gfeed 0 anode in 0 {10p / least}
Dlog anode 0 hw_log_diode
Bout out 0 V = min(max(gain * v(anode) + bias, -rails), rails)
.ends"""


@dataclass(frozen=True)
class Channel:
    """out = `at_floor` + `volts_per_log_unit` · ln(1 + power / floor), within ±`rails`."""

    out: str
    hertz: float
    quality: float
    envelope_seconds: float
    floor: float  # V², of the filtered input
    volts_per_log_unit: float
    at_floor: float
    rails: float

    def cards(self, source: str) -> list[str]:
        """For a subcircuit with the parameter `step`: the analysis's, or 0 for the true tuning."""
        out = self.out
        tuning = assignments({"hertz": self.hertz, "quality": self.quality}) + " stride={step}"
        lags = assignments({"seconds": self.envelope_seconds})
        gain = self.volts_per_log_unit / THERMAL_VOLTS
        law = {"least": self.floor, "gain": gain, "bias": self.at_floor, "rails": self.rails}
        return [
            f"\n* {out}: {self.hertz:.5g} Hz",
            card(f"X{out}_first {source} {out}_broad hw_resonator", tuning),
            card(f"X{out}_second {out}_broad {out}_band hw_resonator", tuning),
            card(f"X{out}_rectifier {out}_band {out}_square hw_rectifier"),
            card(f"X{out}_envelope {out}_square {out}_power hw_envelope", lags),
            card(f"X{out}_logarithm {out}_power {out} hw_logarithm", assignments(law)),
        ]
