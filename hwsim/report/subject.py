"""What a report is about, and how a shell command names it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from software_ref.catalogue import default_name, load_model, model_name
from software_ref.data import Spectra, load_data_for, load_utterances_for
from software_ref.data.spectra import Split
from software_ref.data.utterances import Utterances
from software_ref.errors import InputError
from software_ref.model import Model
from software_ref.model_file import QuantileModel
from software_ref.text.names import shell_line

PLACEHOLDERS = "MODEL", "DATA"  # in the commands for a model or data that Python holds in memory

Data: TypeAlias = Spectra | Utterances  # frames for a pair or a network, recordings for the rest


@dataclass(frozen=True)
class Subject:
    model: Model
    data: Data
    name: str
    model_word: str  # as an argument of a command
    data_word: str
    split: Split = "test"

    @classmethod
    def of(
        cls,
        model: Model | str | Path,
        data: Data | str | Path,
        split: Split = "test",
        progress: Callable[[float], None] = lambda done: None,
    ) -> "Subject":
        """Load what is given by name, and refuse data that the model cannot be scored on."""
        model_word, data_word = PLACEHOLDERS
        if isinstance(model, str | Path):
            name, model_word, model = model_name(model), _argument(model), load_model(model)
        else:
            name = default_name(model.classes)
        if isinstance(data, str | Path):
            data_word, data = _argument(data), _load(model, data, progress)
        _check_fit(model, data, split)
        return cls(model, data, name, model_word, data_word, split)

    @property
    def spectra(self) -> Spectra:
        """The data of a pair or a network."""
        assert isinstance(self.data, Spectra)
        return self.data

    @property
    def recordings(self) -> Utterances:
        """The data of any other model."""
        assert isinstance(self.data, Utterances)
        return self.data

    def on_model(self, verb: str, *options: object) -> str:
        return shell_line("hwsim", verb, self.model_word, *options)

    def on_data(self, verb: str, *options: object) -> str:
        return self.on_model(verb, self.data_word, *options)

    def on_split(self, verb: str, *options: object) -> str:
        split = () if self.split == "test" else ("--split", self.split)
        return self.on_data(verb, *split, *options)

    def section_alone(self, key: str) -> str:
        return self.on_split("report", "--only", key, "-o", f"build/{key}.html")


def _load(model: Model, source: str | Path, progress: Callable[[float], None]) -> Data:
    if isinstance(model, QuantileModel):
        return load_data_for(model, source, progress=progress)
    return load_utterances_for(model, source, progress=progress)


def _check_fit(model: Model, data: Data, split: Split) -> None:
    if isinstance(data, Spectra) != isinstance(model, QuantileModel):
        raise InputError(
            "a pair or a network takes Spectra, and any other model Utterances; "
            "give the data by name, and hwsim loads the right one"
        )
    if isinstance(data, Spectra):
        model.front_end.check_source(data.front_end)
        if not data.chosen(split, model.classes).any():
            raise InputError(
                f"the {split} split has no rows of {', '.join(model.classes)}; try --split all"
            )


def _argument(source: str | Path) -> str:
    """A path that a command takes for neither an option nor a shipped name; zsh expands `=x`."""
    text = str(source)
    bare = isinstance(source, Path) and text == source.stem
    return f"./{text}" if bare or text.startswith(("-", "=")) else text
