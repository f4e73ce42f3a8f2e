"""A search for input that makes a detector give each of its events, without any corpus."""

from collections.abc import Callable, Iterator

import numpy as np

from gen.verilog.playback import Playback
from software_ref.arrays import Floats, Integers
from software_ref.integer_front_end import IntegerFrontEnd, to_pcm
from software_ref.step import Format, Frames

_BANDS, _MOMENTS = 16, 8  # of the coarse picture of a sound, whose levels are 0 to 1
_DECIBELS = 70  # from level 0 to level 1
_FRESH_SHARE = 0.15  # of the tries, which start from nothing


def event_runs(
    streams: Callable[[Frames], dict[str, Frames]],
    source: IntegerFrontEnd | Format,
    frames: int,
    tries: int,
) -> Iterator[Playback]:
    """Runs of so many frames, each with an event of a class that no earlier one has.

    It climbs each class's highest score, for `tries` inputs in all. `streams` is a core's
    reference, and `source` is its front end or else the codes that it takes.
    """
    random, seen = np.random.default_rng(0), set[int]()
    play = _sounds(source, frames) if isinstance(source, IntegerFrontEnd) else _codes(source)
    over_time = _stretch(_MOMENTS, frames)
    best: dict[int, tuple[float, Floats]] = {}
    for number in range(1, tries + 1):
        if best and random.random() > _FRESH_SHARE:
            wanted = random.choice(sorted(best.keys() - seen))
            picture = best[wanted][1] + _blot(random) * random.normal(0, 0.3)
        else:
            picture = random.uniform(0, 0.6) + 0.4 * (_blot(random) + _blot(random) + _blot(random))
        picture = np.clip(picture, 0, 1)
        run = Playback(f"generated event {number}", play(over_time @ picture))
        found = streams(run.given)
        scores = found["scores"].values
        merits = scores.max(axis=0) + scores.mean(axis=0) / 8 - scores.max() / 4
        for index, merit in enumerate(merits.tolist()):
            if index not in best or merit >= best[index][0]:
                best[index] = merit, picture
        if new := set(found["events"].values.ravel().tolist()) - seen:
            seen |= new
            yield run
        if len(seen) == len(best):
            return


def _blot(random: np.random.Generator) -> Floats:
    """1 within some moments and some bands, and else 0."""
    blot = np.zeros((_MOMENTS, _BANDS))
    moment, band = random.integers(0, (_MOMENTS, _BANDS))
    long, wide = random.geometric((0.4, 0.25))
    blot[moment - min(moment, long // 2) :][:long, band - min(band, wide // 2) :][:, :wide] = 1
    return blot


def _stretch(count: int, length: int) -> Floats:
    """The (length × count) weights that join `count` evenly spaced values by straight lines."""
    places = np.linspace(0, count - 1, length)[:, None]
    weights: Floats = np.maximum(1 - np.abs(places - np.arange(count)), 0)
    return weights


def _sounds(front_end: IntegerFrontEnd, frames: int) -> Callable[[Floats], Integers]:
    """From (frames × bands) levels to samples: a tone for each band, from 100 Hz up."""
    hop, rate = front_end.framing.hop, front_end.front_end.rate
    lead = front_end.framing.length - hop
    cycles = np.outer(np.arange(frames * hop), np.geomspace(min(100 / rate, 0.02), 0.4, _BANDS))
    tones = np.sin(2 * np.pi * cycles, dtype=np.float32).reshape(frames, hop, _BANDS)

    def sound(levels: Floats) -> Integers:
        amplitudes = 10 ** (_DECIBELS * (levels[:, :, None] - 1) / 20) / 4
        return np.pad(to_pcm((tones @ amplitudes.astype(np.float32)).ravel()), (0, max(lead, 0)))

    return sound


def _codes(codes: Format) -> Callable[[Floats], Integers]:
    over_bins = _stretch(_BANDS, codes.beats).T
    return lambda levels: np.rint(levels @ over_bins * codes.high).astype(np.int64)
