"""Cores that are a chain of stream stages: a front end, a classifier, or both."""

from gen.verilog.stage import Stage
from gen.verilog.staged.core import StagedCore, staged_core
from gen.verilog.staged.runs import Run

__all__ = ["Run", "Stage", "StagedCore", "staged_core"]
