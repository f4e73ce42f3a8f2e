"""Networks of many neurons, for any number of classes."""

from software_ref.network.decision import Decision, Term
from software_ref.network.joins import ArgMax, Branch, Join, Tree, Votes
from software_ref.network.model import Network, network_of, require_network
from software_ref.network.neurons import Quantile, Sum

__all__ = [
    "ArgMax",
    "Branch",
    "Decision",
    "Join",
    "Network",
    "Quantile",
    "Sum",
    "Term",
    "Tree",
    "Votes",
    "network_of",
    "require_network",
]
