"""Read the data that a command is given, refusing what it can before any sound is read."""

from collections.abc import Sequence
from typing import Literal

from hwsim.cli.terminal import progress_bar
from software_ref.data import Spectra, TimitFilter, load_data_for, load_utterances
from software_ref.data.rates import suitable_rate
from software_ref.data.spectra import listed
from software_ref.data.utterances import Utterances
from software_ref.errors import InputError
from software_ref.front_end.framed import DEFAULT_RATE
from software_ref.model_file import QuantileModel


def read_spectra(model: QuantileModel, source: str | None) -> Spectra | None:
    if source is None:
        return None
    with progress_bar("Reading") as progress:
        return load_data_for(model, source, progress=progress)


def read_recordings(
    source: str, seed: int, only: TimitFilter, rate: int | None
) -> tuple[Utterances, int]:
    """The recordings, and `rate` or else the one that suits them."""
    with progress_bar("Opening") as progress:
        utterances = load_utterances(source, seed=seed, only=only, progress=progress)
        if rate is not None:
            return utterances, rate
        rate = suitable_rate(utterances)
    slowest = min((item.recording for item in utterances.items), key=lambda each: each.rate)
    if rate == DEFAULT_RATE:
        return utterances, rate
    reason = f"the lowest rate in the data is {slowest.rate} Hz ({slowest.path.name})"
    if rate > DEFAULT_RATE:
        reason = "a class is mostly heard above 8 kHz"
    note = f"Working at {rate} Hz, since {reason}."
    return utterances._replace(notes=(*utterances.notes, note)), rate


def usual_model(classes: Sequence[str], source: str) -> Literal["b", "network"]:
    if len(classes) < 2:
        raise InputError(
            f"a model needs two classes or more, and {source} gives only {listed(classes)!r}; if "
            "each class has a folder, name the folder that holds those"
        )
    return "b" if len(classes) == 2 else "network"
