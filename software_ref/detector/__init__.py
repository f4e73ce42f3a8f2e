"""Detectors: from samples to one event for each word or sound, in integers."""

from software_ref.detector.layers import TemporalNetwork, TimeLayer
from software_ref.detector.model import Detector, Event, FrameVotes
from software_ref.detector.tally import Tally
from software_ref.detector.trigger import Trigger

__all__ = ["Detector", "Event", "FrameVotes", "Tally", "TemporalNetwork", "TimeLayer", "Trigger"]
