"""Accuracy of the integer form against the input's gain, and against its width."""

import numpy as np

from hwsim.report.content import Folded, Repeat, Result, Row, Table, not_run, percent
from hwsim.report.figures import COOL, WARM, accuracy_curves, picture
from hwsim.report.sections import detector
from hwsim.report.subject import Subject
from software_ref.arrays import Floats, Integers
from software_ref.coding import DECIBEL
from software_ref.data.classes import class_indices
from software_ref.evaluation import accuracy_under_gain
from software_ref.model import Model
from software_ref.network import network_of

DECIBELS = range(-30, 31, 3)
WIDTHS = (4, 5, 6, 8, 12, 16)


def run(subject: Subject) -> Result:
    """Recode the frames at each gain and width. A detector hears its clips softer and in noise."""
    model = subject.model
    if subject.detector:
        return detector.robustness(subject, subject.detector)
    if not network_of(model):
        return not_run("This kind of model fixes its own scales and widths.")
    data = subject.spectra
    rows = data.subset(subject.split, data.classes_of(model))
    values, truth = rows.values, class_indices(rows.labels, data.spelling_of(model.classes))
    by_gain = {decibels: _accuracy(model, values, truth, decibels) for decibels in DECIBELS}
    own = model.coding.bits
    recoded = {bits: model.with_bits(bits) for bits in sorted({*WIDTHS, own})}
    clean = {bits: _accuracy(each, values, truth) for bits, each in recoded.items()}
    varied = {bits: accuracy_under_gain(each, values, truth) for bits, each in recoded.items()}

    gain_axes = accuracy_curves("gain (dB)", by_gain)
    gain_axes.axvspan(-12, 12, color="grey", alpha=0.15, linewidth=0)
    gain_axes.set_xticks(range(-24, 25, 12))
    bits_axes = accuracy_curves("input bits", clean, varied)
    bits_axes.axvline(own, color="black", linewidth=0.8)
    bits_axes.set_xticks(list(clean))
    key = [(COOL[0], "as recorded"), (WARM[0], "each frame up to 12 dB louder or softer")]
    pictures = [
        picture(gain_axes, "One gain on every frame, before it is coded. The band is ±12 dB."),
        picture(bits_axes, "Recoded, not retrained. The upright line is the model's width.", key),
    ]
    tables = [
        Table(
            ["bits", "accuracy", "under gain"],
            [(bits, percent(clean[bits]), percent(varied[bits])) for bits in clean],
        ),
        Table(["gain (dB)", "accuracy"], [(gain, percent(each)) for gain, each in by_gain.items()]),
    ]
    fewest = WIDTHS[0]
    at_fewest = {"integer_accuracy": clean[fewest], "accuracy_under_gain": varied[fewest]}
    return Result(
        "done",
        f"At its {own} bits, {percent(clean[own])} of frames are right, and "
        f"{percent(varied[own])} under ±12 dB of gain.",
        [Row(pictures), Folded("The numbers", tables)],
        [
            Repeat(subject.section_alone("robustness")),
            Repeat(subject.on_split("evaluate", "--bits", fewest), at_fewest),
        ],
        {"by_gain": by_gain, "by_bits": clean, "by_bits_under_gain": varied},
    )


def _accuracy(model: Model, values: Floats, truth: Integers, decibels: int = 0) -> float:
    louder = model.front_end.louder(values, decibels * DECIBEL) if decibels else values
    return 1 - int(np.sum(model.integer_class(model.coding.encode(louder)) != truth)) / len(truth)
