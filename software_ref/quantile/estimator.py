"""The exact search as a scikit-learn estimator."""

from software_ref.arrays import Floats
from software_ref.coding import DEFAULT_BITS
from software_ref.data.spectra import Spectra
from software_ref.front_end import FrontEnd
from software_ref.network.search_options import DEFAULT_MAX_LEN
from software_ref.quantile.pair import Criterion
from software_ref.quantile.training import train_pair
from software_ref.quantile.two_class_estimator import TwoClassEstimator


class QuantileClassifier(TwoClassEstimator):
    """A Z or B classifier of log spectra. After `fit`, `model_` can be saved or made hardware.

    `front_end` says how the spectra were made, which lets the model print hertz.
    `n_jobs` of None or −1 uses every core.
    """

    def __init__(
        self,
        criterion: Criterion = "b",
        max_len: int = DEFAULT_MAX_LEN,
        bits: int = DEFAULT_BITS,
        front_end: FrontEnd | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.criterion = criterion
        self.max_len = max_len
        self.bits = bits
        self.front_end = front_end
        self.n_jobs = n_jobs

    def _train(self, data: Spectra, names: list[str]) -> None:
        self.model_ = train_pair(
            data,
            names,
            criterion=self.criterion,
            max_len=self.max_len,
            bits=self.bits,
            jobs=None if self.n_jobs == -1 else self.n_jobs,
        )

    def _margins(self, values: Floats) -> Floats:
        return self.model_.decision_function(values)
