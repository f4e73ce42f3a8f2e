"""A filter bank with no multiplier: the same few resonators in every octave, at half the rate."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from software_ref.arrays import Integers
from software_ref.step import Format, Frames

LARGEST_CODE = 63
CODES_AN_OCTAVE = 4  # of amplitude, so a code is 1.5 dB
FEEDBACK = (-1.0, 0.0, 0.5, 1.0)  # a, from the highest channel down; only the top octave has −1
DAMPING = 0.75


@dataclass(frozen=True)
class Resonators:
    """From samples to a code for each channel's peak in each `hop` samples, lowest channel first.

    Each octave passes x − x₂ through two resonators a channel, y = x/4 + a·y₁ − ¾·y₂, and passes
    every second sample of a smoothed x to the octave below. A reset leaves the filters as if the
    first sample had always been there, so a DC offset changes no code.
    """

    octaves: int
    hop: int  # a multiple of 2^octaves

    gain = 1.0

    @property
    def length(self) -> int:
        """The samples before the first frame is whole."""
        return self.hop

    @property
    def output(self) -> Format:
        return Format(0, LARGEST_CODE, 3 * self.octaves + 1)

    def peaks(self, blocks: Iterable[Integers]) -> Iterator[Integers]:
        """Batches of (frames × channels) peaks, for one recording's blocks of 16-bit samples."""
        from software_ref.integer_front_end.resonators_kernel import peaks_of  # loads Numba

        held, history = np.empty(0, np.int16), None
        filters = np.zeros((self.octaves, len(FEEDBACK), 4), np.int64)
        for block in filter(len, blocks):
            if history is None:
                history = np.full((self.octaves, 6), block[0], np.int64)
            held = np.concatenate([held, block.astype(np.int16)])
            if whole := len(held) // self.hop * self.hop:
                yield peaks_of(held[:whole], history, filters, self.hop)
                held = held[whole:]

    def stream(self, blocks: Iterable[Integers]) -> Iterator[Frames]:
        """The step's output in batches, for one recording's blocks of 16-bit samples."""
        return (Frames(peak_codes(peaks)) for peaks in self.peaks(blocks))

    def __call__(self, samples: Frames) -> Frames:
        nothing = Frames(np.empty((0, self.output.beats), np.int64))
        return next(self.stream([samples.values.ravel()]), nothing)


def peak_codes(peaks: ArrayLike) -> Integers:
    """A peak is halved until it is under 8; its code is what is left, plus 4 for each halving."""
    whole = np.asarray(peaks).astype(np.int64)
    halvings = np.maximum(np.frexp(whole)[1] - 3, 0)
    codes: Integers = CODES_AN_OCTAVE * halvings + (whole >> halvings)
    return codes
