"""Label a recording, a folder of clips or a table of spectra, as `hwsim predict` does."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from software_ref.audio.label_writing import LabelFormat, format_of
from software_ref.audio.recording import AUDIO_SUFFIXES
from software_ref.audio.segments import Segment
from software_ref.compute.progress import Progress, no_progress
from software_ref.data.array_files import ARRAY_SUFFIXES
from software_ref.errors import InputError, option
from software_ref.model import Form, Model
from software_ref.outputs import check_writable, write_file
from software_ref.prediction import (
    ClipAnswer,
    Labeller,
    label_clip,
    label_folder,
    label_table,
    table_frames,
)
from software_ref.text.delimited import TABLE_SUFFIXES

_LONGEST_CLIP = 60  # seconds; a longer recording gets timed labels alone


@dataclass(frozen=True)
class Prediction:
    """A model's answers. A field that does not apply to the input is None."""

    counts: Counter[str]  # of frames, by class; of a folder, only those that are not silent
    seconds: float | None = None  # of one recording
    segments: list[Segment] | None = None  # of one recording, unless they were written to a file
    clip: ClipAnswer | None = None  # of one recording of up to a minute
    clips: dict[str, ClipAnswer] | None = None  # of a folder, by file
    labels: list[str] | None = None  # of the rows of a table, unless they were written
    notes: tuple[str, ...] = ()

    @property
    def answer(self) -> str | None:
        """The class of a recording taken as one clip; None if it is silent."""
        return self.clip.answer if self.clip else None

    @property
    def answers(self) -> dict[str, str | None] | None:
        """The class of each clip of a folder, by file."""
        return None if self.clips is None else {n: clip.answer for n, clip in self.clips.items()}

    def facts(self) -> dict[str, Any]:
        """What `hwsim predict --json` prints."""
        facts = {"frames": self.counts.total(), "counts": self.counts, "notes": self.notes}
        if self.clips is not None:
            return facts | {"clips": len(self.clips), "answers": self.answers}
        return facts | {"seconds": self.seconds, "answer": self.answer}


def predict(
    model: Model,
    source: str | Path,
    output: str | Path | None = None,
    *,
    format: LabelFormat | Literal["frames"] | None = None,
    form: Form = "integer",
    hop: int | None = None,
    plot: str | Path | None = None,
    start: float | None = None,
    end: float | None = None,
    progress: Progress = no_progress,
) -> Prediction:
    """Answer as the model's hardware does.

    Parameters
    ----------
    model : of any kind.
    source : a recording, a folder of clips, or a table or array of spectra.
    output : a file for the labels, if any.
    format : of a recording's labels: "csv", "audacity", "textgrid", or "frames" for a row a frame.
        By default it follows the name of `output`.
    form : "float" asks the unrounded model instead, which no hardware computes.
    hop : samples from frame to frame; by default the model's.
    plot, start, end : a picture of a recording's answers, and its span in seconds.
    progress : is called with the share done.

    Examples
    --------
    >>> predict(model, "clips/yes/ann_1.wav").answer  # doctest: +SKIP
    'yes'
    """
    path, written = Path(source), None if output is None else Path(output)
    format = format or (format_of(written) if written else "csv")
    if written:
        if written.suffix.lower() in AUDIO_SUFFIXES:
            raise InputError(f"{written} is named as audio, and labels are text; end it in .csv")
        check_writable(written)
    if plot is None and (start, end) != (None, None):
        raise InputError(
            f"{option('start')} and {option('end')} choose what is plotted; add {option('plot')}"
        )
    if path.is_dir():
        if format != "csv" or plot:
            raise InputError(
                f"{path} is a folder, whose clips get a row each in a .csv file; for timed labels, "
                "frames or a plot, name one recording"
            )
        clips, notes = label_folder(model, path, written, hop, form, progress)
        counts = {name: sum(clip.counts[name] for clip in clips.values()) for name in model.classes}
        return Prediction(Counter(counts), clips=clips, notes=notes)
    if path.suffix.lower() in TABLE_SUFFIXES + ARRAY_SUFFIXES:
        if hop is not None or plot:
            given = option("plot" if plot else "hop")
            raise InputError(f"{given} is for audio, and {path} holds spectra; leave it out")
        if format not in ("csv", "frames"):
            raise InputError(f"{path} holds spectra, which have no times; write the labels as .csv")
        if written:
            return Prediction(label_table(model, path, written, form))
        labels = model.predict(table_frames(model, path), form).tolist()
        return Prediction(Counter(labels), labels=labels)

    labeller, segments = Labeller(model, path, hop, form), None
    if plot:
        from software_ref.plots.images import image_bytes, image_format
        from software_ref.plots.prediction import plot_prediction

        if written and written.resolve() == Path(plot).resolve():
            raise InputError(f"the plot would replace the labels in {written}; name another file")
        check_writable(Path(plot))
        kind = image_format(Path(plot))
        image = image_bytes(plot_prediction(labeller, start, end), kind)
    if written is None:
        segments = list(labeller.segments(progress))
    elif format == "frames":
        labeller.write_frames(written, progress)
    else:
        labeller.write_labels(written, format, progress)
    if plot:
        write_file(Path(plot), image)
    seconds = labeller.recording.seconds
    clip = label_clip(model, path, hop, form) if seconds <= _LONGEST_CLIP else None
    return Prediction(labeller.counts, seconds, segments, clip)
