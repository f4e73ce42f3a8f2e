"""A network's stream core as a stage."""

from dataclasses import dataclass
from typing import Any

from gen.stimulus import corner_frames
from gen.stream import build_machine
from gen.verilog.conversion import convert
from gen.verilog.header import model_header
from gen.verilog.stage import Stage, to_rtl
from gen.verilog.stream import StreamDesign
from rtl.axis import Axis
from software_ref.network import Network


def network_module(network: Network, module: str) -> str:
    """The stream core that `hwsim prove` covers, with ports only as wide as their values."""
    design = StreamDesign(build_machine(network), whole_bytes=False)
    comment = model_header(module, network) + design.comment
    return convert(design.block(), module, design.ports, comment)


@dataclass(frozen=True, kw_only=True)
class _NetworkStage(Stage):
    network: Network

    def verilog(self, module: str, source: Axis, result: Axis) -> str:
        return network_module(self.network, module)


def _no_block(**_: Any) -> None:
    raise TypeError("a network makes its own ports; use the `design` of its stream core")


@to_rtl.register
def network_stage(network: Network, name: str) -> Stage:
    """One bin a clock, and the class on the clock after the last."""
    return _NetworkStage(
        name,
        "The classifier, whose module gives its formulas.",
        network.output,
        _no_block,
        lambda codes: {name: network(codes)},
        network.front_end.bins,
        examples=lambda: corner_frames(network),
        network=network,
    )
