"""Matplotlib figures as inline SVG that takes its ink from the page, so that dark mode works."""

from collections.abc import Sequence
from xml.etree import ElementTree

from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from hwsim.report.content import Picture
from software_ref.plots.images import image_bytes, new_figure
from software_ref.text.names import digest

# Each is legible on white and on near-black.
WARM = "#e0620d", "#d6459b", "#b89500", "#c0504d"
COOL = "#2f7fe0", "#12a37f", "#8d6be0", "#5b9fb5"

_PIXELS_AN_INCH = 96
_LEAST_SPAN = 0.05  # of an accuracy axis, so that a flat curve looks flat
PAGE_STYLE = {"svg.fonttype": "none", "savefig.transparent": True}


def new_axes(height: float = 2.9) -> Axes:
    """Narrow enough to be read whole on a phone."""
    axes = new_figure(4.5, height).subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def accuracy_curves(label: str, *curves: dict[int, float]) -> Axes:
    """One or two curves of accuracy, against the quantity that `label` names."""
    axes = new_axes()
    for curve, colour, style in zip(curves, (COOL[0], WARM[0]), ("o-", "s--"), strict=False):
        axes.plot(list(curve), list(curve.values()), style, color=colour, markersize=3.5)
    low, high = axes.get_ylim()
    high = min(max(high, low + _LEAST_SPAN / 2), 1.004)
    axes.set(xlabel=label, ylabel="accuracy", ylim=(min(low, high - _LEAST_SPAN), high))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(color="grey", alpha=0.25)
    return axes


def picture(plot: Figure | Axes, caption: str, key: Sequence[tuple[str, str]] = ()) -> Picture:
    """A plot for the page. `key` pairs each colour with what it stands for."""
    figure = plot.get_figure(root=True)
    assert figure is not None
    text = image_bytes(figure, "svg", PAGE_STYLE).decode()
    root = ElementTree.fromstring(text)
    prefix = f"f{digest(text, caption)}-"  # ids are shared by the whole page
    for element in root.iter():
        element.tag = _local(element.tag)
        element[:] = [child for child in element if _local(child.tag) not in ("metadata", "style")]
        element.attrib = {
            _local(name): _on_page(_local(name), value, prefix) for name, value in element.items()
        }
    root.attrib = {"viewBox": root.attrib["viewBox"], "class": "plot"}
    svg = ElementTree.tostring(root, encoding="unicode")
    return Picture(Markup(svg), round(figure.get_figwidth() * _PIXELS_AN_INCH), caption, key)


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _on_page(attribute: str, value: str, prefix: str) -> str:
    if attribute == "id":
        return prefix + value
    if attribute in ("href", "clip-path"):
        return value.replace("#", f"#{prefix}")
    return value.replace("#000000", "currentColor")
