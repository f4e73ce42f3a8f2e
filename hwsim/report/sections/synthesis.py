"""Cells, clock rate and fit on an iCE40."""

from gen.verilog import core_for
from hwsim.digital.synthesis import DEVICES, Synthesis, synthesise
from hwsim.programs import NEXTPNR, YOSYS
from hwsim.report.content import Block, Paragraph, Repeat, Result, Table, lacking, picked, versions
from hwsim.report.subject import Subject
from software_ref.model_file import QuantileModel

_COLUMNS = ["core", "cells", "flip-flops", "block RAMs", "DSPs", "pins", "MHz", "fit"]
_FACTS = "cells", "flip_flops", "block_rams", "dsps", "pins", "fmax_mhz", "fits"


def run(subject: Subject) -> Result:
    """The stream core must fit. A parallel one is for comparison, if the part has its pins."""
    if missing := lacking(YOSYS, NEXTPNR):
        return missing
    model, name = subject.model, subject.name
    quantile = isinstance(model, QuantileModel)
    device = "hx8k" if quantile else "up5k"  # the part with multipliers
    stream = synthesise(core_for(model, name, arch="stream"), device)
    found, notes = {"stream": stream}, []
    if quantile:
        core = core_for(model, name, arch="parallel")
        pins, bonded = sum(core.manifest["ports"].values()), DEVICES[device].pins
        if pins <= bonded:
            found["parallel"] = synthesise(core, device)
        else:
            why = f"its ports need {pins:,} pins, and the part has {bonded}"
            notes.append(f"The parallel core was not run: {why}.")
    if any(each.fits and each.fmax_mhz is None for each in found.values()):
        notes.append("A core with no path from register to register has no clock rate.")
    if stream.real_time_mhz:
        notes.append(f"Real time needs {stream.real_time_mhz:.3g} MHz.")

    blocks: list[Block] = [
        Paragraph(f"Logic cells of an iCE40 {device.upper()}, by {versions(YOSYS, NEXTPNR)}."),
        Table(_COLUMNS, [[arch, *_row(each)] for arch, each in found.items()]),
        *map(Paragraph, notes),
    ]
    repeats = [
        Repeat(subject.on_model("synth", "--arch", arch, "--device", device), picked(each, *_FACTS))
        for arch, each in found.items()
    ]
    verdict = f"runs at {stream.fmax_mhz:.0f} MHz" if stream.fmax_mhz else _fit(stream)
    summary = f"The stream core takes {stream.cells:,} cells, and {verdict}."
    return Result("passed" if stream.fits else "failed", summary, blocks, repeats)


def _row(found: Synthesis) -> list[str]:
    counts = found.cells, found.flip_flops, found.block_rams, found.dsps, found.pins
    rate = "–" if found.fmax_mhz is None else f"{found.fmax_mhz:.0f}"
    return [*(f"{count:,}" for count in counts), rate, _fit(found)]


def _fit(found: Synthesis) -> str:
    return "fits" if found.fits else f"does not fit: it needs {' and '.join(found.shortfalls)}"
