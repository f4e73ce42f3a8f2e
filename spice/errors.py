"""What is wrong with a part."""

import math


class PartError(ValueError):
    """A device or an amplifier that cannot be. The message names the cause and the way out."""


def check_range(name: str, value: float, low: float, high: float, unit: str = "") -> None:
    """Raise PartError, naming the value and its unit, unless it lies from `low` to `high`."""
    if not (low <= value <= high and math.isfinite(value)):
        span = f"{low:g} to {high:g} {unit}".strip()
        raise PartError(f"{name} must be {span}, got {value:g}")
