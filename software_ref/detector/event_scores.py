"""Match a detector's events with the truth, at every threshold."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace
from scipy.special import gammaincinv

from software_ref.arrays import Integers
from software_ref.detector.layers import LARGEST_VALUE
from software_ref.detector.listening import named_events
from software_ref.detector.model import Detector, Event
from software_ref.errors import option

THRESHOLDS = range(LARGEST_VALUE)
CONFIDENCE = 0.95


class Occurrence(NamedTuple):
    """A word or sound that should give one event after `start` and by `deadline`, in seconds."""

    start: float
    end: float  # of the sound, from which latency counts
    deadline: float
    label: str
    scored: bool = True  # or it is of the other split, and only explains its events


class Outcome(NamedTuple):
    """What a detector made of one stream. Arrays have an entry for each of THRESHOLDS."""

    hits: Integers
    false_alarms: Integers
    seconds: float  # in which an event is a false alarm
    results: Counter[tuple[str, str]]  # by class and result, at the model's own threshold
    latencies: list[float]  # of the hits, likewise


@dataclass(frozen=True)
class OperatingPoint:
    """What a detector would score if it had this threshold."""

    threshold: int
    hit_rate: float | None
    false_alarms_per_hour: float | None


@dataclass(frozen=True)
class EventScores:
    """Hits and false alarms at the model's own threshold, and in `curve` at every other.

    A rate is None if there was no sound to measure it on.
    """

    threshold: int
    count: int  # of words or sounds: each is a hit, or missed, or of the wrong class, or repeated
    hits: int
    missed: int
    wrong_class: int
    repeated: int
    hit_rate: float | None
    hit_rate_by_class: dict[str, float]
    latency_seconds: float | None  # the hits' median, from the end of the audible sound or label
    latency_seconds_90: float | None  # which nine in ten hits do not exceed
    false_alarms: int
    hours: float
    false_alarms_per_hour: float | None
    false_alarms_per_hour_interval: tuple[float, float] | None  # exact Poisson, 95%
    false_alarms_in: str | None  # "background", or else "recordings": between their labels
    events_between_labels: int
    none_clips: int
    none_clips_fired: int  # those of them that give an event when played alone
    curve: list[OperatingPoint]

    def facts(self) -> dict[str, Any]:
        """What `--json` prints as `events`."""
        return asdict(self)

    def rows(self) -> list[tuple[str, str]]:
        """Each measure's name, and its value in words."""
        rows = [
            (
                "hit rate",
                f"{self.hit_rate or 0:.2%} of {self.count:,}: {self.missed} missed, "
                f"{self.wrong_class} of the wrong class, {self.repeated} with several events",
            )
        ]
        alarms = f"not measured; give {option('background')} sound in which no class occurs"
        if interval := self.false_alarms_per_hour_interval:
            where = "of background" if self.false_alarms_in == "background" else "between labels"
            alarms = (
                f"{self.false_alarms_per_hour:,.1f} an hour (95% interval {interval[0]:,.1f} to "
                f"{interval[1]:,.1f}): {self.false_alarms:,} in {60 * self.hours:,.1f} minutes "
                f"{where}"
            )
        rows.append(("false alarms", alarms))
        if self.false_alarms_in == "background" and self.events_between_labels:
            rows.append(("between labels", f"{self.events_between_labels:,} more false alarms"))
        if self.latency_seconds is not None:
            late = f"{self.latency_seconds:.2f} s from the end of the sound (median)"
            rows.append(("latency", f"{late}; nine in ten by {self.latency_seconds_90:.2f} s"))
        if self.none_clips:
            share = self.none_clips_fired / self.none_clips
            rows.append(("clips of none", f"{share:.2%} of {self.none_clips:,} give an event"))
        return rows


def events_at(model: Detector, scores: Integers, threshold: int) -> Iterator[Event]:
    """The events that one stream's (ticks × classes) scores would give at another threshold."""
    trigger = replace(model.trigger, threshold=threshold)
    # The trigger is at rest this long after a score over the threshold, so it may skip the rest.
    ticks, unrest = np.arange(len(scores)), trigger.patience + trigger.hold_off
    last_over = np.maximum.accumulate(np.where(scores.max(axis=1) > threshold, ticks, -unrest - 1))
    ticks = ticks[ticks - last_over <= unrest]
    return named_events(model, model.tick_time(ticks), next(trigger.respond([scores[ticks]])))


