"""Play one sound to a detector, from a file or as it arrives."""

from collections.abc import Callable, Iterable, Iterator
from itertools import tee

import numpy as np

from software_ref.arrays import Floats, Integers
from software_ref.audio.recording import Recording
from software_ref.audio.segments import Segment
from software_ref.compute.progress import Progress, no_progress
from software_ref.detector.model import Detector, Event
from software_ref.detector.trigger import NO_EVENT
from software_ref.integer_front_end import to_pcm
from software_ref.text.delimited import csv_cell


def sound_for(
    model: Detector, recording: Recording, progress: Progress = no_progress
) -> Iterator[Floats]:
    """A recording at the model's rate. It may be shorter than a frame, since silence follows."""
    recording.padded_for(model.front_end).check_fits(model.front_end, max(model.bins_read))
    return recording.blocks_for(model.front_end, progress)


def clip_scores(model: Detector, samples: Iterable[Integers]) -> Integers:
    """The (ticks × classes) scores of a clip's 16-bit samples, and of the silence after it."""
    return np.concatenate(list(model.scores(model.then_silence(samples))))


def named_events(model: Detector, times: Floats, fired: Integers) -> Iterator[Event]:
    """The events among what a trigger gave at ticks of these times."""
    labels = (model.classes[index] for index in fired[fired != NO_EVENT])
    return map(Event, times[fired != NO_EVENT].tolist(), labels)


class Listener:
    """A detector that hears blocks of sound once, at its own rate and with full scale at ±1.

    `events` gathers the core's events for those very samples, and `events_after_end` any that it
    would give only if silence followed. `on_event` is told of both kinds as soon as they are known.
    """

    def __init__(
        self,
        model: Detector,
        sound: Iterable[Floats],
        on_event: Callable[[Event], None] | None = None,
    ) -> None:
        self.model, self._sound, self._on_event = model, sound, on_event
        self.events: list[Event] = []
        self.events_after_end: list[Event] = []
        self._taken = 0

    @property
    def seconds(self) -> float:
        """How much sound it has heard."""
        return self._taken / self.model.front_end.rate

    def scores(self) -> Iterator[tuple[Floats, Integers]]:
        """Listen, and yield the times and scores of each batch of ticks, the silence's too."""
        model, done = self.model, 0
        batches, copies = tee(model.scores(model.then_silence(self._samples())))
        for scores, fired in zip(batches, model.trigger.respond(copies), strict=True):
            times = model.tick_time(done + np.arange(len(scores)))
            for event in named_events(model, times, fired):
                (self.events if event.time <= self.seconds else self.events_after_end).append(event)
                if self._on_event:
                    self._on_event(event)
            yield times, scores
            done += len(scores)

    def listen(self) -> None:
        """Listen to the end, for the events alone."""
        for _ in self.scores():
            pass

    def score_rows(self) -> Iterator[str]:
        """Listen, and yield CSV: each tick within the sound, with its time and scores."""
        yield ",".join(["time", *(csv_cell(f"score.{name}") for name in self.model.classes)]) + "\n"
        for times, scores in self.scores():
            for time, row in zip(times.tolist(), scores.tolist(), strict=True):
                if time <= self.seconds:
                    yield f"{time:.6f},{','.join(map(str, row))}\n"

    def points(self) -> list[Segment]:
        """Every event so far as a label. Those that came after the sound stand at its end."""
        # Praat keeps only one point at an instant.
        late = (
            Event(self.seconds + place * 1e-6, event.label)
            for place, event in enumerate(self.events_after_end)
        )
        return [Segment(time, time, label) for time, label in (*self.events, *late)]

    def _samples(self) -> Iterator[Integers]:
        for block in self._sound:
            self._taken += len(block)
            yield to_pcm(block).astype(np.int64)
