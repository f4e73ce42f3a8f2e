"""Plot a model's discriminant, or a detector's scores, with the waveform and spectrogram."""

from collections.abc import Sequence
from textwrap import shorten
from typing import cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from software_ref.arrays import Floats
from software_ref.audio.recording import Recording
from software_ref.audio.segments import Segment
from software_ref.detector import Detector
from software_ref.detector.layers import LARGEST_VALUE
from software_ref.detector.listening import Listener, sound_for
from software_ref.errors import InputError, option
from software_ref.front_end import LogPeriodogram
from software_ref.plots.fonts import drawable
from software_ref.plots.images import new_figure, plot_style
from software_ref.prediction import Labeller
from software_ref.text.names import short_labels

DEFAULT_SECONDS = 20.0
MAX_SECONDS = 120.0
_COLUMNS = 1500  # of the spectrogram, at most
_MAX_LEGEND = 10
_LINE = 120  # characters across the plot
_MOST_NAMES = 200  # across the plot


@plot_style()
def plot_prediction(
    labeller: Labeller,
    start: float | None = None,
    end: float | None = None,
    reference: Sequence[Segment] = (),
) -> Figure:
    """From `start` to `end` seconds, with any `reference` labels written over the spectrogram."""
    recording, rate = labeller.recording, labeller.front_end.rate
    start = start or 0.0
    end = min(start + DEFAULT_SECONDS if end is None else end, recording.seconds)
    if not (start >= 0 and 2 / rate < end - start <= MAX_SECONDS):
        raise InputError(
            f"cannot plot {start:g} to {end:g} s of {recording.path}, which lasts "
            f"{recording.seconds:.2f} s; choose up to {MAX_SECONDS:g} s with {option('start')} "
            f"and {option('end')}"
        )
    picture = LogPeriodogram.at_rate(rate)
    margin = picture.window_length // 2
    sound = _excerpt(labeller, round(start * rate) - margin, round(end * rate) + margin)
    model = labeller.model
    figure = new_figure(11, 6 + model.gives_events)
    panels = figure.subplots(2 + model.gives_events, sharex=True)
    wave, spectrogram = panels[-2:]
    (title,), style = drawable([shorten(f"{recording.path.name}: {model.headline}", _LINE)])
    panels[0].set_title(title, **style)
    _draw_waveform(wave, sound[margin:-margin], start, end)
    if model.gives_events:
        end_shown = _draw_events(panels[0], cast(Detector, model), recording, start, end)
    else:
        end_shown = end
        _draw_answers(wave, labeller, start, end)
    wave.set_xlim(start, end_shown)

    spectra = picture.with_hop(max(rate // 1000, len(sound) // _COLUMNS)).features(sound)
    extent = start, end, picture.hertz(1) / 2000, (picture.bins + 0.5) * picture.hertz(1) / 1000
    floor = spectra.max() - 16  # 70 dB
    spectrogram.imshow(spectra.T, "Greys", aspect="auto", origin="lower", extent=extent, vmin=floor)
    spectrogram.set(xlabel="time (s)", ylabel="frequency (kHz)")
    for first, last, label in reference:
        if last > start and first < end:
            for edge in (first, last):
                spectrogram.axvline(edge, color="tab:red", linewidth=0.7)
            middle = (max(first, start) + min(last, end)) / 2
            along = spectrogram.get_xaxis_transform()
            spectrogram.text(middle, 1.02, label, ha="center", color="tab:red", transform=along)
    return figure


def _excerpt(labeller: Labeller, first: int, stop: int) -> Floats:
    """Samples `first` to `stop`, with silence where those lie outside the recording."""
    sound, done = np.zeros(stop - first), 0
    for block in labeller.recording.blocks(labeller.front_end.rate):
        part = block[max(first - done, 0) : stop - done]
        sound[max(done - first, 0) :][: len(part)] = part
        done += len(block)
        if done >= stop:
            break
    return sound


def _draw_waveform(axes: Axes, sound: Floats, start: float, end: float) -> None:
    firsts = np.arange(0, len(sound), max(1, len(sound) // (10 * _COLUMNS)))
    extremes = np.column_stack([pick.reduceat(sound, firsts) for pick in (np.minimum, np.maximum)])
    times = start + (end - start) * np.repeat(firsts, 2) / len(sound)
    axes.plot(times, extremes.ravel(), color="0.72", linewidth=0.5)
    peak = 1.05 * float(np.abs(sound).max()) or 1.0
    axes.set(ylabel="amplitude (full scale 1)", ylim=(-peak, peak))


def _draw_events(
    axes: Axes, model: Detector, recording: Recording, start: float, end: float
) -> float:
    """Returns where the plot ends, which is after the sound if the event of a word in it is."""
    listener, kept = Listener(model, sound_for(model, recording)), []
    for times, scores in listener.scores():
        kept.append(np.column_stack([times, scores])[times >= start - 1])
        if end < recording.seconds and np.any(times > end):
            break
    rows, (names, style) = np.concatenate(kept), drawable(short_labels(model.classes))
    if end == recording.seconds and listener.events_after_end:
        axes.axvspan(end, rows[-1, 0], color="0.92", linewidth=0)
        end = rows[-1, 0]
    lines = axes.plot(rows[:, 0], rows[:, 1:], linewidth=1.2)
    threshold = axes.axhline(model.trigger.threshold, color="black", linewidth=0.8, linestyle="--")
    for place, (time, label) in enumerate(listener.events + listener.events_after_end):
        if start <= time <= end:
            index = model.classes.index(label)
            colour, top = lines[index].get_color(), LARGEST_VALUE + 3 + 7 * (place % 2)
            axes.plot([time, time], [0, top], color=colour, linewidth=0.7)
            axes.text(time, top + 1, names[index], ha="center", color=colour, clip_on=True, **style)
    axes.set(ylabel="score", ylim=(0, LARGEST_VALUE + 19), yticks=(0, 16, 32, 48, LARGEST_VALUE))
    entries = list(zip(lines, names, strict=True)) if len(lines) <= _MAX_LEGEND else []
    entries.append((threshold, "threshold"))
    columns = max(_LINE // (max(map(len, names)) + 8), 1)
    axes.figure.legend(
        *zip(*entries, strict=True), loc="outside lower center", ncols=columns, prop=style
    )
    return end


def _draw_answers(wave: Axes, labeller: Labeller, start: float, end: float) -> None:
    step = labeller.front_end.hop / labeller.front_end.rate
    kept, done = [], 0
    for classes, margins in labeller.answers():
        times = labeller.centre(np.arange(done, done + len(classes)))
        kept.append(np.column_stack([times, classes, margins])[times >= start - step])
        done += len(classes)
        if np.any(times > end):
            break
    rows = np.concatenate(kept)
    rows = rows[rows[:, 0] <= end + step]
    times, answered, margins = rows[:, 0], rows[:, 1], rows[:, 2:]

    bars: list[tuple[Artist, str]] = []
    along = wave.get_xaxis_transform()
    starts = np.flatnonzero(np.diff(answered, prepend=-1))
    lengths = np.diff(starts, append=len(times)) * step
    for index, name in enumerate(labeller.model.classes):
        own = answered[starts] == index
        runs = list(zip(times[starts[own]] - step / 2, lengths[own], strict=True))
        bars.append((wave.broken_barh(runs, (0, 0.05), color=f"C{index}", transform=along), name))
    if len(bars) > _MAX_LEGEND:  # colours repeat, so each run is named where it stands
        bars = []
        for row, (first, length) in enumerate(zip(starts, lengths, strict=True)):
            name, middle = (
                labeller.model.classes[int(answered[first])],
                times[first] + (length - step) / 2,
            )
            if length > (end - start) / _MOST_NAMES:
                wave.text(
                    middle,
                    0.07 + 0.06 * (row % 3),
                    name,
                    ha="center",
                    size=8,
                    transform=along,
                    clip_on=True,
                )
    entries = bars + _draw_margins(wave, times, margins, len(labeller.model.classes))
    if entries:
        wave.figure.legend(
            *zip(*entries, strict=True), loc="outside lower center", ncols=_MAX_LEGEND
        )


def _draw_margins(
    wave: Axes, times: Floats, margins: Floats, first_colour: int
) -> list[tuple[Artist, str]]:
    if not margins.shape[1]:
        return []
    axes = wave.twinx()
    lines = axes.plot(times, margins, linewidth=1.3)
    for colour, line in enumerate(lines, first_colour):
        line.set_color(f"C{colour}")
    names = [f"decision {index}" for index in range(len(lines))]
    if len(lines) == 1:
        lines[0].set_color("black")
        names = ["f − θ"]
    axes.axhline(0, color="black", linewidth=0.5, linestyle="--")
    reach = 1.2 * float(np.abs(margins).max(initial=0)) or 1.0
    axes.set(ylabel="f − θ", ylim=(-reach, reach))
    return [(line, name) for line, name in zip(lines[:_MAX_LEGEND], names, strict=False)]
