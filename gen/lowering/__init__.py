"""From a model to its netlist."""

from gen.lowering.decisions import add_join, add_score, numbered
from gen.lowering.neurons import add_neurons
from gen.netlist import Builder, Interval, Netlist, Op, simplify
from software_ref.arrays import Integers
from software_ref.model import Model
from software_ref.network import ArgMax, require_network

__all__ = ["lower", "reference_outputs"]


def lower(model: Model) -> Netlist:
    """A netlist whose outputs are each decision's score, and the class, for a pair or a network.

    Examples
    --------
    >>> interpret(lower(model), codes)["class"]  # doctest: +SKIP
    """
    network = require_network(model, "a netlist")
    builder = Builder()
    nodes = add_neurons(builder, network.neurons, Interval(0, network.coding.largest))
    outputs, verdicts = {}, []
    for index, decision in enumerate(network.decisions):
        name = numbered("score", index, network)
        terms = [(term.weight, nodes[term.neuron]) for term in decision.terms]
        outputs[name] = add_score(builder, name, terms)
        threshold = builder.constant(numbered("threshold", index, network), decision.threshold)
        ranked = isinstance(network.join, ArgMax)
        verdict, op = ("margin", Op.SUBTRACT) if ranked else ("above", Op.GREATER)
        verdicts.append(
            builder.apply(numbered(verdict, index, network), op, outputs[name], threshold)
        )
    outputs["class"] = add_join(builder, network, verdicts)
    return simplify(builder.build(outputs))


def reference_outputs(model: Model, codes: Integers) -> dict[str, Integers]:
    """What the reference says that the netlist's outputs must be."""
    network = require_network(model, "a netlist")
    scores = network.integer_scores(codes).T
    named = {numbered("score", index, network): score for index, score in enumerate(scores)}
    return named | {"class": model.integer_class(codes)}
