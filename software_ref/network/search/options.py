"""For each split and coding: the decisions worth their cost, with cross-validated losses."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np

from software_ref.arrays import Flags, Floats
from software_ref.coding import Coding
from software_ref.network.decision import Decision
from software_ref.network.search.grading import GAINS, Grader
from software_ref.network.search.rows import FOLDS, Rows
from software_ref.network.search.splits import ClassSplit
from software_ref.network.search.students import Student, Style, Terms, styles
from software_ref.network.search.teacher import Lesson

Item = TypeVar("Item")


class Option(NamedTuple):
    """A decision that could serve a split, with its cost and its loss."""

    cost: float
    loss: float
    decision: Decision
    style: Style
    fired: Flags  # by the same style's decisions on the speakers that they did not see


def pareto(
    items: Iterable[Item], key: Callable[[Item], tuple[float, float]], gain: float = 0
) -> list[Item]:
    """By rising cost, the items whose loss beats every cheaper one's by the share `gain`."""
    front: list[Item] = []
    for item in sorted(items, key=key):
        if not front or key(item)[1] < key(front[-1])[1] * (1 - gain):
            front.append(item)
    return front


@dataclass(frozen=True, eq=False)
class SearchSetup:
    """What the search for any split's decisions needs."""

    rows: Rows
    features: dict[str | None, Floats]  # for each kind of quantile, and for none
    graders: Sequence[Grader]
    cost: Callable[[Decision, Coding], float]
    moves: int  # of each annealing
    seed: int
    map: Callable[..., Iterable[Any]]  # runs the annealing, perhaps on several threads

    def options(self, split: ClassSplit, lesson: Lesson) -> dict[Coding, list[Option]]:
        """A decision's loss is its own on the training rows, plus how much its style overfits."""
        members, truth = split.rows(self.rows)
        learnt = self._learn(styles(self.rows), members, lesson.logits[-1], self.moves)
        options = {}
        for grader in self.graders:
            found = []
            for style, terms in learnt.items():
                grade = grader.grade(terms, truth, members)
                cost = self.cost(grade.decision, grader.coding)
                loss = float(grade.losses[members].sum())
                found.append(Option(cost, loss, grade.decision, style, grade.fired))
            options[grader] = _two_fronts(found)

        contenders = list(dict.fromkeys(o.style for found in options.values() for o in found))
        trainings = [members & (self.rows.folds != fold) for fold in range(FOLDS)]
        by_fold = [
            self._learn(
                contenders, training, lesson.logits[fold][training[members]], self.moves // 2
            )
            for fold, training in enumerate(trainings)
        ]

        def validated(option: Option, grader: Grader) -> Option:
            fired = np.zeros((GAINS, len(truth)), bool)
            optimism = 0.0
            for fold, training in enumerate(trainings):
                grade = grader.grade(by_fold[fold][option.style], truth, training)
                held_out = self.rows.folds == fold
                fired[:, held_out] = grade.fired[:, held_out]
                optimism += grade.losses[members & held_out].sum()
                optimism -= grade.losses[training].sum() / (FOLDS - 1)
            return option._replace(loss=option.loss + max(optimism, 0), fired=fired)

        return {
            grader.coding: [validated(option, grader) for option in found]
            for grader, found in options.items()
        }

    def _learn(
        self, wanted: list[Style], training: Flags, logits: Floats, moves: int
    ) -> dict[Style, Terms]:
        rounding = self.graders[len(self.graders) // 2].coding.step ** 2 / 12
        students = {
            kind: Student(self.rows, kind, self.features[kind][training], logits, rounding)
            for kind in {style.quantiles for style in wanted}
        }
        learnt = self.map(lambda s: students[s.quantiles].learn(s, moves, self.seed), wanted)
        return dict(zip(wanted, learnt, strict=True))


def _two_fronts(options: list[Option]) -> list[Option]:
    """The front and its runners-up, which may overfit less."""
    first = pareto(options, lambda option: (option.cost, option.loss), 0.005)
    taken = {option.decision for option in first}
    rest = (option for option in options if option.decision not in taken)
    return first + pareto(rest, lambda option: (option.cost, option.loss), 0.02)
