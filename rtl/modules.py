"""Blocks that stay modules of their own in Verilog, where MyHDL would flatten them."""

from collections.abc import Callable
from typing import Any

from rtl.axis import named
from rtl.signals import Block


def module(name: str, make: Callable[..., Block], *arguments: Any) -> Block:
    """The block `make(*arguments)`, which converts to the module PARENT_NAME.

    Its ports are the signals that it uses, among the arguments and their attributes. The first
    line of its docstring also stands above its instance, NAME_unit.
    """
    instance = named(name, make(*arguments))
    instance.remake, instance.modctxt = make, True  # MyHDL expects a block to be the caller
    return instance
