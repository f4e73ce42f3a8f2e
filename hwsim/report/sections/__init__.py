"""The report's sections, in the page's order. None depends on another.

Each is a function from a Subject to a Result. One that does not apply to a kind of model, or
whose program is missing, returns `not_run` with the reason.
"""

from collections.abc import Callable
from typing import NamedTuple

from hwsim.report.content import Result
from hwsim.report.sections import (
    analog,
    formulas,
    netlist,
    proof,
    robustness,
    scores,
    synthesis,
    verification,
)
from hwsim.report.subject import Subject


class Section(NamedTuple):
    title: str
    run: Callable[[Subject], Result]


SECTIONS = {
    "formulas": Section("Formulas", formulas.run),
    "scores": Section("Scores", scores.run),
    "robustness": Section("Gain and bits", robustness.run),
    "netlist": Section("Netlist", netlist.run),
    "verification": Section("Verification", verification.run),
    "proof": Section("Proof", proof.run),
    "synthesis": Section("Synthesis", synthesis.run),
    "analog": Section("Analog circuit", analog.run),
}
