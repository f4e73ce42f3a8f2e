"""Models as MyHDL designs and as folders of Verilog."""

from gen.verilog.choice import AnyCore, core_for, emit_verilog
from gen.verilog.core import Core, build_core
from gen.verilog.parallel import ParallelDesign
from gen.verilog.stage import to_rtl
from gen.verilog.staged import Stage, StagedCore, conceptor, quantile, system  # noqa: F401
from gen.verilog.stream import StreamDesign

__all__ = [
    "AnyCore",
    "Core",
    "ParallelDesign",
    "Stage",
    "StagedCore",
    "StreamDesign",
    "build_core",
    "core_for",
    "emit_verilog",
    "to_rtl",
]
