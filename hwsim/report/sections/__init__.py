"""The report's sections, in the page's order. None depends on another.

Each is a function from a Subject to a Result. One that does not apply to a kind of model, or
whose program is missing, returns `not_run` with the reason.
"""

from collections.abc import Callable
from typing import NamedTuple

from hwsim.report.content import Result
from hwsim.report.sections.analog import analog
from hwsim.report.sections.formulas import formulas
from hwsim.report.sections.netlist import netlist
from hwsim.report.sections.proof import proof
from hwsim.report.sections.robustness import robustness
from hwsim.report.sections.scores import scores
from hwsim.report.sections.synthesis import synthesis
from hwsim.report.sections.verification import verification
from hwsim.report.subject import Subject


class Section(NamedTuple):
    title: str
    run: Callable[[Subject], Result]


SECTIONS = {
    "formulas": Section("Formulas", formulas),
    "scores": Section("Scores", scores),
    "robustness": Section("Gain and bits", robustness),
    "netlist": Section("Netlist", netlist),
    "verification": Section("Verification", verification),
    "proof": Section("Proof", proof),
    "synthesis": Section("Synthesis", synthesis),
    "analog": Section("Analog circuit", analog),
}
