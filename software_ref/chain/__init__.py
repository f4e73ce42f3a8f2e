"""From sound to events in continuous time. docs/analog-chain.md gives the equations."""

from software_ref.chain.detector import Detector
from software_ref.chain.reference import cochlea_of, decision_weight, reference_trace
from software_ref.chain.trace import ChainTrace, Event

__all__ = ["ChainTrace", "Detector", "Event", "cochlea_of", "decision_weight", "reference_trace"]
