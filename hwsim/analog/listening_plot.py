"""Plot what a chain did with a recording, over its labels."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from hwsim.analog.listening import Listening
from software_ref.plots.images import new_figure, plot_style

_MAX_DECISIONS = 6
_MAX_LABELS = 120
_REFERENCE: dict[str, Any] = {"color": "0.75", "linewidth": 3.0}


@plot_style()
def plot_listening(heard: Listening) -> Figure:
    """The circuit in colour, over the reference in grey."""
    excerpt, reference, circuit = heard.excerpt, heard.reference, heard.circuit
    figure = new_figure(12, 7)
    panels = figure.subplots(4, sharex=True, height_ratios=(2, 2, 3, 1.3))
    wave, discriminant, change, switch = panels
    figure.suptitle(f"{excerpt.recording.path.name}: {heard.chain.core.model.headline}")
    wave.plot(reference.times, heard.sound, color="0.3", linewidth=0.4)
    wave.set(ylabel="sound\n(full scale 1)", xlim=(excerpt.start, excerpt.start + excerpt.seconds))
    discriminant.set_ylabel("discriminant f − θ\n(log units)")
    change.set_ylabel("differentiator\n(log units)")
    switch.set(ylabel="switch\n(share on)", xlabel="time (s)", ylim=(-0.12, 1.12))

    decisions = circuit.change.shape[1]
    shown = range(min(decisions, _MAX_DECISIONS))
    for axes, name in ((discriminant, "discriminant"), (change, "change"), (switch, "switch")):
        axes.plot(reference.times, getattr(reference, name)[:, shown], **_REFERENCE)
        for index in shown:
            axes.plot(circuit.times, getattr(circuit, name)[:, index], f"C{index}", linewidth=1)
    threshold = heard.chain.design.detector.threshold
    for axes, level in ((discriminant, 0), (change, threshold), (change, -threshold)):
        axes.axhline(level, color="black", linewidth=0.5, linestyle="--")
    _draw_events(change, heard, shown)
    _draw_labels(list(panels), heard)

    names = [f"circuit, decision {index} of {decisions}" for index in shown]
    entries = [
        (Line2D([], [], **_REFERENCE), "reference"),
        *((Line2D([], [], color=f"C{k}"), names[k] if decisions > 1 else "circuit") for k in shown),
        (Line2D([], [], color="C0", marker="^", linestyle=""), "rising event"),
        (Line2D([], [], color="C0", marker="v", linestyle=""), "falling event"),
    ]
    figure.legend(*zip(*entries, strict=True), loc="outside lower center", ncols=5)
    return figure


def _draw_events(axes: Axes, heard: Listening, shown: range) -> None:
    peaks = (np.abs(trace.change).max() for trace in (heard.reference, heard.circuit))
    reach = 1.15 * max(*peaks, heard.chain.design.detector.threshold)
    axes.set_ylim(-1.15 * reach, 1.15 * reach)
    for trace, size in ((heard.reference, 11), (heard.circuit, 5)):
        events = trace.events
        for index in shown:
            colour = f"C{index}" if trace is heard.circuit else _REFERENCE["color"]
            for rising, marker, height in ((True, "^", reach), (False, "v", -reach)):
                times = [event.seconds for event in events if event[1:] == (index, rising)]
                axes.plot(times, [height] * len(times), marker, color=colour, markersize=size)


def _draw_labels(panels: list[Axes], heard: Listening) -> None:
    start, end = panels[0].get_xlim()
    segments = [s for s in heard.excerpt.segments or [] if s.end > start and s.start < end]
    for axes in panels:
        along = axes.get_xaxis_transform()
        axes.vlines(
            heard.excerpt.boundaries,
            0,
            1,
            transform=along,
            color="tab:red",
            linewidth=0.5,
            alpha=0.5,
        )
    along = panels[0].get_xaxis_transform()
    for place, (first, last, label) in enumerate(segments if len(segments) <= _MAX_LABELS else []):
        middle, height = (max(first, start) + min(last, end)) / 2, 1.03 + 0.11 * (place % 2)
        panels[0].text(middle, height, label, ha="center", color="tab:red", transform=along)
