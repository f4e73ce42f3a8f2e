"""Join integer steps so that they follow a float recipe, keeping track of their gain."""

import math
from collections.abc import Collection

import numpy as np

from software_ref.arrays import Floats, Integers
from software_ref.coding import Coding
from software_ref.errors import InputError
from software_ref.integer_front_end.bands import Bands
from software_ref.integer_front_end.framing import Framing, Window
from software_ref.integer_front_end.levels import LOG_FLOOR, Logarithm, Quantiser, Recoding
from software_ref.integer_front_end.products import Matrix, Rows
from software_ref.integer_front_end.resonators import Resonators
from software_ref.integer_front_end.spectrum import Fft, Power
from software_ref.integer_front_end.streams import WORD_HIGH, WORD_LOW, constants
from software_ref.step import Format, Step

MIN_FFT = 8
MIN_STEP, MAX_STEP, MAX_OFFSET = 1e-5, 100.0, 1e4
_CODE_FRACTION_BITS = 4
_CEPSTRAL_UNIT = 2.0**-9
_DIRECT_BITS = 25  # of a spectrum that has no block exponent of its own


class StepBuilder:
    """Collects the steps after `framing` in `steps`, each by the name of the stream that it gives.

    `full_scale` is what the float recipe scales a sample of 1 to. `needed` holds the 1-based bins
    that will be read: a spectrum that is computed bin by bin gives the others no power.
    """

    def __init__(
        self,
        framing: Framing | Resonators,
        full_scale: float,
        coding: Coding,
        needed: Collection[int],
    ) -> None:
        if not (MIN_STEP <= coding.step <= MAX_STEP and abs(coding.offset) <= MAX_OFFSET):
            raise InputError(
                f"the integer front end takes a step of {MIN_STEP:g} to {MAX_STEP:g} and an offset "
                f"within ±{MAX_OFFSET:g}, and the model has {coding}; train it on audio"
            )
        self.steps: dict[str, Step] = {"frames": framing}
        self._coding, self._needed = coding, needed
        # ln of what the steps so far multiply power by
        self._log_gain = 2 * math.log(framing.gain * -WORD_LOW / full_scale)

    @property
    def last(self) -> Format:
        """The stream that the next step takes."""
        return next(reversed(self.steps.values())).output

    def add(self, name: str, step: Step, power_gain: float = 1.0) -> None:
        """Append a step that gives `power_gain` times the power that the float recipe has there."""
        self.steps[name] = step
        self._log_gain += math.log(power_gain)

    def add_window(self, name: str, taper: Floats, pre_emphasis: float | None = None) -> None:
        """Multiply each frame by a symmetric `taper`, after any pre-emphasis."""
        window = Window(name, taper, pre_emphasis)
        self.add("windowed", window, window.gain**2)

    def add_periodogram(self, length: int, bins: range) -> None:
        """The power in `bins` of a DFT of `length` points, by an FFT where radix 2 allows."""
        if _suits_fft(length):
            self.add("spectrum", Fft(self.last, length, bins))
            self.add("power", Power(self.last))
            return
        # The table is as long as makes a quarter turn a whole number of entries.
        size = math.lcm(length, 4)
        table = constants(WORD_HIGH * np.cos(2 * np.pi * np.arange(size) / size))
        rows = [
            (start, number * size // length) if number in self._needed else None
            for number in bins
            for start in (0, size // 4)
        ]
        self._add_direct(table, rows, WORD_HIGH)

    def add_kernels(self, kernels: Floats) -> None:
        """The power of each frame times (window × 2 · bins) `kernels`: cosines, then sines."""
        length, bins = kernels.shape[0], kernels.shape[1] // 2
        columns = [number - 1 + part * bins for number in sorted(self._needed) for part in (0, 1)]
        kept = kernels[:, columns].T
        scale = WORD_HIGH / np.abs(kept).max()
        starts = iter(range(0, kept.size, length))
        rows = [
            (next(starts), 1) if number in self._needed else None
            for number in range(1, bins + 1)
            for _ in (0, 1)
        ]
        self._add_direct(constants(kept * scale).ravel(), rows, scale)

    def add_bands(self, length: int, triangles: Floats, with_total: bool = False) -> None:
        """The power of an FFT, over its `length`, summed under (FFT bins × bands) `triangles`."""
        if not _suits_fft(length):
            raise InputError(
                f"integer mel bands need an FFT whose length is a power of two, {MIN_FFT} or more, "
                f"got {length}; train with fft_length={max(1 << length.bit_length(), MIN_FFT)}"
            )
        self.add_periodogram(length, range(length // 2 + 1))
        self.add("bands", Bands(self.last, triangles, with_total), Bands.gain * length)

    def add_log_codes(self, curve: Floats | float = 0.0) -> None:
        """End with the code of each power's natural logarithm, plus `curve`."""
        unit = self._coding.step / 2**_CODE_FRACTION_BITS
        self.add("levels", Logarithm(self.last, self._log_gain, unit))
        self._add_codes(np.full(self.last.beats, LOG_FLOOR) + curve, _CODE_FRACTION_BITS)

    def add_cepstral_codes(self, weights: Floats) -> None:
        """End with the codes of (bins × powers) `weights` times the powers' natural logarithms."""
        self.add("levels", Logarithm(self.last, self._log_gain, _CEPSTRAL_UNIT))
        in_codes = weights * _CEPSTRAL_UNIT / self._coding.step
        shift = math.floor(math.log2(WORD_HIGH / np.abs(in_codes).max()))
        table = constants(in_codes * 2**shift)
        rows = [(start, 1) for start in range(0, table.size, table.shape[1])]
        self.add("cepstra", Matrix(self.last, table.ravel(), rows))
        self._add_codes(LOG_FLOOR * weights.sum(axis=1), shift)

    def add_recoding(self, own: Coding) -> None:
        """End with the model's codes, where the first step gives those of the coding `own`."""
        if own == self._coding:
            self.steps = {"codes": self.steps["frames"]}
            return
        codes = self._coding.encode(own.offset + own.step * np.arange(own.largest + 1))
        output = self.last._replace(high=self._coding.largest)
        self.add("codes", Recoding(tuple(codes.tolist()), output))

    def _add_direct(self, table: Integers, rows: Rows, gain: float) -> None:
        whole = Matrix(self.last, table, rows).largest_total.bit_length() + 1
        shift = max(whole - _DIRECT_BITS, 0)
        self.add("spectrum", Matrix(self.last, table, rows, shift), (gain / 2**shift) ** 2)
        self.add("power", Power(self.last))

    def _add_codes(self, zeros: Floats, shift: int) -> None:
        """`zeros` is each bin's value where its stream holds 0."""
        coding = self._coding
        # Dropping the fraction of a whole number loses half a unit less than half a code.
        offsets = constants(((zeros - coding.offset) / coding.step + 0.5) * 2**shift - 0.5)
        self.add("codes", Quantiser(self.last, offsets, shift, coding.largest))


def _suits_fft(length: int) -> bool:
    return length >= MIN_FFT and length.bit_count() == 1
