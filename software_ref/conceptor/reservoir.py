"""The echo-state reservoir of section 3.1 of Chatterji's thesis."""

from typing import Any, NamedTuple

import numpy as np

from software_ref.arrays import Floats
from software_ref.errors import InputError

# The thesis's ε, added to the spectral radius before W is divided by it.
_RADIUS_MARGIN = 0.005


class Reservoir(NamedTuple):
    """x(t) = B tanh(W x(t − 1) + W_in s(t) + b), where the bias conceptor B is optional."""

    recurrent: Floats  # W: neurons × neurons
    inputs: Floats  # W_in: neurons × channels
    bias: Floats  # b

    @property
    def size(self) -> int:
        """The number of neurons."""
        return len(self.bias)

    @property
    def channels(self) -> int:
        """The number of inputs."""
        return int(self.inputs.shape[1])

    def run(
        self, signals: Floats, conceptor: Floats | None = None, start: Floats | None = None
    ) -> Floats:
        """The states (… × time × neurons) for signals (… × time × channels), from rest or `start`.

        `conceptor` is one matrix for all signals, or one for each (… × neurons × neurons).
        Signals in single precision are run in it.
        """
        if signals.ndim < 2 or signals.shape[-1] != self.channels:
            raise InputError(
                f"Expected signals of time × {self.channels} channels; got shape {signals.shape}."
            )
        precision: type[Any] = np.float32 if signals.dtype == np.float32 else np.float64
        recurrent, inputs, bias = (part.T.astype(precision) for part in self)
        *batch, steps, _ = signals.shape
        # Time comes first here, so that each step is one product of contiguous matrices.
        count = int(np.prod(batch))
        by_time = np.moveaxis(signals, -2, 0).reshape(steps * count, self.channels)
        states: Floats = (by_time @ inputs).reshape(steps, count, self.size)
        states += bias
        previous = None if start is None else start.reshape(-1, self.size)
        if conceptor is not None:
            conceptor = conceptor.astype(precision, copy=False).reshape(-1, self.size, self.size)
        for state in states:
            if previous is not None:
                state += previous @ recurrent
            np.tanh(state, out=state)
            if conceptor is not None and len(conceptor) == 1:
                state[:] = state @ conceptor[0].T
            elif conceptor is not None:
                state[:] = (conceptor @ state[..., None])[..., 0]
            previous = state
        return np.moveaxis(states.reshape(steps, *batch, self.size), 0, -2)


def draw_reservoir(
    size: int,
    channels: int,
    seed: int,
    *,
    density: float = 0.3,
    radius: float = 1.0,
    input_scale: float = 1.0,
    bias_scale: float = 0.1,
) -> Reservoir:
    """Draw a reservoir; the defaults are the thesis's. A size of 0 is "no reservoir".

    W is drawn without signs, scaled to a spectral radius just under `radius`, and then has half
    its entries negated. With `radius` ≤ 1 that guarantees the echo-state property (Yildiz, Jaeger
    and Kiebel 2012). W_in and b are normal, with deviations `input_scale` and `bias_scale`.
    """
    if size < 0 or channels < 1 or seed < 0:
        raise InputError(
            "A reservoir needs a size and a seed of 0 or more, and at least one channel; "
            f"got size {size}, seed {seed} and {channels} channels."
        )
    if not 0 <= density <= 1:
        raise InputError(f"The density must be from 0 to 1; got {density}.")
    if not all(0 <= scale < np.inf for scale in (radius, input_scale, bias_scale)):
        raise InputError(
            "The radius, input scale and bias scale must be finite and not negative; "
            f"got {radius}, {input_scale} and {bias_scale}."
        )
    random = np.random.default_rng(seed)
    links = random.permutation(size * size)[: round(density * size * size)]
    recurrent = np.zeros((size, size))
    recurrent.flat[links] = np.abs(random.standard_normal(len(links)))
    # Rounded, so that the last bits of one LAPACK or another do not reach the weights.
    drawn_radius = np.abs(np.linalg.eigvals(recurrent)).max(initial=0).round(6)
    recurrent *= radius / (drawn_radius + _RADIUS_MARGIN)
    recurrent.flat[links[: len(links) // 2]] *= -1
    inputs = input_scale * random.standard_normal((size, channels))
    return Reservoir(recurrent, inputs, bias_scale * random.standard_normal(size))
