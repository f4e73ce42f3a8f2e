"""A quantile model's stream core as the last stage of a chain."""

from dataclasses import dataclass
from typing import Any

from gen.verilog.core import StreamCore, build_core
from gen.verilog.stage import Stage, to_rtl
from rtl.axis import Axis
from software_ref.network import Network
from software_ref.step import Format, Frames


@dataclass(frozen=True, kw_only=True)
class _StreamStage(Stage):
    """Its module is the stream core's own text, which `hwsim prove` covers."""

    core: StreamCore

    def verilog(self, module: str, source: Axis, result: Axis) -> str:
        return StreamCore(self.core.model, module, self.core.netlist).verilog


@to_rtl.register
def quantile_stage(model: Network, name: str) -> Stage:
    core = build_core(model, arch="stream")
    assert isinstance(core, StreamCore)

    def block(**_: Any) -> None:
        raise TypeError("a stream core makes its own ports; use its `design`")

    def classes(codes: Frames) -> dict[str, Frames]:
        return {name: Frames(model.integer_class(codes.values)[:, None])}

    output = Format(0, len(model.classes) - 1)
    summary = f"The classifier: {core.summary}."
    return _StreamStage(name, summary, output, block, classes, model.front_end.bins, core=core)
