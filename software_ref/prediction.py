"""Label a recording or a table of spectra with a model, in memory that does not grow with it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike

from software_ref.arrays import Floats, Integers
from software_ref.audio.label_writing import LabelFormat, label_lines
from software_ref.audio.recording import Recording
from software_ref.audio.segments import Segment
from software_ref.compute.progress import Progress, no_progress
from software_ref.data.clips import audible_in
from software_ref.data.folders.listing import list_folder
from software_ref.data.labelled_frames import clip_frames
from software_ref.data.tables.frames import load_frames
from software_ref.detector import Detector
from software_ref.detector.listening import clip_scores, sound_for
from software_ref.errors import InputError, option
from software_ref.evaluation import row_batches
from software_ref.integer_front_end import to_pcm
from software_ref.model import Answers, Form, Model, joined_classes
from software_ref.outputs import write_stream
from software_ref.text.delimited import csv_cell


class Labeller:
    """A model applied to every whole frame of a recording. `counts` tallies what it has said.

    `hop` is in samples, and `form` is "float" for the unrounded model.
    """

    def __init__(
        self, model: Model, path: str | Path, hop: int | None = None, form: Form = "integer"
    ) -> None:
        self.model, self.form = at_hop(model, path, hop), form
        self.front_end = self.model.audio_front_end(path)
        self.recording = Recording.open(path)
        self.recording.check_fits(self.front_end, max(model.bins_read))
        self.counts: Counter[str] = Counter()

    def centre(self, frame: ArrayLike) -> Floats:
        """The time, in seconds, at the middle of a frame."""
        front_end = self.front_end
        samples = np.asarray(frame, np.float64) * front_end.hop + front_end.window_length / 2
        return samples / front_end.rate

    def answers(self, progress: Progress = no_progress) -> Iterator[Answers]:
        """Batches of answers, a frame at a time."""
        self.counts.clear()
        for answers in self.model.label_sound(self.recording, self.form, progress=progress):
            self.counts.update(_tally(self.model, answers.classes))
            yield answers

    def segments(self, progress: Progress = no_progress) -> Iterator[Segment]:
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
        self, output: Path, form: LabelFormat, progress: Progress = no_progress
    ) -> None:
        """Write the segments as CSV, for Audacity or for Praat."""
        write_stream(output, label_lines(self.segments(progress), form))

    def write_frames(self, output: Path, progress: Progress = no_progress) -> None:
        """A CSV row for each frame: the time of its middle, its class and its margins."""
        rows = _frame_rows(self.model, self.answers(progress), "time", self.centre, ".6f")
        write_stream(output, rows)


class ClipAnswer(NamedTuple):
    """The vote of a clip's frames, leaving out those that are silent; or a detector's choice."""

    answer: str | None  # None if all are silent, or if a detector finds none of its classes
    share: float
    counts: Counter[str]
    score: int | None = None  # a detector's highest, in place of a share and counts


def label_clip(
    model: Model, path: str | Path, hop: int | None = None, form: Form = "integer"
) -> ClipAnswer:
    """One class for a whole recording, as `evaluate` decides it. The lowest class wins a tie.

    `hop` and `form` are as for `Labeller`.
    """
    model = at_hop(model, path, hop)
    front_end = model.audio_front_end(path)
    if model.gives_events:
        detector = cast(Detector, model)
        sound = sound_for(detector, Recording.open(path))
        scores = clip_scores(detector, (to_pcm(block).astype(np.int64) for block in sound))
        return ClipAnswer(detector.clip_answer(scores), 0.0, Counter(), int(scores.max()))
    recording = Recording.open(path).padded_for(front_end)
    if model.has_context:
        audible = audible_in(recording, front_end)
        classes = joined_classes(model.label_sound(recording, form))[audible]
    else:
        frames = clip_frames(recording, front_end, max(model.bins_read))
        classes = joined_classes(model.label_spectra(frames, form))
    counts = _tally(model, classes)
    if not len(classes):
        return ClipAnswer(None, 0.0, counts)
    winner = max(model.classes, key=counts.__getitem__)
    return ClipAnswer(winner, counts[winner] / len(classes), counts)


def label_folder(
    model: Model,
    folder: Path,
    output: Path | None,
    hop: int | None,
    form: Form,
    progress: Progress,
) -> tuple[dict[str, ClipAnswer], tuple[str, ...]]:
    """The answers by file, and notes on files that were left out. `output` gets a row a clip."""
    listing = list_folder(folder)
    listing.check()
    answers = {}
    # With a column named `label`, a later `train` would take these answers for the truth.
    rows = ["file,answer,score\n" if model.gives_events else "file,answer,share,frames\n"]
    for name in listing.recordings:
        found = answers[name] = label_clip(model, folder / name, hop, form)
        cells = map(csv_cell, (name.encode(errors="backslashreplace").decode(), found.answer or ""))
        figures = found.score if model.gives_events else f"{found.share:.3f},{found.counts.total()}"
        rows.append(f"{','.join(cells)},{figures}\n")
        progress(len(answers) / len(listing.recordings))
    if output:
        write_stream(output, rows)
    return answers, listing.notes


def table_frames(model: Model, path: str | Path) -> Floats:
    """The rows of a table or an array of spectra, if the model can answer each alone."""
    if model.has_context:
        raise InputError(
            f"{path} holds spectra, and a {model.kind} model needs sound, whose frames follow one "
            "another; give it a recording"
        )
    return load_frames(Path(path), model.front_end, model.bins_read)


def label_table(
    model: Model, path: str | Path, output: str | Path, form: Form = "integer"
) -> Counter[str]:
    """Write a CSV row for each row of spectra, numbered from 1, and return the classes' counts."""
    frames = table_frames(model, path)
    batches = list(model.label_spectra((frames[b] for b in row_batches(*frames.shape)), form))
    write_stream(Path(output), _frame_rows(model, batches, "row", lambda rows: rows + 1, "d"))
    return _tally(model, joined_classes(batches))


def at_hop(model: Model, path: str | Path, hop: int | None) -> Model:
    """The model with frames `hop` samples apart, if it can label the sound at `path` so."""
    front_end = model.audio_front_end(path)
    if hop in (None, front_end.hop):
        return model
    if model.has_context:
        raise InputError(
            f"this {model.kind} model has learnt timing at a hop of {front_end.hop}; "
            f"leave out {option('hop')}"
        )
    return replace(model, front_end=front_end.with_hop(hop))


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
    first = next(batches := iter(batches))
    decisions = first.margins.shape[1]
    margins = ["margin"] if decisions == 1 else [f"margin.{index}" for index in range(decisions)]
    yield ",".join([heading, "label", *margins]) + "\n"
    template = f"{{:{style}}},{{}}" + ",{:.6g}" * decisions + "\n"
    done = 0
    for classes, values in chain([first], batches):
        places = place(np.arange(done, done + len(classes))).tolist()
        for at, index, row in zip(places, classes.tolist(), values.tolist(), strict=True):
            yield template.format(at, csv_cell(model.classes[index]), *row)
        done += len(classes)
