"""Label a recording, piped sound, a folder of clips or spectra, as `hwsim predict` does."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from io import BufferedIOBase
from pathlib import Path
from typing import Any, Literal, TypeAlias, cast

from software_ref.audio.label_writing import LabelFormat, format_of, label_lines
from software_ref.audio.piped import piped_sound
from software_ref.audio.recording import AUDIO_SUFFIXES
from software_ref.audio.segments import Segment
from software_ref.compute.progress import Progress, no_progress
from software_ref.data.array_files import ARRAY_SUFFIXES
from software_ref.detector import Detector, Event
from software_ref.detector.listening import Listener, sound_for
from software_ref.errors import InputError, option
from software_ref.model import Form, Model
from software_ref.outputs import check_writable, write_file, write_stream
from software_ref.prediction import (
    ClipAnswer,
    Labeller,
    at_hop,
    label_clip,
    label_folder,
    label_table,
    table_frames,
)
from software_ref.text.delimited import TABLE_SUFFIXES

Layout: TypeAlias = LabelFormat | Literal["frames"]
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
    # A detector has these in place of segments, and its counts are of events, or of clips.
    events: list[Event] | None = None  # the core's, for those very samples
    events_after_end: list[Event] | None = None  # that it gives only if silence follows
    of_detector: bool = False

    @property
    def answer(self) -> str | None:
        """The class of a recording taken as one clip; None if it is silent, or of no class."""
        return self.clip.answer if self.clip else None

    @property
    def answers(self) -> dict[str, str | None] | None:
        """The class of each clip of a folder, by file."""
        return None if self.clips is None else {n: clip.answer for n, clip in self.clips.items()}

    def facts(self) -> dict[str, Any]:
        """What `hwsim predict --json` prints."""
        facts: dict[str, Any] = {} if self.of_detector else {"frames": self.counts.total()}
        facts |= {"counts": self.counts, "notes": self.notes}
        for key, events in (("events", self.events), ("events_after_end", self.events_after_end)):
            if events is not None:
                facts[key] = [event._asdict() for event in events]
        if self.clips is not None:
            return facts | {"clips": len(self.clips), "answers": self.answers}
        return facts | {"seconds": self.seconds, "answer": self.answer}


def predict(
    model: Model,
    source: str | Path | BufferedIOBase,
    output: str | Path | None = None,
    *,
    format: Layout | None = None,
    form: Form = "integer",
    hop: int | None = None,
    plot: str | Path | None = None,
    start: float | None = None,
    end: float | None = None,
    rate: int | None = None,
    on_event: Callable[[Event], None] | None = None,
    progress: Progress = no_progress,
) -> Prediction:
    """Answer as the model's hardware does.

    Parameters
    ----------
    model : of any kind.
    source : a recording, a folder of clips, or a table or array of spectra. A detector also takes
        a binary stream, such as `sys.stdin.buffer`, of WAV or of 16-bit little-endian samples.
    output : a file for the labels, if any.
    format : of a recording's labels: "csv", "audacity", "textgrid", or "frames" for a row a frame.
        By default it follows the name of `output`. A detector's labels are points, and its frames
        are the ticks of its scores.
    form : "float" asks the unrounded model instead, which no hardware computes.
    hop : samples from frame to frame; by default the model's.
    plot, start, end : a picture of a recording's answers, and its span in seconds.
    rate : of a stream's raw samples, in hertz; by default the model's.
    on_event : is called with each of a detector's events as soon as it is known.
    progress : is called with the share done.

    Examples
    --------
    >>> predict(model, "clips/yes/ann_1.wav").answer  # doctest: +SKIP
    'yes'
    """
    written = None if output is None else Path(output)
    if form == "float":
        model.label_in_float([])  # refuses a model that has no such form
    format = format or (format_of(written) if written else "csv")
    if written:
        if written.suffix.lower() in AUDIO_SUFFIXES:
            raise InputError(f"{written} is named as audio, and labels are text; end it in .csv")
        check_writable(written)
    if plot is None and (start, end) != (None, None):
        raise InputError(
            f"{option('start')} and {option('end')} choose what is plotted; add {option('plot')}"
        )
    if isinstance(source, BufferedIOBase):
        if not model.gives_events:
            raise InputError(
                f"only a detector listens to piped sound, and this is a {model.kind} model; "
                "name a file"
            )
        if plot:
            raise InputError(f"piped sound is not kept, so name a file for {option('plot')}")
        detector = cast(Detector, at_hop(model, "piped sound", hop))
        sound = piped_sound(source, detector.front_end, max(model.bins_read), rate)
        return _detect(Listener(detector, sound, on_event), written, format)
    path = Path(source)
    if rate is not None:
        raise InputError(f"{option('rate')} is for piped samples, and not for {path}; leave it out")
    if path.is_dir():
        if format != "csv" or plot:
            raise InputError(
                f"{path} is a folder, whose clips get a row each in a .csv file; for timed labels, "
                "frames or a plot, name one recording"
            )
        clips, notes = label_folder(model, path, written, hop, form, progress)
        if model.gives_events:
            answers = (clip.answer for clip in clips.values())
            return Prediction(_counts(model, answers), clips=clips, notes=notes, of_detector=True)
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

    labeller = Labeller(model, path, hop, form)
    if plot:
        from software_ref.plots.images import image_bytes, image_format
        from software_ref.plots.prediction import plot_prediction

        if written and written.resolve() == Path(plot).resolve():
            raise InputError(f"the plot would replace the labels in {written}; name another file")
        check_writable(Path(plot))
        kind = image_format(Path(plot))
        image = image_bytes(plot_prediction(labeller, start, end), kind)
    if model.gives_events:
        detector = cast(Detector, model)
        sound = sound_for(detector, labeller.recording, progress)
        found = _detect(Listener(detector, sound, on_event), written, format)
    else:
        found = _label(labeller, written, format, progress)
    if plot:
        write_file(Path(plot), image)
    seconds = labeller.recording.seconds
    clip = label_clip(model, path, hop, form) if seconds <= _LONGEST_CLIP else None
    return replace(found, seconds=seconds, clip=clip)


def _label(
    labeller: Labeller, output: Path | None, format: Layout, progress: Progress
) -> Prediction:
    segments = None
    if output is None:
        segments = list(labeller.segments(progress))
    elif format == "frames":
        labeller.write_frames(output, progress)
    else:
        labeller.write_labels(output, format, progress)
    return Prediction(labeller.counts, segments=segments)


def _detect(listener: Listener, output: Path | None, format: Layout) -> Prediction:
    if output and format == "frames":
        write_stream(output, listener.score_rows())
    else:
        listener.listen()
    if output and format != "frames":
        write_stream(output, label_lines(listener.points(), format, listener.seconds))
    return Prediction(
        _counts(listener.model, (event.label for event in listener.events)),
        listener.seconds,
        events=listener.events,
        events_after_end=listener.events_after_end,
        of_detector=True,
    )


def _counts(model: Model, labels: Iterable[str | None]) -> Counter[str]:
    found = Counter(labels)
    return Counter({name: found[name] for name in model.classes})
