"""A conceptor model's integer form as the last stage of a chain."""

from functools import partial

import numpy as np

from gen.verilog.staged.conceptor_rom import VALUE, core_layout, evidence_interval, rom_contents
from gen.verilog.staged.core import StagedCore, staged_core
from gen.verilog.staged.stage import Stage
from rtl.conceptor import core
from software_ref.conceptor.model import ConceptorModel
from software_ref.conceptor.recogniser import Recogniser, Run
from software_ref.step import Format, Frames


def conceptor_stage(recogniser: Recogniser, resting_class: int | None = None) -> Stage:
    """With a `resting_class`, each frame ends with a gate's verdict, and the taps carry only the
    frames that it lets through."""
    layout, contents = core_layout(recogniser), rom_contents(recogniser)
    taps = {
        "responses": VALUE._replace(beats=layout.channels + layout.neurons),
        "projected": VALUE._replace(beats=layout.dimensions),
        "evidence": Format(*evidence_interval(recogniser), layout.states),
    }

    def streams(given: Frames) -> dict[str, Frames]:
        codes = given.values[:, : layout.bins]
        awake = np.full(len(codes), True) if resting_class is None else given.values[:, -1] != 0
        classes = np.full((len(codes), 1), resting_class or 0)
        tapped = {name: Frames(np.empty((0, tap.beats), np.int64)) for name, tap in taps.items()}
        if awake.any():
            trace = Run(recogniser).feed(codes[awake])
            classes[awake, 0] = trace.classes
            tapped = {name: Frames(getattr(trace, name)) for name in taps}
        return tapped | {"classes": Frames(classes)}

    return Stage(
        "classes",
        f"Conceptors, from a ROM of {len(contents)} bytes. The class that follows a frame is that "
        f"of the frame {recogniser.delay} before it.",
        Format(0, layout.classes - 1),
        partial(core.conceptor, layout=layout, contents=contents, resting_class=resting_class),
        streams,
        core.clocks(layout, layout.bins + (resting_class is not None)),
        taps,
        memory=max(*recogniser.encoder.taps, layout.lag, 1),
    )


def conceptor_core(model: ConceptorModel, name: str | None = None, *, pcm: bool) -> StagedCore:
    return staged_core(model, [conceptor_stage(model.integer)], name, pcm=pcm)
