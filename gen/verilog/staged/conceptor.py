"""A conceptor model's integer form as the last stage of a chain."""

from functools import partial

import numpy as np

from gen.verilog.stage import Stage, to_rtl
from gen.verilog.staged.conceptor_rom import VALUE, core_layout, evidence_interval, rom_contents
from rtl.conceptor import core
from software_ref.conceptor.recogniser import Run
from software_ref.conceptor.step import ConceptorStep
from software_ref.step import Format, Frames


@to_rtl.register
def conceptor_stage(step: ConceptorStep, name: str) -> Stage:
    """With a `resting_class`, each frame ends with a gate's verdict, and the taps carry only the
    frames that it lets through."""
    recogniser, resting_class = step.recogniser, step.resting_class
    layout, contents = core_layout(recogniser), rom_contents(recogniser)
    taps = {
        "responses": VALUE._replace(beats=layout.channels + layout.neurons),
        "projected": VALUE._replace(beats=layout.dimensions),
        "evidence": Format(*evidence_interval(recogniser), layout.states),
    }

    def streams(given: Frames) -> dict[str, Frames]:
        codes = given.values[:, : layout.bins]
        awake = step.awake(given)
        classes = np.full((len(codes), 1), resting_class or 0)
        tapped = {name: Frames(np.empty((0, tap.beats), np.int64)) for name, tap in taps.items()}
        if awake.any():
            trace = Run(recogniser).feed(codes[awake])
            classes[awake, 0] = trace.classes
            tapped = {name: Frames(getattr(trace, name)) for name in taps}
        return tapped | {name: Frames(classes)}

    return Stage(
        name,
        f"Conceptors, from a ROM of {len(contents)} bytes. The class that follows a frame is that "
        f"of the frame {recogniser.delay} before it.",
        step.output,
        partial(core.conceptor, layout=layout, contents=contents, resting_class=resting_class),
        streams,
        core.clocks(layout, layout.bins + (resting_class is not None)),
        taps,
        memory=max(*recogniser.encoder.taps, layout.lag, 1),
    )
