"""A scikit-learn classifier of whole sequences that needs no tuning."""

from collections.abc import Callable, Iterable
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from software_ref.arrays import Floats, Integers
from software_ref.conceptor.sequences.checks import checked_labels, checked_sequences, table_width
from software_ref.conceptor.sequences.description import Describer, Description, joined
from software_ref.conceptor.sequences.weighing import (
    KINDS,
    ClassLearner,
    EvidenceWeigher,
    LearnedClass,
)
from software_ref.errors import InputError

_BATCH = 1024
_LIMITS = {"neurons": (1, 2000), "max_examples": (1, 10_000), "random_state": (0, 2**32)}


class ConceptorClassifier(ClassifierMixin, BaseEstimator):
    """Classifies (time × channels) arrays, or 1-D series, of any lengths.

    `neurons` is the size of each reservoir, and `random_state` seeds them. Training costs the cube
    of the number of examples, so beyond `max_examples` the largest classes are thinned at random.
    After `fit`, `weights_` says how much each kind of evidence counts.

    Example:
        model = ConceptorClassifier().fit([rising, falling], ["up", "down"])
        model.predict([another])
    """

    def __init__(self, neurons: int = 48, max_examples: int = 3000, random_state: int = 0) -> None:
        self.neurons = neurons
        self.max_examples = max_examples
        self.random_state = random_state

    def fit(self, sequences: Iterable[ArrayLike], y: ArrayLike) -> Self:
        """Learn afresh. `y` has a label for each sequence: a string or a whole number."""
        return self._learn(sequences, y, afresh=True)

    def partial_fit(
        self, sequences: Iterable[ArrayLike], y: ArrayLike, classes: ArrayLike | None = None
    ) -> Self:
        """Learn new classes, or more examples of known ones. The rest keep their conceptors.

        `classes` is scikit-learn's, and is not needed: a class exists once it has an example.
        """
        return self._learn(sequences, y, afresh=not hasattr(self, "classes_"))

    def add_class(self, sequences: Iterable[ArrayLike], label: str | float) -> Self:
        """Learn one new class from its own examples alone."""
        if label in getattr(self, "classes_", np.array([])).tolist():
            raise InputError(f"{label!r} is a class already; give it more examples by partial_fit")
        arrays = checked_sequences(sequences, getattr(self, "n_channels_", None))
        return self.partial_fit(arrays, [label] * len(arrays))

    def predict(self, sequences: Iterable[ArrayLike]) -> NDArray[Any]:
        """The likeliest class of each sequence."""
        best = self._apply(EvidenceWeigher.scores, sequences).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def predict_proba(self, sequences: Iterable[ArrayLike]) -> Floats:
        """Probabilities, as sequences × classes."""
        return np.exp(self._apply(EvidenceWeigher.scores, sequences))

    def decision_function(self, sequences: Iterable[ArrayLike]) -> Floats:
        """Log probabilities; for two classes, as in scikit-learn, the second's less the first's."""
        scores = self._apply(EvidenceWeigher.scores, sequences)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def evidence(self, sequences: Iterable[ArrayLike]) -> dict[str, Floats]:
        """Each kind of evidence before it is weighed, as sequences × classes."""
        found = self._apply(EvidenceWeigher.evidence, sequences, len(KINDS))
        return {kind: found[..., index] for index, kind in enumerate(KINDS)}

    def _apply(
        self,
        judge: Callable[[EvidenceWeigher, Description], Floats],
        given: Iterable[ArrayLike],
        *more: int,
    ) -> Floats:
        check_is_fitted(self)
        sequences = self._checked(given)
        found = np.empty((len(sequences), len(self.classes_), *more))
        for first in range(0, len(sequences), _BATCH):
            batch = slice(first, first + _BATCH)
            found[batch] = judge(self._weigher, self._describer.describe(sequences[batch]))
        return found

    def _learn(self, given: Iterable[ArrayLike], labels: ArrayLike, afresh: bool) -> Self:
        """Nothing is stored until all has gone well."""
        self._check_settings()
        known: dict[Any, LearnedClass] = {} if afresh else dict(self._known)
        sequences = checked_sequences(given, None) if afresh else self._checked(given)
        if not sequences:
            raise InputError("the list of sequences is empty; a class needs at least one example")
        names, index = np.unique(checked_labels(labels, len(sequences), known), return_inverse=True)
        counts = {name: len(each.examples.steps) for name, each in known.items()}
        largest = max(counts.values(), default=1)
        for name, count in zip(names.tolist(), np.bincount(index), strict=True):
            counts[name] = counts.get(name, 0) + count
        quota = max(_quota(np.array([*counts.values()]), self.max_examples), largest)

        random = np.random.default_rng([self.random_state, sum(counts.values())])
        rows = np.concatenate(
            [_thinned(np.flatnonzero(index == c), quota, random) for c in range(len(names))]
        )
        shapes = {sequence.shape for sequence in sequences}
        sequences, index = [sequences[row] for row in rows], index[rows]
        if afresh:
            describer = Describer.fitted_to(sequences, self.neurons, self.random_state)
        else:
            describer = self._describer.with_scales_for(sequences)
        described = describer.describe(sequences)
        learner = (
            ClassLearner.fitted_to(described, describer.input_start) if afresh else self._learner
        )
        for number, name in enumerate(names.tolist()):
            examples = described.rows(np.flatnonzero(index == number))
            if name in known:
                examples = joined([known[name].examples, examples])
                examples = examples.rows(_thinned(np.arange(len(examples.steps)), quota, random))
            known[name] = learner.learn(examples)
        weigher = EvidenceWeigher(learner.views, [known[name] for name in sorted(known)])

        if afresh:
            self.__dict__.pop("n_features_in_", None)
            if len(shapes) == 1 and sequences[0].shape[1] == 1:  # series that form a table
                self.n_features_in_ = len(sequences[0])
        self._describer: Describer = describer
        self._learner: ClassLearner = learner
        self._known: dict[Any, LearnedClass] = known
        self._weigher = weigher
        self.classes_ = np.array(sorted(known))
        self.n_channels_: int = sequences[0].shape[1]
        self.weights_ = dict(zip(KINDS, weigher.weights.tolist(), strict=True))
        return self

    def _checked(self, given: Iterable[ArrayLike]) -> list[Floats]:
        """A table must be as wide as the series that were learned; a list may have any lengths."""
        sequences, width = checked_sequences(given, self.n_channels_), table_width(given)
        if width and width != getattr(self, "n_features_in_", width):
            raise InputError(
                f"X has {width} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input; give series of other lengths as list(X)"
            )
        return sequences

    def _check_settings(self) -> None:
        for name, (least, most) in _LIMITS.items():
            value = getattr(self, name)
            if not isinstance(value, Integral) or not least <= int(value) <= most:
                raise InputError(
                    f"{name} must be a whole number from {least} to {most}, got {value!r}"
                )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags


def _quota(counts: Integers, total: int) -> int:
    """The most that each class may keep if together they keep at most `total`."""
    rising = np.sort(counts)
    smaller = np.cumsum(rising) - rising
    return int(((total - smaller) // np.arange(len(counts), 0, -1)).max())


def _thinned(rows: Integers, quota: int, random: np.random.Generator) -> Integers:
    return np.sort(random.permutation(rows)[:quota])
