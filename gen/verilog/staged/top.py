"""The module that joins a chain's stages, each of which is a module of its own."""

import textwrap
from collections.abc import Mapping, Sequence

from gen.verilog.conversion import module_text, port_declaration, vector_range
from gen.verilog.stage import WEIGHT_BYTES, Stage, stream_signals
from gen.verilog.staged.vectors import Tap
from rtl.axis import Axis, flag
from rtl.signals import Shape, Signal
from software_ref.step import Format

_CONTROL = "  clk, rst  rising edge; rst is synchronous, active high, and starts a new recording\n"
_PCM = "  s_axis    one signed 16-bit sample a beat\n"
_CODES = "  s_axis    one bin's code a beat, from bin 1 up, with tlast on a frame's last bin\n"
_WEIGHTS = "  w_axis    the bytes of weights.hex, in order, after every reset\n"
_CLASSES = "  m_axis    one class index a beat\n"


class Chain:
    def __init__(self, top: str, source: Format, framed: bool, stages: Sequence[Stage]) -> None:
        """`framed` says whether the input has tlast. The last stage's output never has."""
        if sum(bool(stage.weights) for stage in stages) > 1:
            raise ValueError("only one stage of a chain may be sent weights")
        self.top, self.stages = top, stages
        self.input = Tap("s_axis", "s_axis", source, framed)
        self.links = [
            Tap(stage.name, stage.name, stage.output, last=True) for stage in stages[:-1]
        ] + [Tap(stages[-1].name, "m_axis", stages[-1].output, last=False)]
        self.has_weights = any(stage.weights for stage in stages)

    @property
    def taps(self) -> list[Tap]:
        taps = []
        for stage, link in zip(self.stages, self.links, strict=True):
            for name, carried in stage.taps.items():
                taps.append(Tap(name, f"{stage.name}_stage.{name}", carried, False, ready=False))
            taps.append(link)
        return taps

    @property
    def ports(self) -> dict[str, Signal]:
        weights = [Tap("w_axis", "w_axis", WEIGHT_BYTES, last=False)] * self.has_weights
        ports = {"clk": flag(), "rst": flag()}
        for stream in (self.input, *weights, self.links[-1]):
            ports |= _nets(stream)
        return ports

    def verilog(self, comment: str) -> str:
        comment += "Ports (AXI4-Stream):\n" + _CONTROL + (_CODES if self.input.last else _PCM)
        comment += _WEIGHTS * self.has_weights + _CLASSES
        comment += (
            "\nEach stage is a module below. A frame's amplitudes stand for tdata << tuser.\n"
        )
        body, modules = [], []
        sources = [self.input, *self.links[:-1]]
        for stage, source, result in zip(self.stages, sources, self.links, strict=True):
            module = f"{self.top}_{stage.name}"
            body.append(self._instance(module, stage, source, result))
            modules.append(stage.verilog(module, _signals(source), _signals(result)))
        own = module_text(self.top, wire_ports(self.ports), "\n\n".join(body), comment)
        return "\n".join([own, "// verilator lint_off DECLFILENAME\n", *modules, _LINT_ON])

    def _instance(self, module: str, stage: Stage, source: Tap, result: Tap) -> str:
        lines = textwrap.wrap(stage.summary, 96, initial_indent="// ", subsequent_indent="// ")
        if result is not self.links[-1]:
            lines += [
                " ".join(filter(None, ["wire", vector_range(Shape.of(signal)), f"{net};"]))
                for net, signal in _nets(result).items()
            ]
        joins = ["    .clk(clk), .rst(rst)"]
        streams = {"s_axis": source, "m_axis": result}
        if stage.weights:
            streams["w_axis"] = Tap("w_axis", "w_axis", WEIGHT_BYTES, last=False)
        for port, stream in streams.items():
            joins += [f"    .{port}_{part}({stream.net}_{part})" for part in vars(_signals(stream))]
        return "\n".join([*lines, f"{module} {stage.name}_stage (", ",\n".join(joins), ");"])


_LINT_ON = "// verilator lint_on DECLFILENAME\n"


def _signals(stream: Tap) -> Axis:
    return stream_signals(stream.carried, stream.last)


def _nets(stream: Tap) -> dict[str, Signal]:
    return {f"{stream.net}_{part}": signal for part, signal in vars(_signals(stream)).items()}


def wire_ports(ports: Mapping[str, Signal]) -> list[str]:
    """The declarations of a module that only joins others."""
    return [
        port_declaration(name, signal, "output" if _is_output(name) else "input", "wire")
        for name, signal in ports.items()
    ]


def _is_output(port: str) -> bool:
    return port.startswith("m_axis") != port.endswith("tready")
