"""What a report is about, and how a shell command names it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import cast

from software_ref.catalogue import default_name, load_model, model_name
from software_ref.compute.progress import Progress, no_progress
from software_ref.data import Dataset, Spectra, load_data_for
from software_ref.data.dataset import Split
from software_ref.detector import Detector
from software_ref.evaluation import Evaluation, evaluate
from software_ref.model import Model
from software_ref.text.names import shell_line

PLACEHOLDERS = "MODEL", "DATA"  # in the commands for a model or data that Python holds in memory


@dataclass(frozen=True)
class Subject:
    """A model and the data that it is scored on."""

    model: Model
    data: Dataset
    name: str
    model_word: str  # as an argument of a command
    data_word: str
    split: Split = "test"
    background: tuple[str | Path, ...] = ()

    @classmethod
    def of(
        cls,
        model: Model | str | Path,
        data: Dataset | str | Path,
        split: Split = "test",
        progress: Progress = no_progress,
        background: Iterable[str | Path] | str | Path = (),
    ) -> "Subject":
        """Load what is given by name, and refuse data that the model cannot be scored on."""
        model_word, data_word = PLACEHOLDERS
        if isinstance(model, str | Path):
            name, model_word, model = model_name(model), _argument(model), load_model(model)
        else:
            name = default_name(model.classes)
        if isinstance(data, str | Path):
            data_word, data = _argument(data), load_data_for(model, data, progress=progress)
        paths = (background,) if isinstance(background, str | Path) else tuple(background)
        subject = cls(model, data.split_for(model), name, model_word, data_word, split, paths)
        _ = subject.scores
        return subject

    @property
    def detector(self) -> Detector | None:
        """The model, if it gives events."""
        return cast(Detector, self.model) if self.model.gives_events else None

    @cached_property
    def spectra(self) -> Spectra:
        """The data's frames, through the model's front end."""
        return self.data.spectra_for(self.model)

    @cached_property
    def scores(self) -> Evaluation:
        """The model's scores on the split."""
        return evaluate(self.model, self.data, self.split, background=self.background)

    def on_model(self, verb: str, *options: object) -> str:
        return shell_line("hwsim", verb, self.model_word, *options)

    def on_data(self, verb: str, *options: object) -> str:
        return self.on_model(verb, self.data_word, *options)

    def on_split(self, verb: str, *options: object) -> str:
        split = () if self.split == "test" else ("--split", self.split)
        sounds = (word for path in self.background for word in ("--background", _argument(path)))
        return self.on_data(verb, *split, *sounds, *options)

    def section_alone(self, key: str) -> str:
        return self.on_split("report", "--only", key, "-o", f"build/{key}.html")


def _argument(source: str | Path) -> str:
    """A path that a command takes for neither an option nor a shipped name; zsh expands `=x`."""
    text = str(source)
    bare = isinstance(source, Path) and text == source.stem
    return f"./{text}" if bare or text.startswith(("-", "=")) else text
