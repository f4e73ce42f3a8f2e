"""Figures 3.1, 4.1 to 4.4 and A.1 to A.4 of the conceptor thesis, drawn from our results."""

from itertools import combinations_with_replacement

import numpy as np
from matplotlib.figure import Figure

from software_ref.conceptor import algebra
from software_ref.conceptor.thesis.evidence import APERTURES, energies
from software_ref.conceptor.thesis.snippets import Snippets
from software_ref.plots.images import new_figure, plot_style
from software_ref.reproduction import conceptor_published as published
from software_ref.reproduction.conceptor_results import Diagnostics, ThesisResults

_PHONES_SHOWN = 10


@plot_style()
def all_figures(results: ThesisResults) -> list[Figure]:
    """The thesis's figures, in its order."""
    training, test = results.corpus.whole
    groups = enumerate(results.group_changes.items(), 1)
    return [
        _gradients(results.diagnostics, training),
        *(_group_changes(number, name, changes) for number, (name, changes) in groups),
        _distribution(training, 0),
        _distribution(test, 1),
        _losses(results.diagnostics),
        _similarities(results.diagnostics, training),
    ]


def _gradients(diagnostics: Diagnostics, training: Snippets) -> Figure:
    figure = new_figure(11, 4.2)
    shown = np.sort(
        np.random.default_rng(0).permutation(np.flatnonzero(training.counts))[:_PHONES_SHOWN]
    )
    spectra = {
        "class conceptors": diagnostics.class_energies,
        "bias conceptors": [energies(r) for r in diagnostics.state_correlations],
    }
    for axes, (title, of_class) in zip(figure.subplots(1, 2), spectra.items(), strict=True):
        for index in shown:
            gradient = algebra.norm_gradient(of_class[index], APERTURES)
            label = f"{training.classes[index]} ({training.counts[index]})"
            axes.plot(
                np.log2(APERTURES), gradient, "o-", markevery=[gradient.argmax()], label=label
            )
        axes.set(title=title, xlabel="log₂ γ", ylabel="∇(γ)")
    axes.legend(title="phone (snippets)", fontsize="small")
    figure.suptitle("Figure 3.1: the ∇-rule takes the aperture at each dot")
    return figure


def _group_changes(number: int, group: str, changes: dict[str, list[float]]) -> Figure:
    panels = changes | {"thesis: mean of three": [*map(float, published.GROUP_CHANGES[group])]}
    figure = new_figure(12.5, 3.2)
    limit = max(np.abs(list(panels.values())).max(), 1)
    for axes, (title, values) in zip(
        figure.subplots(1, len(panels), sharey=True), panels.items(), strict=True
    ):
        matrix = np.reshape(values, (2, 2))
        axes.imshow(matrix * [[1, -1], [-1, 1]], cmap="RdBu", vmin=-2 * limit, vmax=2 * limit)
        for (row, column), value in np.ndenumerate(matrix):
            text = (
                f"{published.OUTCOMES[2 * row + column].replace(' ', chr(10))}\n{round(value):+d}"
            )
            axes.text(column, row, text, ha="center", va="center")
        axes.set(title=title, xticks=[], yticks=[])
    phones = ", ".join(published.GROUPS[group])
    figure.suptitle(
        f"Figure 4.{number}: change from unbiased, in snippets; {group} ({phones}). Blue is better"
    )
    return figure


def _distribution(snippets: Snippets, side: int) -> Figure:
    """`side` is 0 for training and 1 for test."""
    figure = new_figure(12, 4)
    axes = figure.subplots()
    ours = dict(zip(snippets.classes, snippets.counts, strict=True))
    theirs = {phone: counts[side] for phone, counts in published.COUNTS.items()}
    phones = sorted({*ours, *theirs})
    for shift, name, counts in ((-0.2, "ours", ours), (0.2, "thesis", theirs)):
        shares = [100 * counts.get(phone, 0) / sum(counts.values()) for phone in phones]
        axes.bar(np.arange(len(phones)) + shift, shares, 0.4, label=name)
    axes.set_xticks(range(len(phones)), phones, rotation=90)
    axes.set(
        title=f"Figure A.{side + 1}: {('training', 'test')[side]} snippets", ylabel="share (%)"
    )
    axes.margins(x=0.01)
    axes.legend()
    return figure


def _losses(diagnostics: Diagnostics) -> Figure:
    figure = new_figure(7, 4)
    axes = figure.subplots()
    epochs = range(1, len(diagnostics.losses) + 1)
    axes.plot(epochs, diagnostics.losses, "o-", ms=3, label=["training", "validation"])
    axes.set(xlabel="epoch", ylabel="mean squared error", xticks=epochs)
    axes.set_title(
        "Figure A.3: the membership network\n"
        f"{diagnostics.memberships_above_one:.0%} of its targets lie above its sigmoid's range"
    )
    axes.legend()
    return figure


def _similarities(diagnostics: Diagnostics, training: Snippets) -> Figure:
    present = np.flatnonzero(training.counts)
    conceptors = [algebra.from_correlation(r) for r in diagnostics.state_correlations[present]]
    matrix = np.empty((len(present), len(present)))
    for i, j in combinations_with_replacement(range(len(present)), 2):
        matrix[i, j] = matrix[j, i] = algebra.similarity(conceptors[i], conceptors[j])
    figure = new_figure(10, 9)
    axes = figure.subplots()
    figure.colorbar(axes.imshow(matrix, cmap="coolwarm"), shrink=0.7)
    phones = [training.classes[index] for index in present]
    axes.set_xticks(range(len(phones)), phones, rotation=90, fontsize=8)
    axes.set_yticks(range(len(phones)), phones, fontsize=8)
    axes.set_title(
        "Figure A.4: similarity of the bias conceptors at α = 1\n"
        f"the least is {matrix.min():.3f} (thesis: about {published.LEAST_SIMILARITY})"
    )
    return figure
