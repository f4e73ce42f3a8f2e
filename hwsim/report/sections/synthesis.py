"""Cells, clock rate and fit on an iCE40."""

from gen.verilog import build_core
from hwsim.digital.synthesis import DEVICES, Synthesis, synthesise
from hwsim.programs import NEXTPNR, YOSYS
from hwsim.report.content import (
    Block,
    Paragraph,
    Repeat,
    Result,
    Table,
    lacking,
    picked,
    versions,
)
from hwsim.report.subject import Subject

DEVICE = "hx8k"


def synthesis(subject: Subject) -> Result:
    """The stream core must fit. The parallel one is for comparison, if the part has its pins."""
    if missing := lacking(YOSYS, NEXTPNR):
        return missing
    found, notes = dict[str, Synthesis](), list[Block]()
    for arch in ("stream", "parallel"):
        core = build_core(subject.model, subject.name, arch=arch)
        pins, bonded = sum(core.manifest["ports"].values()), DEVICES[DEVICE].pins
        if arch == "parallel" and pins > bonded:
            why = f"its ports need {pins:,} pins, and the part has {bonded}"
            notes.append(Paragraph(f"The parallel core was not run: {why}."))
        else:
            found[arch] = synthesise(core, DEVICE)
    rows = [
        (arch, f"{run.cells:,}", f"{run.flip_flops:,}", run.pins, _rate(run), _fit(run))
        for arch, run in found.items()
    ]
    if any(run.fits and run.fmax_mhz is None for run in found.values()):
        notes.append(Paragraph("A core with no path from register to register has no clock rate."))
    how = Paragraph(f"Logic cells of an iCE40 {DEVICE.upper()}, by {versions(YOSYS, NEXTPNR)}.")
    stream = found["stream"]
    verdict = f"runs at {_rate(stream)} MHz" if stream.fits else _fit(stream)
    return Result(
        "passed" if stream.fits else "failed",
        f"The stream core takes {stream.cells:,} cells, and {verdict}.",
        [how, Table(["core", "cells", "flip-flops", "pins", "MHz", "fit"], rows), *notes],
        [
            Repeat(
                subject.on_model("synth", "--arch", arch),
                picked(run, "cells", "flip_flops", "pins", "fmax_mhz", "fits"),
            )
            for arch, run in found.items()
        ],
    )


def _rate(run: Synthesis) -> str:
    return "–" if run.fmax_mhz is None else f"{run.fmax_mhz:.0f}"


def _fit(run: Synthesis) -> str:
    return "fits" if run.fits else f"does not fit: it needs {' and '.join(run.shortfalls)}"
