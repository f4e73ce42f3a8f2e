"""Models as MyHDL designs and as folders of Verilog."""

from gen.verilog.choice import build_core, core_for, emit_verilog
from gen.verilog.core import Core
from gen.verilog.parallel import ParallelDesign
from gen.verilog.stage import Stage, to_rtl
from gen.verilog.stream import StreamDesign

__all__ = [
    "Core",
    "ParallelDesign",
    "Stage",
    "StreamDesign",
    "build_core",
    "core_for",
    "emit_verilog",
    "to_rtl",
]
