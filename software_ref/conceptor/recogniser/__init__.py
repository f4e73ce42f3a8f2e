"""What a conceptor model computes for each frame, in floats or in exact integers."""

from software_ref.conceptor.recogniser.decoder import Decoder
from software_ref.conceptor.recogniser.encoder import Encoder
from software_ref.conceptor.recogniser.evidence import Evidence
from software_ref.conceptor.recogniser.layer import Layer
from software_ref.conceptor.recogniser.pipeline import Recogniser, Run, Trace

__all__ = ["Decoder", "Encoder", "Evidence", "Layer", "Recogniser", "Run", "Trace"]
