"""Neurons as nodes: one selection network for all quantiles, and an adder tree for each sum."""

from collections.abc import Sequence

from gen.netlist import Builder, Interval, Op
from gen.selection import MinMaxCircuit, Request, select
from software_ref.network.neurons import Neuron, Quantile, Sum


def neuron_name(neuron: Neuron) -> str:
    """The name of a neuron's node, such as `max_62_74`."""
    return f"{neuron.statistic}_{neuron.first}_{neuron.last}"


def add_neurons(builder: Builder, neurons: Sequence[Neuron], codes: Interval) -> dict[Neuron, str]:
    """Add the bins that the neurons read, and the neurons; return each neuron's node."""
    bins = sorted({number for neuron in neurons for number in neuron.bins})
    wire_of = {number: wire for wire, number in enumerate(bins)}
    wires = [builder.input(number, codes) for number in bins]

    quantiles = [neuron for neuron in neurons if isinstance(neuron, Quantile)]
    requests = [Request(tuple(wire_of[n] for n in q.bins), q.rank) for q in quantiles]
    circuit = select(len(bins), requests)
    names = _gate_names(circuit, [neuron_name(quantile) for quantile in quantiles])
    for gate, name in zip(circuit.gates, names, strict=True):
        wires.append(builder.apply(name, Op(gate.kind), wires[gate.left], wires[gate.right]))

    nodes: dict[Neuron, str] = {
        quantile: wires[output] for quantile, output in zip(quantiles, circuit.outputs, strict=True)
    }
    for neuron in neurons:
        if isinstance(neuron, Sum):
            addends = [wires[wire_of[number]] for number in neuron.bins]
            nodes[neuron] = builder.total(neuron_name(neuron), addends)
    return nodes


def _gate_names(circuit: MinMaxCircuit, neurons: list[str]) -> list[str]:
    """A neuron's output takes its name; other gates are named for the neuron that they serve."""
    start = circuit.input_count
    served: list[set[str]] = [set() for _ in range(start + len(circuit.gates))]
    for neuron, output in zip(neurons, circuit.outputs, strict=True):
        served[output].add(neuron)
    for wire, gate in reversed(list(enumerate(circuit.gates, start))):
        served[gate.left] |= served[wire]
        served[gate.right] |= served[wire]
    outputs = dict(zip(circuit.outputs, neurons, strict=True))
    names = []
    for wire in range(start, len(served)):
        owner = min(served[wire]) if len(served[wire]) == 1 else "shared"
        names.append(outputs.get(wire, f"{owner}_n{wire - start + 1}"))
    return names
