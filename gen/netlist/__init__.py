"""The dataflow graph between models and back ends. docs/architecture.md describes it."""

from gen.netlist.graph import Builder, Netlist, Node
from gen.netlist.interpreter import interpret, trace
from gen.netlist.operations import Interval, Op
from gen.netlist.passes import pipeline, simplify

__all__ = [
    "Builder",
    "Interval",
    "Netlist",
    "Node",
    "Op",
    "interpret",
    "pipeline",
    "simplify",
    "trace",
]
