"""Train networks to a budget of real cells: search with an estimate, confirm by synthesis."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from gen.stream.cost import estimate_cells
from gen.verilog import build_core
from hwsim import programs
from hwsim.digital.synthesis import count_cells
from software_ref import catalogue
from software_ref.data import Spectra, load_data, load_utterances
from software_ref.errors import InputError
from software_ref.evaluation import evaluate
from software_ref.model import Model
from software_ref.model_file import model_json
from software_ref.network.model import Network, NetworkTraining
from software_ref.network.search import Design, search_front
from software_ref.network.search_options import DEFAULT_MAX_LEN
from software_ref.outputs import check_writable, write_files

_ESTIMATE_ERROR = 1.08  # the cost model is seldom further out than this


@dataclass(frozen=True)
class Front:
    """Networks by rising estimated cells, each better on the training speakers than the last."""

    designs: list[Design]
    data: Spectra
    _cells: dict[Network, int] = field(default_factory=dict)

    def cells(self, design: Design) -> int:
        if design.network not in self._cells:
            core = build_core(design.network, arch="stream")
            self._cells[design.network] = count_cells(core.verilog, core.top)
        return self._cells[design.network]

    def confirmed(self, design: Design, budget: int | None = None) -> Network:
        """The design's network, with its synthesised size and its scores on record."""
        scored = evaluate(design.network, self.data, "train")
        training = NetworkTraining(
            budget,
            self.cells(design),
            scored.frames,
            scored.errors,
            round(design.validation_accuracy, 6),
            self.data.split_seed or 0,
        )
        return replace(design.network, training=training)

    def best_within(self, budget: int | None) -> Network:
        """The best network whose stream core synthesises to at most `budget` cells."""
        if budget is None:
            return self.confirmed(self.designs[-1])
        hope = budget * _ESTIMATE_ERROR
        for place, design in reversed(list(enumerate(self.designs))):
            if design.cost <= hope or place < 2:
                if (cells := self.cells(design)) <= budget:
                    return self.confirmed(design, budget)
                # Neighbours share most of their decisions, and so most of this error.
                hope = min(hope, 1.03 * budget * design.cost / cells)
        smallest = min(self._cells.values())
        raise InputError(
            f"no network fits in {budget} cells: the smallest for these classes takes {smallest}; "
            f"ask for --cells {smallest} or more"
        )

    def sample(self, count: int = 14) -> list[Network]:
        """Confirmed networks spread along the whole front, by rising cells."""
        costs = np.array([design.cost for design in self.designs])
        targets = np.geomspace(costs[0], costs[-1], count)
        places = np.unique(np.abs(costs[:, None] - targets).argmin(axis=0))
        chosen = sorted((self.designs[place] for place in places), key=self.cells)
        return [self.confirmed(design) for design in chosen]


def train_for_cells(
    data: Spectra,
    classes: Sequence[str] | None = None,
    cells: int | None = None,
    *,
    max_len: int = DEFAULT_MAX_LEN,
    bits: int | None = None,
    jobs: int | None = None,
    seed: int = 0,
    progress: Callable[[float], None] = lambda done: None,
) -> tuple[Network, Front]:
    """The best network within `cells`, or at any size for None, and the front that it lies on."""
    if cells is not None and cells < 1:
        raise InputError(f"the budget must be a positive number of cells, got {cells}")
    programs.YOSYS.require()
    programs.NEXTPNR.require()
    designs = search_front(
        data,
        classes,
        estimate_cells,
        budget=cells or 0,
        max_len=max_len,
        bits=bits,
        jobs=jobs,
        seed=seed,
        progress=progress,
    )
    front = Front(designs, data)
    return front.best_within(cells), front


def retrain_shipped(
    folder: Path, progress: Callable[[float], None] = lambda done: None
) -> dict[str, Model]:
    """Train every shipped model on its corpus, and write the files into `folder`."""
    from software_ref.system.training import train_system

    data, sentences = load_data("esl"), load_utterances("timit-sample")
    check_writable(folder / f"{catalogue.SHIPPED[0]}.json")
    models = {name: recipe(data) for name, recipe in catalogue.RECIPES.items()}
    for done, (name, (classes, cells)) in enumerate(catalogue.NETWORKS.items(), 1):
        progress(done / (len(catalogue.NETWORKS) + 2))
        models[name] = train_for_cells(data, classes, cells)[0]
    models |= {name: recipe() for name, recipe in catalogue.CHAINS.items()}
    models[catalogue.SYSTEM] = train_system(sentences)
    files = {f"{name}.json": model_json(model) for name, model in models.items()}
    write_files(folder, files | {catalogue.TERMS_FILE.name: catalogue.TERMS_FILE.read_bytes()})
    return models
