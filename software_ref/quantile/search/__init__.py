"""The exact search for the best pair of neurons. docs/networks.md explains the method."""

from software_ref.quantile.search.driver import Optimum, best_pair, load_kernels

__all__ = ["Optimum", "best_pair", "load_kernels"]
