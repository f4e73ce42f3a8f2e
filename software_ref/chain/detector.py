"""The settings of all that follows the discriminant."""

from software_ref.errors import InputError
from software_ref.record import Record


class Detector(Record, frozen=True):
    """Levels are in log units. `benchmarks/chain_settings.py` chose them on training speakers."""

    threshold: float = 0.6  # an event begins when the change passes this, either way
    release: float = 0.5  # and ends when it is back under this share of the threshold
    smoothing_seconds: float = 0.004  # a lag that takes out the ripple of the voice's pitch
    adaptation_seconds: float = 0.02  # in which a small change is forgotten
    knee: float = 1.0  # past which a change is forgotten exponentially faster
    switch_seconds: float = 0.003  # the memristive switch's time constant

    def __post_init__(self) -> None:
        for name, low, high in (
            ("threshold", 0.15, 20),
            ("release", 0.05, 0.95),
            ("smoothing_seconds", 1e-3, 1),
            ("adaptation_seconds", 1e-3, 10),
            ("knee", 0.1, 100),
            ("switch_seconds", 1e-3, 1),
        ):
            if not low <= (value := getattr(self, name)) <= high:
                raise InputError(f"the {name} must be {low:g} to {high:g}, got {value:g}")
