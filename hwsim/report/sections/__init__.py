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
    """A part of the page, and the function that makes it."""

    title: str
    run: Callable[[Subject], Result]
    detector_title: str | None = None

    def title_for(self, subject: Subject) -> str:
        """Its heading in the report of this subject."""
        return self.detector_title if subject.detector and self.detector_title else self.title


SECTIONS = {
    "formulas": Section("Formulas", formulas.run, "The model"),
    "scores": Section("Scores", scores.run),
    "robustness": Section("Gain and bits", robustness.run, "Level and noise"),
    "netlist": Section("Netlist", netlist.run),
    "verification": Section("Verification", verification.run),
    "proof": Section("Proof", proof.run),
    "synthesis": Section("Synthesis", synthesis.run),
    "analog": Section("Analog circuit", analog.run),
}