def score_stream(
    model: Detector,
    samples: Iterable[Integers],
    occurrences: Sequence[Occurrence] = (),
    empty: Sequence[tuple[float, float]] = (),
) -> Outcome:
    """Play blocks of samples from a reset, and judge the events.

    An event in one of the `empty` spans, in seconds, is a false alarm. They and `occurrences` are
    in order of time, and the latter may grow while the samples are read.
    """
    batches = (batch.astype(np.uint8) for batch in model.scores(samples))
    scores = np.concatenate([np.empty((0, len(model.classes)), np.uint8), *batches])
    edges = np.ravel(empty)
    hits, false_alarms = np.zeros((2, len(THRESHOLDS)), np.int64)
    outcome = Outcome(hits, false_alarms, sum(b - a for a, b in empty), Counter(), [])
    for threshold in THRESHOLDS:
        events = list(events_at(model, scores, threshold))
        false_alarms[threshold] = np.sum(np.searchsorted(edges, [e.time for e in events]) % 2)
        for each, own in zip(occurrences, _matched(events, occurrences), strict=True):
            result = _result(each, own)
            hits[threshold] += each.scored and result == "hit"
            if each.scored and threshold == model.trigger.threshold:
                outcome.results[each.label, result] += 1
                outcome.latencies.extend([own[0].time - each.end] if result == "hit" else [])
    return outcome


def _matched(events: Iterable[Event], occurrences: Sequence[Occurrence]) -> list[list[Event]]:
    """The events of each occurrence.

    Where one word follows another closely, an event goes to the first of its class that has none,
    or else to the latest.
    """
    starts, deadlines = [o.start for o in occurrences], [o.deadline for o in occurrences]
    matched: list[list[Event]] = [[] for _ in occurrences]
    for event in events:
        if places := range(bisect_left(deadlines, event.time), bisect_left(starts, event.time)):
            alike = [at for at in places if occurrences[at].label == event.label]
            waiting = (at for at in alike if not matched[at])
            matched[next(waiting, (alike or places)[-1])].append(event)
    return matched


def _result(occurrence: Occurrence, events: Sequence[Event]) -> str:
    if len(events) != 1:
        return "repeated" if events else "missed"
    return "hit" if events[0].label == occurrence.label else "wrong_class"


def poisson_interval(count: int, hours: float) -> tuple[float, float]:
    """The exact (Garwood) 95% interval of a rate an hour, given `count` events in `hours`.

    >>> [round(rate, 2) for rate in poisson_interval(0, 0.5)]
    [0.0, 7.38]
    """
    tail = (1 - CONFIDENCE) / 2
    low = gammaincinv(count, tail) if count else 0
    return float(low / hours), float(gammaincinv(count + 1, 1 - tail) / hours)


def event_scores(
    model: Detector,
    labelled: Sequence[Outcome],
    background: Sequence[Outcome],
    none_fired: Sequence[bool],
) -> EventScores:
    """Sum up streams. False alarms are those of the `background`, or failing that of `labelled`."""
    own, nothing = model.trigger.threshold, np.zeros(len(THRESHOLDS), np.int64)
    results = sum((each.results for each in labelled), Counter[tuple[str, str]]())
    by_class, by_result = Counter[str](), Counter[str]()
    for (label, result), times in results.items():
        by_class[label] += times
        by_result[result] += times
    hits = sum((each.hits for each in labelled), nothing).tolist()
    alarms = sum((each.false_alarms for each in background or labelled), nothing).tolist()
    count, hours = results.total(), sum(each.seconds for each in background or labelled) / 3600
    curve = [
        OperatingPoint(
            at, hits[at] / count if count else None, alarms[at] / hours if hours else None
        )
        for at in THRESHOLDS
    ]
    latencies = [latency for each in labelled for latency in each.latencies]
    median, slow = np.quantile(latencies, [0.5, 0.9]).tolist() if latencies else (None, None)
    return EventScores(
        threshold=own,
        count=count,
        hits=hits[own],
        missed=by_result["missed"],
        wrong_class=by_result["wrong_class"],
        repeated=by_result["repeated"],
        hit_rate=curve[own].hit_rate,
        hit_rate_by_class={
            n: results[n, "hit"] / by_class[n] for n in model.classes if by_class[n]
        },
        latency_seconds=median,
        latency_seconds_90=slow,
        false_alarms=alarms[own],
        hours=hours,
        false_alarms_per_hour=curve[own].false_alarms_per_hour,
        false_alarms_per_hour_interval=poisson_interval(alarms[own], hours) if hours else None,
        false_alarms_in="background" if background else "recordings" if hours else None,
        events_between_labels=sum(int(each.false_alarms[own]) for each in labelled),
        none_clips=len(none_fired),
        none_clips_fired=sum(none_fired),
        curve=curve,
    )
