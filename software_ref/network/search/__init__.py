"""Find the most accurate network at every cost. docs/networks.md explains the method."""

from software_ref.network.search.front import SizedNetwork, search_front

__all__ = ["SizedNetwork", "search_front"]
