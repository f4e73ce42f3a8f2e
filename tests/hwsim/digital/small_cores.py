"""A small core of each kind, quick to simulate."""

import re
from functools import cache

from gen.verilog import core_for
from software_ref.coding import Coding
from software_ref.front_end import LogPeriodogram
from software_ref.quantile import Quantile, QuantilePair
from tests.recognisers import gated, model_of, recogniser

PAIR = QuantilePair(
    Quantile.max(2, 3),
    Quantile.bin(1),
    2.0,
    ("a", "b"),
    LogPeriodogram(bins=4, window_length=8, hop=8),
    Coding(10, 0.04, -20.0),
)
KINDS = {
    "parallel": (PAIR, {}),
    "stream": (PAIR, {"arch": "stream"}),
    "pcm": (PAIR, {"takes": "pcm"}),
    "conceptor": (model_of(recogniser(neurons=0, lag=0)), {}),
    "system": (gated(model_of(recogniser(neurons=0, lag=0))), {"takes": "codes"}),
}


@cache
def small_core(kind):
    model, options = KINDS[kind]
    return core_for(model, "small", **options)


def planted(core, part, pattern, replacement):
    """The core's Verilog, with one change in the module of a stage or of a unit."""
    before, opening, rest = core.verilog.partition(f"module {core.top}_{part} (")
    module, closing, after = rest.partition("endmodule")
    faulty, count = re.subn(pattern, replacement, module, count=1)
    assert count == 1
    return before + opening + faulty + closing + after
