"""Recognise an emitted folder by the manifest that hwsim left there."""

import json
from pathlib import Path
from typing import Any


def read_marker(path: Path) -> dict[str, Any] | None:
    """A manifest's contents, if it names hwsim as its generator."""
    try:
        marker = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
    return marker if isinstance(marker, dict) and marker.get("generator") == "hwsim" else None
