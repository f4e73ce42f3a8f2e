"""Cores that are a chain of stream stages: a front end, a classifier, or both."""

from gen.verilog.staged.core import StagedCore, staged_core
from gen.verilog.staged.runs import Run
from gen.verilog.staged.stage import Stage

__all__ = ["Run", "Stage", "StagedCore", "staged_core"]
