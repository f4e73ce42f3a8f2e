"""Figures 2 to 4 of the quantile paper, drawn from our results."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from software_ref.audio.label_reading import read_labels
from software_ref.audio.segments import Segment
from software_ref.data.utterance import Utterance
from software_ref.plots.images import new_figure, plot_style
from software_ref.plots.prediction import plot_prediction
from software_ref.prediction import Labeller
from software_ref.reproduction.quantile_results import EXAMPLE_1, Scored

_WORD_HOP = 32
_WORD_MARGIN = 0.04  # seconds


@plot_style()
def success_rates(z: dict[str, list[Scored]]) -> Figure:
    """Figure 2."""
    figure = new_figure(12, 5)
    for axes, (pair, series) in zip(
        figure.subplots(2, 5, sharex=True).flat, z.items(), strict=True
    ):
        lengths = range(1, len(series) + 1)
        axes.plot(lengths, [100 - 100 * s.train.error_rate for s in series], "o-", ms=3)
        axes.plot(lengths, [100 - 100 * s.test.error_rate for s in series], "s--", ms=3)
        axes.set_title(pair)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    figure.legend(["training", "test"], loc="outside upper right", ncols=2)
    figure.suptitle("Figure 2: the best Z classifiers")
    figure.supxlabel("longest range (bins)")
    figure.supylabel("success (%)")
    return figure


@plot_style()
def ranges(pair: str, series: list[Scored]) -> Figure:
    """Figure 3."""
    figure = new_figure(9, 4.5)
    axes = figure.subplots()
    first, second = series[0].model.classes
    for side, (colour, name) in enumerate((("C0", second), ("C1", first))):
        neurons = [scored.model.neurons[side] for scored in series]
        lengths = range(1, len(series) + 1)
        widths, lefts = [n.length for n in neurons], [n.first - 0.5 for n in neurons]
        axes.barh(lengths, widths, 0.6, lefts, color=colour, label=f"the larger in {name}")
        places = [neuron.first + neuron.rank - 1 for neuron in neurons]
        axes.scatter(places, lengths, 22, "white", edgecolors="black", linewidths=0.6, zorder=3)
    spacing = series[0].model.front_end.hertz(1) or 1.0
    hertz = axes.secondary_xaxis(
        "top", (lambda at: np.multiply(at, spacing), lambda at: np.divide(at, spacing))
    )
    hertz.set_xlabel("Hz")
    axes.use_sticky_edges = False
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="bin; the circle is the rank, with the maximum at the right")
    axes.set(ylabel="longest range (bins)", title=f"Figure 3: the best Z classifiers of {pair}")
    axes.legend()
    return figure


def word(utterances: list[Utterance]) -> Figure:
    """Figure 4: Example 1 over the word whose dcl and iy are longest."""
    words = [
        (utterance, word, [p for p in utterance.segments if word.start <= p.start < word.end])
        for utterance in utterances
        for word in read_labels(utterance.recording.path.with_suffix(".wrd"), utterance.recording)
    ]
    utterance, (start, end, text), phones = max(words, key=lambda entry: _shorter(entry[2]))
    labeller = Labeller(EXAMPLE_1, utterance.recording.path, _WORD_HOP)
    figure = plot_prediction(labeller, max(start - _WORD_MARGIN, 0), end + _WORD_MARGIN, phones)
    figure.suptitle(f'Figure 4: Example 1 over "{text}", said by {utterance.speaker}')
    return figure


def _shorter(phones: list[Segment]) -> float:
    """The length of the shorter of the example's two phones, or 0 if one is missing."""
    return min(
        max((phone.end - phone.start for phone in phones if phone.label == name), default=0.0)
        for name in EXAMPLE_1.classes
    )
