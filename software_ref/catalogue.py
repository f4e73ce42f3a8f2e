"""The shipped models, how they are trained, and what a MODEL argument means."""

import itertools
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from software_ref.chain import shipped as chain
from software_ref.data import Spectra
from software_ref.errors import InputError
from software_ref.model import Model
from software_ref.model_file import QuantileModel, read_model
from software_ref.quantile.training import train_pair
from software_ref.text.names import stem_for_classes, stem_for_outputs

_FOLDER = Path(__file__).with_name("models")
_PHONEMES = ("aa", "ao", "dcl", "iy", "sh")

# Each shipped pair's recipe takes the `esl` spectra.
RECIPES: dict[str, Callable[[Spectra], Model]] = {
    "-".join(pair): partial(train_pair, classes=pair, criterion="b", max_len=13)
    for pair in itertools.combinations(_PHONEMES, 2)
}
# The classes of each shipped network, and its budget in cells.
NETWORKS = {
    "dcl-iy-net": (("dcl", "iy"), 60),
    "aa-ao-net": (("aa", "ao"), 45),
    "phonemes5": (_PHONEMES, 125),
}
# Each shipped chain's recipe reads `timit-sample`.
CHAINS = {chain.NAME: chain.train_chain_pair}
SYSTEM = "timit-system"  # what `train_system` makes of `timit-sample`
QUANTILE_MODELS = (*RECIPES, *NETWORKS, *CHAINS)
SHIPPED = (*QUANTILE_MODELS, SYSTEM)

CORPORA = {name: "timit-sample" if name in (*CHAINS, SYSTEM) else "esl" for name in SHIPPED}
TERMS = {
    "esl": "TIMIT spectra from the R package ElemStatLearn, GPL 2 or later",
    "timit-sample": "© 1993 Linguistic Data Consortium, CC BY-NC-SA: no commercial use",
}
TERMS_FILE = _FOLDER / "TERMS.md"


def load_model(source: str | Path) -> Model:
    """A shipped model by name, or a model file."""
    if isinstance(source, str) and source.lower() in SHIPPED:
        return read_model(_FOLDER / f"{source.lower()}.json")
    if not Path(source).exists():
        raise InputError(
            f"{str(source)!r} is neither a model file nor a shipped model; the shipped models are: "
            + ", ".join(SHIPPED)
        )
    return read_model(Path(source))


def load_quantile_model(source: str | Path) -> QuantileModel:
    """For the jobs that only a pair or a network can do."""
    model = load_model(source)
    if not isinstance(model, QuantileModel):
        raise InputError(
            f"{source} is not a quantile pair or a network, and this job takes only those; "
            "train one with --model b or --model network"
        )
    return model


def model_name(source: str | Path) -> str:
    """What to call the folders and circuits made from a MODEL argument."""
    name = stem_for_outputs(source)
    return name.lower() if name.lower() in SHIPPED else name


def default_name(classes: Sequence[str]) -> str:
    """A file name for a model of these classes, which stays in its folder whatever they are."""
    return stem_for_classes(classes)
