"""Train networks to a budget of real cells: search with an estimate, confirm by synthesis."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from hwsim import programs
from software_ref.compute.progress import Progress, no_progress
from software_ref.data import Dataset, teaching
from software_ref.errors import InputError, option
from software_ref.evaluation import evaluate
from software_ref.network.model import Network, NetworkTraining
from software_ref.network.search_options import DEFAULT_MAX_LEN

if TYPE_CHECKING:
    from software_ref.network.search import SizedNetwork

_ESTIMATE_ERROR = 1.08  # the cost model is seldom further out than this


@dataclass(frozen=True)
class Front:
    """Networks by rising estimated cells, each better on the training speakers than the last."""

    designs: list["SizedNetwork"]
    data: Dataset
    _cells: dict[Network, int] = field(default_factory=dict)

    def cells(self, design: "SizedNetwork") -> int:
        """The logic cells of the design's stream core, by synthesis."""
        from gen.verilog import build_core
        from hwsim.digital.synthesis import count_cells

        if design.network not in self._cells:
            core = build_core(design.network, arch="stream")
            self._cells[design.network] = count_cells(core.verilog, core.top)
        return self._cells[design.network]

    def confirmed(self, design: "SizedNetwork", budget: int | None = None) -> Network:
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
        return self.data.recorded_in(replace(design.network, training=training))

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
            f"ask for {option('cells', smallest)} or more"
        )

    def sample(self, count: int = 14) -> list[Network]:
        """Confirmed networks spread along the whole front, by rising cells."""
        costs = np.array([design.cost for design in self.designs])
        targets = np.geomspace(costs[0], costs[-1], count)
        places = np.unique(np.abs(costs[:, None] - targets).argmin(axis=0))
        chosen = sorted((self.designs[place] for place in places), key=self.cells)
        return [self.confirmed(design) for design in chosen]


def train_for_cells(
    data: Dataset,
    classes: Sequence[str] | None = None,
    cells: int | None = None,
    *,
    max_len: int = DEFAULT_MAX_LEN,
    bits: int | None = None,
    jobs: int | None = None,
    seed: int = 0,
    progress: Progress = no_progress,
) -> tuple[Network, Front]:
    """The best network within `cells`, or at any size for None, and the front that it lies on.

    `cells` counts the stream core's logic cells, without a front end. A network of recordings
    learns from frames made up to 30 dB louder or softer. `hwsim.train` explains the rest.
    """
    from gen.stream.cost import estimate_cells
    from software_ref.network.search import search_front
    from software_ref.network.search.front import MAX_CLASSES

    if cells is not None and cells < 1:
        raise InputError(f"the budget must be a positive number of cells, got {cells}")
    names = data.resolve_classes(classes)
    if len(names) > MAX_CLASSES:  # before hours of sound are read
        raise InputError(
            f"{len(names)} classes are over the limit of {MAX_CLASSES} for a network; choose some "
            f"with {option('classes')}, or use {option('kind', 'conceptor')}"
        )
    programs.YOSYS.require()
    programs.NEXTPNR.require()
    taught = frames = data.spectra(names, progress=progress)
    if is_at_any_level(data):
        taught = teaching.teaching_frames(frames, seed)
        bits = teaching.BITS if bits is None and cells is None else bits
    designs = search_front(
        taught,
        names,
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


def is_at_any_level(data: Dataset) -> bool:
    """Whether nobody has controlled the data's level, as in recordings other than TIMIT's."""
    return data.has_sound and not data.recordings()[0].sentence
