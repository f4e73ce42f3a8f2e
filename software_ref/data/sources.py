"""Turn a DATA argument into labelled spectra."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from software_ref.arrays import Floats
from software_ref.data import corpus
from software_ref.data.array_files import ARRAY_SUFFIXES, frames_from_arrays, spectra_from_arrays
from software_ref.data.spectra import Spectra
from software_ref.data.timit import (
    EVERYTHING,
    NOTHING_LEFT,
    SAMPLE_TEST_SPEAKERS,
    Sentence,
    TimitFilter,
)
from software_ref.errors import InputError, naming
from software_ref.front_end import FrontEnd, Table, named_front_end

if TYPE_CHECKING:
    import pandas as pd

    from software_ref.data.utterances import Utterances
    from software_ref.model import Model
    from software_ref.model_file import QuantileModel


def is_audio_source(source: str | Path) -> bool:
    if _names(source, corpus.ESL):
        return False
    path = Path(source)
    if _names(source, corpus.TIMIT_SAMPLE) or path.is_dir():
        return True
    if not path.is_file() or path.suffix.lower() in ARRAY_SUFFIXES:
        return False
    from software_ref.audio.recording import AUDIO_SUFFIXES  # these load libsndfile
    from software_ref.data.clip_table import clip_header

    return path.suffix.lower() in AUDIO_SUFFIXES or clip_header(path) is not None


def load_data(
    source: str | Path,
    *,
    seed: int = 0,
    hertz_per_bin: float | None = None,
    only: TimitFilter = EVERYTHING,
    front_end: FrontEnd | None = None,
    classes: Sequence[str] | None = None,
    centres: bool = False,
    highest_bin: int | None = None,
    progress: Callable[[float], None] = lambda done: None,
) -> Spectra:
    """Read `esl`, `timit-sample`, spectra in a table or an array, or labelled audio.

    `seed` draws the split if the data states none, and `classes` keeps only those. Audio goes
    through `front_end`, by default a log-periodogram at a rate that suits it, and a table must fit
    it. `labelled_frames` explains the rest.
    """
    if not is_audio_source(source):
        data = _load_table(source, seed, hertz_per_bin, only)
        if front_end is not None:
            with naming(source):
                front_end.check_source(data.front_end)
        return data if classes is None else data.subset("all", classes)
    if isinstance(front_end, Table):
        raise no_recipe(source)
    check_no_spacing(source, hertz_per_bin)
    from software_ref.data.labelled_frames import labelled_frames
    from software_ref.data.rates import suitable_rate

    utterances = load_utterances(source, seed=seed, only=only)
    return labelled_frames(
        utterances,
        front_end or named_front_end(rate=suitable_rate(utterances)),
        classes=classes,
        centres=centres,
        highest_bin=highest_bin,
        progress=progress,
    )


def load_data_for(
    model: "QuantileModel",
    source: str | Path,
    *,
    seed: int | None = None,
    only: TimitFilter = EVERYTHING,
    classes: Sequence[str] | None = None,
    centres: bool = False,
    progress: Callable[[float], None] = lambda done: None,
) -> Spectra:
    """Data through the model's own front end, and by default split as it was in training."""
    return load_data(
        source,
        seed=_split_seed(model, seed),
        only=only,
        front_end=model.front_end,
        classes=classes,
        centres=centres,
        highest_bin=max(neuron.last for neuron in model.neurons),
        progress=progress,
    )


def load_utterances_for(
    model: "Model",
    source: str | Path,
    *,
    seed: int | None = None,
    only: TimitFilter = EVERYTHING,
    progress: Callable[[float], None] = lambda done: None,
) -> "Utterances":
    """Recordings, by default split as they were in training."""
    if not is_audio_source(source):
        raise needs_audio(source)
    return load_utterances(source, seed=_split_seed(model, seed), only=only, progress=progress)


def _split_seed(model: "Model", seed: int | None) -> int:
    return seed if seed is not None else model.training.split_seed if model.training else 0


def load_utterances(
    source: str | Path,
    *,
    seed: int = 0,
    only: TimitFilter = EVERYTHING,
    progress: Callable[[float], None] = lambda done: None,
) -> "Utterances":
    """The recordings of `timit-sample`, a folder, a table of clips or one file, with labels."""
    from software_ref.data.audio_folder import read_audio  # loads libsndfile

    if _names(source, corpus.TIMIT_SAMPLE):
        folder = corpus.TIMIT_SAMPLE.locate_folder()
        return read_audio(folder, seed, only, SAMPLE_TEST_SPEAKERS, progress)
    return read_audio(Path(source), seed, only, progress=progress)


def load_frames(path: Path, front_end: FrontEnd) -> Floats:
    """The spectra in a table or an array that need not have classes, if they fit `front_end`."""
    source: FrontEnd
    with naming(path):
        if path.suffix.lower() in ARRAY_SUFFIXES:
            values, source = frames_from_arrays(path)
        else:
            from software_ref.data.table_columns import frames_from_table  # these load pandas
            from software_ref.data.table_text import read_table

            values, source = frames_from_table(read_table(path, labelled=False))
        front_end.check_source(source)
    return values


def check_no_spacing(source: str | Path, hertz_per_bin: float | None) -> None:
    if hertz_per_bin is not None:
        raise InputError(f"--hertz-per-bin is for tables, and {source} is audio; leave it out")


def needs_audio(source: str | Path) -> InputError:
    what = (
        "holds spectra" if _names(source, corpus.ESL) or Path(source).exists() else "does not exist"
    )
    return InputError(
        f"{source} {what}, and this model needs sound, whose frames follow one another; "
        "give it labelled audio, such as 'timit-sample'"
    )


def no_recipe(source: str | Path) -> InputError:
    return InputError(
        f"{source} is audio, and the model was trained on a table whose recipe hwsim does not "
        "know; give it such a table, or train it on audio"
    )


def _names(source: str | Path, known: corpus.Corpus) -> bool:
    return isinstance(source, str) and source.lower() == known.name


def _load_table(
    source: str | Path, seed: int, hertz_per_bin: float | None, only: TimitFilter
) -> Spectra:
    named = _names(source, corpus.ESL)
    path = corpus.ESL.locate() if named else Path(source)
    if not path.exists():
        raise InputError(
            f"{path} does not exist; DATA is labelled audio (a folder, a table of clips or one "
            "recording), spectra (a table, .npz or .npy), 'esl' or 'timit-sample'"
        )
    with naming(path):
        if path.suffix.lower() in ARRAY_SUFFIXES:
            data = spectra_from_arrays(path, seed, hertz_per_bin)
        else:
            from software_ref.data.table_columns import spectra_from_table  # these load pandas
            from software_ref.data.table_text import read_table

            from_r = named and path.suffix == ".RData"
            table = _read_esl_rdata(path) if from_r else read_table(path)
            data = spectra_from_table(table, seed, hertz_per_bin)
        if not only:
            return data
        speakers = data.speakers.tolist()
        keep = [only.keeps(Sentence.named(name), f"the speaker {name!r}") for name in speakers]
        if not any(keep):
            raise InputError(NOTHING_LEFT)
        return data.rows(np.array(keep))


def _read_esl_rdata(path: Path) -> "pd.DataFrame":
    import rdata

    corpus.ESL.check(path)
    table: pd.DataFrame = rdata.read_rda(path, default_encoding="ascii")["phoneme"]
    return table.rename(columns=str)
