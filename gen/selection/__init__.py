"""Min/max circuits that select values by rank, sharing work between overlapping requests."""

from gen.selection.circuit import MinMaxCircuit, MinMaxGate
from gen.selection.request import MAX_INPUTS, Request
from gen.selection.sharing import select

__all__ = ["MAX_INPUTS", "MinMaxCircuit", "MinMaxGate", "Request", "select"]
