"""Label a recording or a table of spectra with a model, in memory that does not grow with it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from software_ref.arrays import Floats, Integers
from software_ref.audio.features import frame_starts, stream_features
from software_ref.audio.label_writing import LabelFormat, label_lines
from software_ref.audio.recording import Recording
from software_ref.audio.segments import Segment
from software_ref.conceptor.scoring import clip_answers
from software_ref.data.clip_table import clip_header
from software_ref.data.folder_layout import list_folder
from software_ref.data.labelled_frames import clip_frames
from software_ref.data.sources import load_frames, needs_audio, no_recipe
from software_ref.errors import InputError
from software_ref.evaluation import row_batches
from software_ref.front_end import AudioFrontEnd, Table
from software_ref.model import Model
from software_ref.model_file import QuantileModel
from software_ref.network import Network
from software_ref.outputs import write_stream
from software_ref.text.delimited import csv_cell


class Answers(NamedTuple):
    classes: Integers  # an index into the model's classes for each frame
    margins: Floats  # (frames × decisions): f − θ, in the units of the spectra; none for conceptors


def answer(model: QuantileModel, spectra: Floats) -> Answers:
    if isinstance(model, Network):
        margins = model.integer_margins(model.encode(spectra))
        return Answers(
            model.join.choose(margins, model.classes),
            np.multiply(margins, model.coding.step, dtype=float),
        )
    margin = model.decision_function(spectra)
    return Answers((margin > 0).astype(np.int64), margin[:, None])


class Labeller:
    """A model applied to every whole frame of a recording. `counts` tallies what it has said."""

    def __init__(self, model: Model, path: str | Path, hop: int | None = None) -> None:
        if isinstance(model.front_end, Table):
            raise no_recipe(path)
        self.model = model
        self.front_end: AudioFrontEnd = _with_hop(model, model.front_end, hop)
        self.recording = Recording.open(path)
        self.highest_bin = _highest_bin(model)
        self.recording.check_fits(self.front_end, self.highest_bin)
        self.frames = len(frame_starts(self.recording, self.front_end))
        self.counts: Counter[str] = Counter()

    def centre(self, frame: ArrayLike) -> Floats:
        """The time, in seconds, at the middle of a frame."""
        front_end = self.front_end
        samples = np.asarray(frame, np.float64) * front_end.hop + front_end.window_length / 2
        return samples / front_end.rate

    def answers(self, progress: Callable[[float], None] = lambda done: None) -> Iterator[Answers]:
        self.counts.clear()
        model, recording = self.model, self.recording
        if isinstance(model, QuantileModel):
            frames = stream_features(
                recording, self.front_end, highest_bin=self.highest_bin, progress=progress
            )
            batches = (answer(model, spectra) for spectra in frames)
        else:
            batches = model.label_sound(recording, progress=progress)
        for answers in batches:
            self.counts.update(_tally(model, answers.classes))
            yield answers

    def segments(self, progress: Callable[[float], None] = lambda done: None) -> Iterator[Segment]:
        """Runs of one class, which cover the recording and meet halfway between two frames."""
        start, current, done = 0.0, -1, 0
        for classes, _ in self.answers(progress):
            changes = np.flatnonzero(np.diff(classes, prepend=current))
            times = self.centre(done + changes - 0.5)
            for time, following in zip(times.tolist(), classes[changes].tolist(), strict=True):
                if current >= 0:
                    yield Segment(start, time, self.model.classes[current])
                    start = time
                current = following
            done += len(classes)
        yield Segment(start, self.recording.seconds, self.model.classes[current])

    def write_labels(
        self, output: Path, form: LabelFormat, progress: Callable[[float], None] = lambda done: None
    ) -> None:
        write_stream(output, label_lines(self.segments(progress), form))

    def write_frames(
        self, output: Path, progress: Callable[[float], None] = lambda done: None
    ) -> None:
        """A CSV row for each frame: the time of its middle, its class and its margins."""
        rows = _frame_rows(self.model, self.answers(progress), "time", self.centre, ".6f")
        write_stream(output, rows)


class ClipAnswer(NamedTuple):
    answer: str
    share: float  # of the frames that vote, which are those that are not silent
    counts: Counter[str]


def label_clip(model: Model, path: str | Path, hop: int | None = None) -> ClipAnswer:
    """One class for a whole recording, as `evaluate` decides it. The lowest class wins a tie."""
    if isinstance(model.front_end, Table):
        raise no_recipe(path)
    recording, front_end = Recording.open(path), _with_hop(model, model.front_end, hop)
    counts: Counter[str] = Counter()
    if isinstance(model, QuantileModel):
        for spectra in clip_frames(recording, front_end, _highest_bin(model)):
            counts.update(_tally(model, answer(model, spectra).classes))
    else:
        counts = _tally(model, clip_answers(model, recording))
    winner = max(model.classes, key=counts.__getitem__)
    return ClipAnswer(winner, counts[winner] / counts.total(), counts)


def label_folder(
    decide: Callable[[Path], ClipAnswer],
    folder: Path,
    output: Path,
    progress: Callable[[float], None] = lambda done: None,
) -> dict[str, ClipAnswer]:
    """Write a CSV row for each clip under `folder`, and return the answers by file."""
    listing = list_folder(folder)
    listing.check()
    if output.is_file() and clip_header(output):
        raise InputError(f"the output would replace the labels in {output}; name another with -o")
    answers = {}
    # With a column named `label`, a later `train` would take these answers for the truth.
    rows = ["file,answer,share,frames\n"]
    for name in listing.recordings:
        found = answers[name] = decide(folder / name)
        cells = map(csv_cell, (name.encode(errors="backslashreplace").decode(), found.answer))
        rows.append(f"{','.join(cells)},{found.share:.3f},{found.counts.total()}\n")
        progress(len(answers) / len(listing.recordings))
    write_stream(output, rows)
    return answers


def label_table(model: Model, path: Path, output: Path) -> Counter[str]:
    """Write a CSV row for each row of spectra, numbered from 1, and return the classes' counts."""
    if not isinstance(model, QuantileModel):
        raise needs_audio(path)
    frames = load_frames(path, model.front_end)
    batches = [answer(model, frames[batch]) for batch in row_batches(*frames.shape)]
    write_stream(output, _frame_rows(model, batches, "row", lambda rows: rows + 1, "d"))
    return _tally(model, np.concatenate([answers.classes for answers in batches]))


