"""The smallest fault that a threshold can have."""

from msgspec.structs import replace


def one_code_off(network):
    """The network with each threshold in turn a code too low, and a code too high."""
    faulty = []
    for index, decision in enumerate(network.decisions):
        for error in (-1, 1):
            decisions = list(network.decisions)
            decisions[index] = replace(decision, threshold=decision.threshold + error)
            faulty.append(replace(network, decisions=tuple(decisions)))
    return faulty
