"""Write a front of accuracy against cells: its models, a table and a plot."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from matplotlib.ticker import PercentFormatter

from hwsim.digital.targets import LOGIC_TARGET
from software_ref.model_file import model_json
from software_ref.network.model import Network
from software_ref.outputs import write_files
from software_ref.plots.images import image_bytes, new_figure, plot_style


class _Point(NamedTuple):
    cells: int
    validated: float
    trained: float

    @classmethod
    def of(cls, network: Network) -> "_Point":
        record = network.training
        if record is None or record.cells is None or record.validation_accuracy is None:
            raise ValueError("a front holds networks that were trained to a size")
        return cls(record.cells, record.validation_accuracy, 1 - record.errors / record.frames)


def write_front(folder: Path, networks: Sequence[Network], chosen: Network) -> None:
    """Write each network as network-CELLS.json, with front.csv and front.png."""
    by_cells = {_Point.of(network).cells: network for network in [*networks, chosen]}
    files: dict[str, str | bytes] = {}
    points = []
    rows = ["file,cells,bits,decisions,neurons,validation_accuracy,training_accuracy"]
    for cells, network in sorted(by_cells.items()):
        name, point = f"network-{cells}.json", _Point.of(network)
        files[name] = model_json(network)
        points.append(point)
        rows.append(
            f"{name},{cells},{network.coding.bits},{len(network.decisions)},{len(network.neurons)},"
            f"{point.validated:.4f},{point.trained:.4f}"
        )
    files["front.csv"] = "\n".join(rows) + "\n"
    budget = chosen.training.budget if chosen.training else None
    files["front.png"] = _plot(points, _Point.of(chosen), budget)
    write_files(folder, files)


@plot_style()
def _plot(points: Sequence[_Point], chosen: _Point, budget: int | None) -> bytes:
    figure = new_figure(6.4, 4)
    axes = figure.subplots()
    cells, validated, trained = zip(*points, strict=True)
    axes.plot(cells, trained, ".:", color="grey", label="training frames")
    axes.plot(cells, validated, "o-", label="held-out training speakers, under gain")
    axes.plot(chosen.cells, chosen.validated, "*", markersize=16, label="chosen")
    if budget is not None and budget <= cells[-1]:
        axes.axvline(budget, color="black", linewidth=0.8, label="budget")
    axes.set(xlabel=f"{LOGIC_TARGET.family.name} cells of the stream core", ylabel="accuracy")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    return image_bytes(figure)
