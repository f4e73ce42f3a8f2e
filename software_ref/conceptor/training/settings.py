"""What a user may choose, and the layouts of the two forms that follow from it."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from software_ref.conceptor.model import SNIPPET_FRAMES, SNIPPET_MIDDLE
from software_ref.errors import InputError, option
from software_ref.front_end import AudioFrontEnd

MAX_LOOK_AHEAD_MS = 1000
MAX_NEURONS = 1024
MAX_KILOBYTES = 1000
MAX_HARDWARE_STATES = 256  # a core numbers them in a byte
DEFAULT_KILOBYTES = 12.8  # the block RAM that an iCE40 UP5K has left beside the front end
_INTEGER_NEURONS = 12
_TAP_SPACING = 3
_PAST_FRAMES = 11  # before the frame that is judged
_MOST_FUTURE_FRAMES = 8  # after the snippet; more look-ahead does more good as the decoder's lag
_MOST_LAG = 64
_FEWEST_STATES, _MOST_STATES = 3, 8
_MOST_FLOAT_STATES = 1024


class Layout(NamedTuple):
    """The sizes of one form. Taps, reach and lag are in frames."""

    neurons: int
    input_taps: tuple[int, ...]
    state_taps: tuple[int, ...]
    states: int  # of each class
    reach: int  # how many frames the taps see after the one that is judged
    lag: int
    context: bool

    @property
    def evidence_weight(self) -> float:
        """Neighbouring vectors share most of their frames, so each counts for less than a whole;
        the more so where later ones may still overturn it."""
        return 0.4 if self.lag else 0.8


@dataclass(frozen=True)
class Settings:
    """The options of `train_conceptor`. None takes the default that each field's comment gives.

    Example:
        train_conceptor(data, settings=Settings(look_ahead_ms=30, kilobytes=4))
    """

    look_ahead_ms: float | None = None  # after the snippet; 120 with context, and 0 without
    context: bool = True  # without it, each snippet of five frames is judged alone
    neurons: int | None = None  # of the float form's reservoir; 128 with context, and 0 without
    bias: bool = False  # the reservoir, by the previous class
    kilobytes: float | None = None  # for the integer form; by default, 12.8
    seed: int = 0

    def __post_init__(self) -> None:
        if not 0 <= (self.look_ahead_ms or 0) <= MAX_LOOK_AHEAD_MS:
            raise InputError(
                f"the look-ahead must be 0 to {MAX_LOOK_AHEAD_MS} ms, got {self.look_ahead_ms:g}"
            )
        if not 0 <= (self.neurons or 0) <= MAX_NEURONS:
            raise InputError(f"a reservoir has 0 to {MAX_NEURONS} neurons, got {self.neurons}")
        if self.kilobytes is not None and not 0 < self.kilobytes <= MAX_KILOBYTES:
            raise InputError(
                f"{option('kilobytes')} must be above 0 and at most {MAX_KILOBYTES}, "
                f"got {self.kilobytes:g}"
            )
        if not self.context and (self.look_ahead_ms or self.bias):
            raise InputError(
                f"look-ahead and bias need context; leave them out, or {option('no_context')}"
            )
        if self.bias and self.neurons == 0:
            raise InputError(
                f"the bias acts on the reservoir; give it neurons, or leave out {option('bias')}"
            )
        if self.seed < 0:
            raise InputError(f"the seed must not be negative, got {self.seed}")

    def layouts(
        self, front_end: AudioFrontEnd, classes: int, segment_frames: float
    ) -> tuple[Layout, Layout]:
        """The float form's and the integer form's, for segments that typically last so long."""
        neurons = 128 * self.context if self.neurons is None else self.neurons
        few = min(neurons, _INTEGER_NEURONS)
        if not self.context:
            frames = tuple(range(SNIPPET_FRAMES))
            alone = Layout(neurons, frames, frames[::2], 1, SNIPPET_MIDDLE, 0, False)
            return alone, alone._replace(neurons=few, state_taps=(SNIPPET_MIDDLE,))
        milliseconds = 120 if self.look_ahead_ms is None else self.look_ahead_ms
        ahead = math.floor(milliseconds * front_end.rate / 1000 / front_end.hop + 1e-9)
        future = min(ahead // 2, _MOST_FUTURE_FRAMES)
        reach, lag = SNIPPET_MIDDLE + future, min(ahead - future, _MOST_LAG)
        taps = tuple(range(0, reach + _PAST_FRAMES + 1, _TAP_SPACING))
        around = (max(reach - 4, 0), reach, reach + 4)
        states = min(max(round(segment_frames / 3), _FEWEST_STATES), _MOST_STATES)
        wide = max(min(states + 1, _MOST_STATES, _MOST_FLOAT_STATES // classes), 1)
        narrow = max(min(states, MAX_HARDWARE_STATES // classes), 1)
        return (
            Layout(neurons, taps, around, wide, reach, lag, True),
            Layout(few, taps, (reach,), narrow, reach, lag, True),
        )
