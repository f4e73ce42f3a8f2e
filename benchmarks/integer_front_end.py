"""How near the integer front end is to the float one, on all of timit-sample."""

import time
from functools import cache
from typing import NamedTuple

import numpy as np

from software_ref.catalogue import load_model
from software_ref.coding import Coding
from software_ref.data import load_data
from software_ref.front_end import AUDIO_FRONT_ENDS
from software_ref.integer_front_end import IntegerFrontEnd, to_pcm

RATE = 16_000


class Agreement(NamedTuple):
    frames: int
    same: float  # integer against float decisions
    coded_same: float  # the same, with the float front end's spectra coded
    float_accuracy: float
    integer_accuracy: float


@cache
def sentences():
    items = load_data("timit-sample").items
    return [(to_pcm(item.recording.read(RATE)), item.segments) for item in items]


def agreement(model, hop=128):
    """On each frame whose centre lies in a phone of the model's classes."""
    front_end = model.front_end.with_hop(hop)
    integer, rows = IntegerFrontEnd(front_end, model.coding), []
    half = front_end.window_length // 2
    for samples, segments in sentences():
        for start, end, label in segments:
            piece = samples[max(round(start * RATE) - half, 0) : round(end * RATE) + half - 1]
            if label in model.classes and len(piece) >= front_end.window_length:
                spectra = front_end.features(piece / 32768)
                floats = model.predict(spectra) == model.classes[1]
                codes = integer.codes(piece), model.encode(spectra)
                truth = np.full(len(floats), label == model.classes[1])
                rows.append([floats, *map(model.integer_class, codes), truth])
    floats, integers, coded, truth = np.hstack(rows)
    pairs = (integers, floats), (coded, floats), (floats, truth), (integers, truth)
    return Agreement(len(truth), *(float(np.mean(a == b)) for a, b in pairs))


def main():
    result = agreement(load_model("dcl-iy"))
    print(
        f"dcl-iy on {result.frames} dcl and iy frames: {result.same:.2%} of decisions are the "
        f"float model's ({result.coded_same:.2%} with coding alone); accuracy "
        f"{result.integer_accuracy:.2%} against {result.float_accuracy:.2%}\n"
    )
    print(
        "| front end | codes equal | within 1 | within 1, top 50 dB of a frame | frames a second |"
    )
    print("|---|---|---|---|---|")
    samples = np.concatenate([own for own, _ in sentences()])
    for name, kind in AUDIO_FRONT_ENDS.items():
        if name not in ("log-periodogram", "equal-loudness", "constant-q", "mel-bands", "mfcc"):
            continue
        spectra = kind().features(samples / 32768)
        coding = Coding.covering(spectra)
        started = time.process_time()
        codes = IntegerFrontEnd(kind(), coding).codes(samples)
        rate = len(codes) / (time.process_time() - started)
        errors = np.abs(codes - coding.encode(spectra))
        loud = spectra > spectra.max(axis=1, keepdims=True) - 5 * np.log(10)
        near = "" if name == "mfcc" else f"{np.mean(errors[loud] <= 1):.2%}"
        print(
            f"| `{name}` | {np.mean(errors == 0):.1%} | {np.mean(errors <= 1):.1%} | {near} | "
            f"{round(rate, -3):,.0f} |"
        )


if __name__ == "__main__":
    main()