def _highest_bin(model: Model) -> int:
    if isinstance(model, QuantileModel):
        return max(neuron.last for neuron in model.neurons)
    return model.front_end.bins


def _with_hop(model: Model, front_end: AudioFrontEnd, hop: int | None) -> AudioFrontEnd:
    if not isinstance(model, QuantileModel) and hop not in (None, front_end.hop):
        raise InputError(
            f"this model has learnt timing at a hop of {front_end.hop}; leave out --hop"
        )
    return front_end.with_hop(hop)


def _tally(model: Model, classes: Integers) -> Counter[str]:
    counts = np.bincount(classes, minlength=len(model.classes)).tolist()
    return Counter(dict(zip(model.classes, counts, strict=True)))


def _frame_rows(
    model: Model,
    batches: Iterable[Answers],
    heading: str,
    place: Callable[[Integers], Floats | Integers],
    style: str,
) -> Iterator[str]:
    decisions = len(model.as_network().decisions) if isinstance(model, QuantileModel) else 0
    margins = ["margin"] if decisions == 1 else [f"margin.{index}" for index in range(decisions)]
    yield ",".join([heading, "label", *margins]) + "\n"
    template = f"{{:{style}}},{{}}" + ",{:.6g}" * decisions + "\n"
    done = 0
    for classes, values in batches:
        places = place(np.arange(done, done + len(classes))).tolist()
        for at, index, row in zip(places, classes.tolist(), values.tolist(), strict=True):
            yield template.format(at, csv_cell(model.classes[index]), *row)
        done += len(classes)
