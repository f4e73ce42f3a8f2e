"""Model files as released versions of hwsim saved them."""

import json
from pathlib import Path

from software_ref.model_file import model_json

KEPT = Path(__file__).parent / "software_ref" / "model_files"


def holds_all_of(model, file):
    """Whether saving `model` gives every value of the older `file` again."""

    def within(old, new):
        if isinstance(old, dict):
            return all(within(value, new[key]) for key, value in old.items())
        return old == new

    return within(json.loads(file.read_text())["model"], json.loads(model_json(model))["model"])
