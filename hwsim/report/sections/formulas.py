"""Each decision's neurons over the spectra of the classes that it parts, and its scores."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from hwsim.report.content import (
    Block,
    Folded,
    Heading,
    Listing,
    Paragraph,
    Picture,
    Repeat,
    Result,
    Row,
    Table,
    counted,
    not_run,
)
from hwsim.report.figures import COOL, WARM, new_axes, picture
from hwsim.report.sections import detector
from hwsim.report.subject import Subject
from software_ref.arrays import Floats
from software_ref.data.classes import class_indices
from software_ref.front_end import FrontEnd
from software_ref.network import ArgMax, Decision, Network, network_of
from software_ref.plots.images import new_figure

MOST_DRAWN = 16
_MOST_FRAMES = 5000  # of a class, evenly spaced: more would not change a picture
_BARS = 40


class Group(NamedTuple):
    """The frames of some classes, drawn in one colour."""

    label: str
    colour: str
    frames: Floats


def run(subject: Subject) -> Result:
    """What the model computes, drawn over the data."""
    model = subject.model
    if subject.detector:
        return detector.description(subject.detector)
    if not (network := network_of(model)):
        return not_run("This kind of model has no formulas over a frame's bins.")
    frames = _frames_by_class(subject)
    several = len(network.decisions) > 1
    blocks: list[Block] = [
        Paragraph(
            "sN is bin N, counted from 1; max2 is the second largest of a range, and min3 the "
            "third smallest. A score equal to its threshold is not above it."
        )
    ]
    if model is not network:
        blocks += [Listing([model.headline]), Paragraph("Hardware computes it in codes:")]
    for index, (decision, rule) in enumerate(zip(network.decisions, network.rules, strict=True)):
        blocks += [*[Heading(f"Decision {index}")] * several, Listing([rule])]
        no, yes = sides(network, index)
        groups = _groups(no, COOL, frames) + _groups(yes, WARM, frames)
        if groups and index < MOST_DRAWN:
            spectra = _spectra(decision, groups, network.front_end)
            blocks.append(Row([spectra, _histogram(decision, groups, network)]))
    if len(network.decisions) > MOST_DRAWN:
        blocks.append(Paragraph(f"Only the first {MOST_DRAWN} decisions are drawn."))
    neurons = sorted(network.neurons, key=lambda neuron: (neuron.first, neuron.last))
    rows = [(str(neuron), neuron.describe(network.front_end)) for neuron in neurons]
    table = Table(["neuron", "reads"], rows, numeric=False)
    blocks.append(table if len(rows) <= 6 else Folded(f"The {len(rows)} neurons", [table]))
    summary = f"{counted(len(network.decisions), 'decision')} on {counted(len(rows), 'neuron')}."
    repeat = Repeat(subject.section_alone("formulas"))
    return Result("done", summary, blocks, [repeat], {"formula": model.facts()["formula"]})


def sides(network: Network, index: int) -> tuple[list[str], list[str]]:
    """The classes that a decision speaks for when it does not fire, and when it does."""
    join, classes = network.join, network.classes
    if isinstance(join, ArgMax):
        return [name for name in classes if name != classes[index]], [classes[index]]

    def reached(start: str | int) -> set[str | int]:
        found = {start}
        for number, branch in enumerate(join.branches):  # a branch leads only to later ones
            if number in found:
                found |= {branch.no, branch.yes}
        return found

    no, yes = reached(join.branches[index].no), reached(join.branches[index].yes)
    # A class that lies down both branches is shown once.
    return [name for name in classes if name in no - yes], [name for name in classes if name in yes]


def _frames_by_class(subject: Subject) -> dict[str, Floats]:
    data, classes = subject.spectra, subject.model.classes
    rows = np.flatnonzero(data.chosen(subject.split, data.classes_of(subject.model)))
    truth = class_indices(data.labels[rows], data.spelling_of(classes))
    own = {name: rows[truth == index] for index, name in enumerate(classes)}
    return {
        name: data.values[kept[:: 1 + len(kept) // _MOST_FRAMES]]
        for name, kept in own.items()
        if len(kept)
    }


def _groups(names: list[str], colours: Sequence[str], frames: dict[str, Floats]) -> list[Group]:
    names = [name for name in names if name in frames]
    if len(names) <= 3:
        return [Group(name, colours[k], frames[name]) for k, name in enumerate(names)]
    listed = ", ".join(names[:8]) + ", …" * (len(names) > 8)
    pooled = np.concatenate([frames[name] for name in names])
    return [Group(f"{len(names)} classes: {listed}", colours[0], pooled)]


def _spectra(decision: Decision, groups: list[Group], front_end: FrontEnd) -> Picture:
    figure = new_figure(4.5, 3.3)
    axes, strip = figure.subplots(2, sharex=True, height_ratios=[4, 1])
    bins = np.arange(1, front_end.bins + 1)
    for group in groups:
        low, middle, high = np.percentile(group.frames, [25, 50, 75], axis=0)
        axes.fill_between(bins, low, high, color=group.colour, alpha=0.14, linewidth=0)
        axes.plot(bins, middle, color=group.colour, linewidth=1.2)
    for term in decision.terms:
        neuron, colour = term.neuron, WARM[0] if term.weight > 0 else COOL[0]
        ends = neuron.first - 0.5, neuron.last + 0.5
        axes.axvspan(*ends, color=colour, alpha=0.13, linewidth=0.6)
        strip.fill_between(ends, term.weight, color=colour, alpha=0.75, linewidth=0.8)
        if len(decision.terms) == 2:  # more marks than a pair's would hide the spectra
            for group in groups:
                level = np.median(neuron(group.frames)) / neuron.gain
                axes.plot(ends, [level, level], "|-", color=group.colour, linewidth=2.5)
    reach = max(abs(term.weight) for term in decision.terms)
    strip.axhline(0, color="black", linewidth=0.6)
    strip.set(xlabel="bin", ylabel="weight", yticks=[-reach, reach])
    strip.set(ylim=(-1.5 * reach, 1.5 * reach), xlim=(-0.01 * len(bins), 1.01 * len(bins) + 0.5))
    axes.set(ylabel="input")
    _mark_bins(axes, front_end)
    caption = "Each class's median spectrum and quartiles, with the bins added and subtracted."
    if len(decision.terms) == 2:
        caption += " A thick bar is the neuron's median for that class."
    return picture(figure, caption, [(group.colour, group.label) for group in groups])


def _mark_bins(axes: Axes, front_end: FrontEnd) -> None:
    step = 1 << (front_end.bins // 6).bit_length()  # an FFT's bins then lie at round frequencies
    ticks = sorted({1, *range(step, front_end.bins + 1, step)})
    axes.set_xticks(ticks)
    if front_end.hertz(1) is not None:
        above = axes.secondary_xaxis("top")
        hertz = [front_end.hertz(tick) or 0 for tick in ticks]
        above.set_xticks(
            ticks, [f"{value:.0f}" if value > 20 else f"{value:.2g}" for value in hertz]
        )
        above.set_xlabel("Hz")


def _histogram(decision: Decision, groups: list[Group], network: Network) -> Picture:
    scores = [decision.score(network.encode(group.frames)) for group in groups]
    low, high = min(map(np.min, scores)), max(map(np.max, scores))
    # Bars hold whole codes, and none straddles the threshold.
    width = 1 + (high - low) // _BARS
    first = low - 0.5 - (low - decision.threshold - 1) % width
    edges = np.arange(first, high + width, width)
    axes = new_axes(3.3)
    for group, own in zip(groups, scores, strict=True):
        shares = 100 * np.histogram(own, edges)[0] / len(own)
        axes.stairs(shares, edges, fill=True, color=group.colour, alpha=0.25)
        axes.stairs(shares, edges, color=group.colour, linewidth=1.2)
    axes.axvline(decision.threshold + 0.5, color="black", linewidth=1, linestyle="--")
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.set(xlabel="score in codes", ylabel="share of the class's frames (%)")
    role = "offset" if isinstance(network.join, ArgMax) else "threshold"
    return picture(axes, f"The score of each frame. The dashed line is the {role}.")
