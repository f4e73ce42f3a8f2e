"""The linear methods as a scikit-learn estimator."""

from software_ref.arrays import Floats
from software_ref.coding import DEFAULT_BITS
from software_ref.data.spectra import Spectra
from software_ref.front_end import FrontEnd
from software_ref.linear.methods import Method, Ranges
from software_ref.linear.training import DEFAULT_MAX_WEIGHT, train_linear
from software_ref.network.search_options import DEFAULT_MAX_LEN
from software_ref.quantile.two_class_estimator import TwoClassEstimator


class LinearClassifier(TwoClassEstimator):
    """Predicts with the real weights in `linear_`. `model_` is their integer form, a network.

    `ranges` of None takes those of the best B pair with ranges of up to `max_len` bins.
    """

    def __init__(
        self,
        method: Method = "ordered-lda",
        ranges: Ranges | None = None,
        max_len: int = DEFAULT_MAX_LEN,
        bits: int = DEFAULT_BITS,
        max_weight: int = DEFAULT_MAX_WEIGHT,
        front_end: FrontEnd | None = None,
    ) -> None:
        self.method = method
        self.ranges = ranges
        self.max_len = max_len
        self.bits = bits
        self.max_weight = max_weight
        self.front_end = front_end

    def _train(self, data: Spectra, names: list[str]) -> None:
        self.linear_, self.model_ = train_linear(
            data,
            names,
            method=self.method,
            ranges=self.ranges,
            max_len=self.max_len,
            bits=self.bits,
            max_weight=self.max_weight,
        )

    def _margins(self, values: Floats) -> Floats:
        return self.linear_.decision_function(values)
