"""Folders that hwsim may write again, known by a JSON file that it left there."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from software_ref.outputs import check_files


def read_marker(path: Path) -> dict[str, Any] | None:
    """The file's contents, if hwsim wrote it."""
    try:
        marker = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
    return marker if isinstance(marker, dict) and marker.get("generator") == "hwsim" else None


def check_folder(folder: Path, marker: str, names: Iterable[str]) -> None:
    """Refuse a folder that cannot be written, or in which `names` are someone else's files."""
    check_files(folder, names)
