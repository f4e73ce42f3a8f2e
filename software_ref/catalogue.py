"""The shipped models, and what a MODEL argument means."""

import itertools
from collections.abc import Sequence
from pathlib import Path

from software_ref.data.corpus import ESL, TIMIT_SAMPLE
from software_ref.errors import InputError
from software_ref.model import Model
from software_ref.model_file import read_model
from software_ref.text.names import stem_for_classes, stem_for_outputs

_FOLDER = Path(__file__).with_name("models")

PAIRS = tuple(map("-".join, itertools.combinations(("aa", "ao", "dcl", "iy", "sh"), 2)))
NETWORKS = ("dcl-iy-net", "aa-ao-net", "phonemes5")
CHAINS = ("tcl-ih-cochlea",)
SYSTEM = "timit-system"
QUANTILE_MODELS = (*PAIRS, *NETWORKS, *CHAINS)
DETECTORS = ("commands8", "stop-word")
SHIPPED = (*QUANTILE_MODELS, SYSTEM, *DETECTORS)
# The detectors' data is no corpus that hwsim can download.
CORPORA = dict.fromkeys((*PAIRS, *NETWORKS), ESL) | dict.fromkeys((*CHAINS, SYSTEM), TIMIT_SAMPLE)
TERMS_FILE = _FOLDER / "TERMS.md"


def load_model(source: str | Path) -> Model:
    """A shipped model by its name, or a model file by its path. Loading runs no code.

    >>> load_model("dcl-iy").classes
    ('dcl', 'iy')
    """
    if isinstance(source, str) and source.lower() in SHIPPED:
        return read_model(_FOLDER / f"{source.lower()}.json")
    if not Path(source).exists():
        raise InputError(
            f"{str(source)!r} is neither a model file nor a shipped model; the shipped models are: "
            + ", ".join(SHIPPED)
        )
    return read_model(Path(source))


def model_name(source: str | Path) -> str:
    """What to call the folders and circuits made from a MODEL argument."""
    name = stem_for_outputs(source)
    return name.lower() if name.lower() in SHIPPED else name


def default_name(classes: Sequence[str]) -> str:
    """A file name for a model of these classes, which stays in its folder whatever they are."""
    return stem_for_classes(classes)
