"""The scales at which a float recogniser becomes an 8-bit one."""

import numpy as np
from msgspec.structs import replace

from software_ref.arrays import Floats
from software_ref.coding import Coding
from software_ref.conceptor.recogniser import Encoder, Evidence, Layer, Recogniser
from software_ref.conceptor.recogniser.encoder import BIAS_SHIFT, TANH_ENTRIES
from software_ref.conceptor.recogniser.evidence import SQUARE_SHIFT
from software_ref.conceptor.recogniser.pipeline import MID_CODE
from software_ref.conceptor.training.conceptors import EVIDENCE_WEIGHT
from software_ref.stored_array import StoredArray

# The integer that stands for 1.0:
_CHANNEL = 24  # so ±5.3 deviations fit
_DRIVE = 40  # so tanh is tabled over ±3.2
_STATE = 127
_SCORE = 8  # or less, where states lie so far apart that their scores would saturate
_LARGEST_SCORE = 12_000
_DEVIATIONS_KEPT = 4  # beyond the furthest state's mean


def rounded(real: Recogniser, coding: Coding, means: Floats) -> Recogniser:
    """`means` are those of the states, after the projection."""
    encoder, evidence, decoder = real.encoder, real.evidence, real.decoder
    projected = 127 / (np.abs(means).max() + _DEVIATIONS_KEPT)
    furthest = EVIDENCE_WEIGHT * np.sum(means**2, axis=1).max() / 2
    score = min(_SCORE, _LARGEST_SCORE / (furthest + 1))
    tapped = _scales(encoder, len(encoder.input_taps), len(encoder.state_taps))
    return replace(
        real,
        encoder=_rounded_encoder(encoder, coding),
        evidence=Evidence(
            evidence.projection.rounded(tapped, projected),
            evidence.centres.rounded(projected, score),
            evidence.factors.rounded(projected, (score * 2**SQUARE_SHIFT) ** 0.5),
            evidence.signs,
        ),
        decoder=replace(
            decoder,
            costs=StoredArray.of(decoder.costs.values * score, "int8"),
            jump=round(decoder.jump * score),
        ),
    )


def _rounded_encoder(encoder: Encoder, coding: Coding) -> Encoder:
    weights, middle = encoder.inputs.weights.values, coding.offset + MID_CODE * coding.step
    centred = Layer.real(weights, encoder.inputs.offsets.values + middle * weights.sum(axis=1))
    drives = (np.arange(TANH_ENTRIES) - TANH_ENTRIES // 2) / _DRIVE
    return replace(
        encoder,
        inputs=centred.rounded(1 / coding.step, _CHANNEL),
        reservoir=encoder.reservoir.rounded(_scales(encoder, 1, 1), _DRIVE),
        tanh=StoredArray.of(_STATE * np.tanh(drives), "int8"),
        bias=encoder.bias and StoredArray.of(encoder.bias.values * 2**BIAS_SHIFT, "int8"),
    )


def _scales(encoder: Encoder, inputs: int, states: int) -> Floats:
    counts = [inputs * encoder.channels, states * encoder.neurons]
    return np.repeat([float(_CHANNEL), float(_STATE)], counts)
