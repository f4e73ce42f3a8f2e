"""What the scikit-learn estimators of two classes share."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from software_ref.arrays import Floats
from software_ref.data.spectra import Spectra
from software_ref.errors import InputError
from software_ref.front_end import FrontEnd


class TwoClassEstimator(ClassifierMixin, BaseEstimator):
    """What the scikit-learn estimators of pairs and of linear methods share."""

    front_end: FrontEnd | None

    def _train(self, data: Spectra, names: list[str]) -> None:
        """Set `model_`."""
        raise NotImplementedError

    def _margins(self, values: Floats) -> Floats:
        """Positive for the second class."""
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        values, labels = validate_data(self, X, y, ensure_min_samples=2, ensure_min_features=2)
        check_classification_targets(labels)
        self.classes_, index = np.unique(labels, return_inverse=True)
        if len(self.classes_) != 2:
            raise InputError(
                f"Only binary classification is supported. y has {len(self.classes_)} classes; "
                "keep two, or wrap the estimator in OneVsOneClassifier"
            )
        names = self.classes_.astype(str)
        data = Spectra.from_arrays(values, names[index], front_end=self.front_end)
        self._train(data, names.tolist())
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return self._margins(validate_data(self, X, reset=False))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        second = self.decision_function(X) > 0
        return np.take(self.classes_, second.astype(int))

    def __str__(self) -> str:
        return str(self.model_) if hasattr(self, "model_") else repr(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        # It sees only differences between features, which generic test data does not favour.
        tags.classifier_tags.poor_score = True
        return tags
