"""Put each split's options together into the best network at every cost."""

import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from software_ref.coding import Coding, check_bits
from software_ref.compute.progress import Progress, no_progress
from software_ref.compute.workers import Workers, start_workers
from software_ref.data.spectra import Spectra
from software_ref.errors import InputError
from software_ref.front_end import FrontEnd
from software_ref.network.decision import Decision
from software_ref.network.joins import Branch, Tree
from software_ref.network.model import Network
from software_ref.network.neurons import Quantile
from software_ref.network.search.grading import GAINS, Grader, candidate_codings
from software_ref.network.search.options import Option, SearchSetup, pareto
from software_ref.network.search.rows import Rows, training_rows
from software_ref.network.search.splits import ClassSplit, Structure, easiest_first_tree, votes
from software_ref.network.search.teacher import Lesson, teach, teaching_features
from software_ref.network.search_options import DEFAULT_MAX_LEN, check_search_options

MAX_CLASSES = 64
MAX_VOTING_CLASSES = 10
_MOVES = 8_000_000  # of annealing for each style, shared among the splits
_WORTHWHILE = 0.002  # the share of the loss that a dearer network must save


class SizedNetwork(NamedTuple):
    """A network on the front, with its estimated cost."""

    network: Network
    cost: float
    loss: float  # the Brier loss of its decisions, for each frame
    validation_accuracy: float  # under gain, on training speakers held out in turn


def search_front(
    data: Spectra,
    classes: Sequence[str] | None,
    cost: Callable[[Network], float],
    *,
    budget: float = 0,
    max_len: int = DEFAULT_MAX_LEN,
    bits: int | None = None,
    jobs: int | None = None,
    seed: int = 0,
    progress: Progress = no_progress,
) -> list[SizedNetwork]:
    """Balanced networks by rising `cost`, each better on the training speakers than the last.

    A tree is always tried. Votes between all pairs are tried too if `budget` might allow them.
    """
    names = tuple(data.resolve_classes(classes))
    _check_request(names, max_len, bits, jobs, seed)
    rows = training_rows(data, names, max_len, seed)
    with start_workers(jobs) as workers:
        search = _Search(rows, names, data.front_end, cost, workers, progress)
        tree = easiest_first_tree(rows, names)
        search.open_setup(tree.splits, bits, seed)
        front = search.designs(tree)
        if (
            2 < len(names) <= MAX_VOTING_CLASSES
            and search.typical_cost(votes(names), front) <= budget
        ):
            # The two structures' losses count different decisions, so accuracy judges them.
            voters = search.designs(votes(names))
            best = max(design.validation_accuracy for design in front)
            front += [v for v in voters if v.cost > front[-1].cost and v.validation_accuracy > best]
    return front


def _check_request(
    names: Sequence[str], max_len: int, bits: int | None, jobs: int | None, seed: int
) -> None:
    if not 2 <= len(names) <= MAX_CLASSES:
        raise InputError(
            f"the network trainer takes 2 to {MAX_CLASSES} classes, got {len(names)}; "
            "choose them with --classes"
        )
    check_search_options(max_len, jobs)
    if seed < 0:
        raise InputError(f"the seed must not be negative, got {seed}")
    if bits is not None:
        check_bits(bits)


class _Search:
    def __init__(
        self,
        rows: Rows,
        names: tuple[str, ...],
        front_end: FrontEnd,
        cost: Callable[[Network], float],
        workers: Workers,
        progress: Progress,
    ) -> None:
        self.rows, self.names, self.front_end = rows, names, front_end
        self.cost, self.workers, self.progress = cost, workers, progress
        self.features = teaching_features(rows)
        self.lessons: dict[ClassSplit, Lesson] = {}
        self.options: dict[ClassSplit, dict[Coding, list[Option]]] = {}

    def open_setup(self, splits: list[ClassSplit], bits: int | None, seed: int) -> None:
        """The codings on offer follow from which bands matter to these splits."""
        self._teach(splits)
        shares = [lesson.relevance / lesson.relevance.sum() for lesson in self.lessons.values()]
        codings = candidate_codings(self.rows, np.sum(shares, axis=0), bits)
        kinds: list[tuple[str | None, list[Quantile]]] = [(None, []), *self.rows.quantiles.items()]
        self.setup = SearchSetup(
            self.rows,
            {kind: self.rows.features(quantiles) for kind, quantiles in kinds},
            [Grader(self.rows, coding) for coding in codings],
            self._cost_alone,
            max(_MOVES // max(len(splits), 4), _MOVES // 20),
            seed,
            self.workers.map,
        )

    def designs(self, structure: Structure) -> list[SizedNetwork]:
        self._teach(structure.splits)
        for done, split in enumerate(structure.splits):
            self.progress(done / len(structure.splits))
            if split not in self.options:
                self.options[split] = self.setup.options(split, self.lessons[split])
        found = []
        for coding in self.options[structure.splits[0]]:
            for chosen in _best_mixes([self.options[split][coding] for split in structure.splits]):
                decisions = tuple(option.decision for option in chosen)
                network = Network(decisions, structure.join, self.names, self.front_end, coding)
                loss = sum(option.loss for option in chosen) / len(self.rows.labels)
                accuracy = _accuracy(network, chosen, self.rows)
                found.append(SizedNetwork(network, self.cost(network), loss, accuracy))
        return pareto(found, lambda design: (design.cost, design.loss), _WORTHWHILE)

    def typical_cost(self, structure: Structure, front: list[SizedNetwork]) -> float:
        """What a structure would cost with decisions like those in the middle of `front`."""
        model = front[len(front) // 2].network
        decisions = itertools.islice(itertools.cycle(model.decisions), len(structure.splits))
        return self.cost(replace(model, decisions=tuple(decisions), join=structure.join))

    def _teach(self, splits: list[ClassSplit]) -> None:
        def lesson(split: ClassSplit) -> Lesson:
            members, truth = split.rows(self.rows)
            folds = self.rows.folds[members]
            return teach(self.features[members], self.rows.bands, truth[members], folds)

        new = [split for split in splits if split not in self.lessons]
        self.lessons.update(zip(new, self.workers.map(lesson, new), strict=True))

    def _cost_alone(self, decision: Decision, coding: Coding) -> float:
        join = Tree((Branch(*self.names[:2]),))
        return self.cost(Network((decision,), join, self.names[:2], self.front_end, coding))


def _best_mixes(choices: Sequence[Sequence[Option]]) -> list[tuple[Option, ...]]:
    """One option for each split. Costs and losses nearly add, so fronts merge one by one."""
    mixes: list[tuple[float, float, tuple[Option, ...]]] = [(0.0, 0.0, ())]
    for options in choices:
        grown = (
            (cost + o.cost, loss + o.loss, (*mix, o)) for cost, loss, mix in mixes for o in options
        )
        mixes = pareto(grown, lambda mix: mix[:2], _WORTHWHILE / 2)
    return [mix for _, _, mix in mixes]


def _accuracy(network: Network, chosen: Sequence[Option], rows: Rows) -> float:
    fired = np.column_stack([option.fired.ravel() for option in chosen]).astype(np.int64)
    return float(
        np.mean(network.join.choose(fired, network.classes) == np.tile(rows.labels, GAINS))
    )
