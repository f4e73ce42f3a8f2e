"""From 16-bit samples to a model's codes, in exact integers. See docs/front-ends.md."""

from software_ref.integer_front_end.bands import Bands
from software_ref.integer_front_end.builder import StepBuilder
from software_ref.integer_front_end.chain import IntegerFrontEnd
from software_ref.integer_front_end.framing import Framing, Window
from software_ref.integer_front_end.levels import Logarithm, Quantiser
from software_ref.integer_front_end.products import Matrix
from software_ref.integer_front_end.spectrum import Fft, Power
from software_ref.integer_front_end.streams import PCM, to_pcm

__all__ = [
    "PCM",
    "Bands",
    "Fft",
    "Framing",
    "IntegerFrontEnd",
    "Logarithm",
    "Matrix",
    "Power",
    "Quantiser",
    "StepBuilder",
    "Window",
    "to_pcm",
]
