"""A system's gate as the stage before its conceptors."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from gen.stimulus import corner_frames
from gen.verilog.conversion import convert, module_text
from gen.verilog.ports import clock_ports, nets_of, wire_ports
from gen.verilog.stage import Stage, to_rtl
from gen.verilog.staged.network import network_module
from rtl.axis import Axis, flag
from rtl.conceptor import gate
from software_ref.network import Network
from software_ref.step import Format, Frames
from software_ref.system import Gate

_JOINS = """\
wire heard_tdata, heard_tvalid, unused_tready;

{module}_discriminant discriminant (
    .clk(clk), .rst(rst),
    .s_axis_tdata(s_axis_tdata),
    .s_axis_tvalid(s_axis_tvalid && s_axis_tready),
    .s_axis_tready(unused_tready),
    .s_axis_tlast(s_axis_tlast),
    .m_axis_tdata(heard_tdata),
    .m_axis_tvalid(heard_tvalid),
    .m_axis_tready(1'b1)
);

{module}_hangover hangover (
{ports}
    .heard(heard_tdata),
    .judged(heard_tvalid)
);"""


@dataclass(frozen=True, kw_only=True)
class _GateStage(Stage):
    discriminant: Network

    def verilog(self, module: str, source: Axis, result: Axis) -> str:
        clock, verdict = clock_ports(), {"heard": flag(), "judged": flag()}
        streams = {"s_axis": source, "m_axis": result}
        ports = clock | nets_of(streams)
        design = self.block(**clock, **streams, **verdict)
        design.name = self.name
        hangover = convert(design, f"{module}_hangover", ports | verdict)
        joined = "\n".join(f"    .{name}({name})," for name in ports)
        body = _JOINS.format(module=module, ports=joined)
        discriminant = network_module(self.discriminant, f"{module}_discriminant")
        own = module_text(module, wire_ports(ports), body, self.summary)
        return "\n".join([own, discriminant, hangover])


@to_rtl.register
def gate_stage(rule: Gate, name: str) -> Stage:
    """Passes each frame on, with a last beat that says whether the gate is open for it."""
    discriminant = rule.discriminant.as_network()

    def streams(codes: Frames) -> dict[str, Frames]:
        return {
            "heard": Frames(rule.heard(codes.values)[:, None].astype(np.int64)),
            name: rule(codes),
        }

    return _GateStage(
        name,
        f"The codes, and then 1 if one of the last {rule.hangover + 1} frames was heard.",
        rule.output,
        partial(gate.gate, hangover=rule.hangover),
        streams,
        gate.clocks(discriminant.front_end.bins),
        {"heard": Format(0, 1)},
        memory=rule.hangover,
        examples=lambda: corner_frames(discriminant),
        discriminant=discriminant,
    )
