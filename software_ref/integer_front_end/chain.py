"""The integer stages that stand for a float front end and a coding."""

import math
from collections.abc import Collection
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from software_ref.arrays import Floats, Integers
from software_ref.coding import Coding
from software_ref.errors import InputError
from software_ref.front_end import (
    ConstantQ,
    EqualLoudness,
    FrontEnd,
    LogPeriodogram,
    MelBands,
    Mfcc,
)
from software_ref.front_end.constant_q import kernels_of
from software_ref.front_end.framed import INT16_SCALE
from software_ref.integer_front_end.bands import Bands
from software_ref.integer_front_end.framing import Framing, Window
from software_ref.integer_front_end.levels import LOG_FLOOR, Logarithm, Quantiser
from software_ref.integer_front_end.products import Matrix
from software_ref.integer_front_end.spectrum import Fft, Power
from software_ref.integer_front_end.streams import PCM, WORD_HIGH, constants
from software_ref.step import Format, Frames

Step: TypeAlias = Framing | Window | Fft | Matrix | Power | Bands | Logarithm | Quantiser

MIN_FFT = 8
MIN_STEP, MAX_STEP, MAX_OFFSET = 1e-5, 100.0, 1e4
_CODE_FRACTION_BITS = 4
_CEPSTRAL_UNIT = 2.0**-9
_DIRECT_BITS = 25  # of a spectrum that has no block exponent of its own
_BATCH_SAMPLES = 2**15  # frames that stay in cache


class IntegerFrontEnd:
    """`stages` holds each stage by the name of the stream that it gives, from `frames` to `codes`.

    `needed` names the 1-based bins that will be read. A spectrum that is computed bin by bin, and
    not by an FFT, then gives the others no power.
    """

    def __init__(
        self, front_end: FrontEnd, coding: Coding, needed: Collection[int] | None = None
    ) -> None:
        if not isinstance(front_end, LogPeriodogram | EqualLoudness | ConstantQ | MelBands | Mfcc):
            raise InputError(
                f"the front end {front_end.__struct_config__.tag!r} ({front_end}) has no integer "
                "form; train the model on audio with log-periodogram, equal-loudness, constant-q, "
                "mel-bands or mfcc, or give its core codes"
            )
        if not (MIN_STEP <= coding.step <= MAX_STEP and abs(coding.offset) <= MAX_OFFSET):
            raise InputError(
                f"the integer front end takes a step of {MIN_STEP:g} to {MAX_STEP:g} and an offset "
                f"within ±{MAX_OFFSET:g}, and the model has {coding}; train it on audio"
            )
        self.front_end, self.coding = front_end, coding
        self.framing = Framing(front_end.window_length, front_end.hop, front_end.lead)
        self.stages: dict[str, Step] = {"frames": self.framing}
        bins = range(1, front_end.bins + 1)
        # ln of what the stages so far multiply power by
        self._log_gain = 2 * math.log(self.framing.gain * INT16_SCALE / front_end.full_scale)
        if isinstance(front_end, MelBands | Mfcc):
            self._add_bands(front_end)
        elif isinstance(front_end, ConstantQ):
            self._add_constant_q(front_end, needed or bins)
        else:
            self._add_window(None)
            self._add_spectrum(front_end.window_length, bins, needed or bins)
        if isinstance(front_end, Mfcc):
            self._add_cepstra(front_end)
        else:
            unit = coding.step / 2**_CODE_FRACTION_BITS
            self.stages["levels"] = Logarithm(self._last, self._log_gain, unit)
            curve = front_end.weights if isinstance(front_end, EqualLoudness) else 0
            self._add_codes(np.full(front_end.bins, LOG_FLOOR) + curve, _CODE_FRACTION_BITS)

    def streams(self, samples: ArrayLike) -> dict[str, Frames]:
        """What every stage gives for one recording's 16-bit samples."""
        return self._from_frames(self.framing.cut(_checked(samples)))

    def codes(self, samples: ArrayLike) -> Integers:
        """(frames × bins), where frame k starts at sample k · hop."""
        cut = self.framing.cut(_checked(samples))
        batches = np.array_split(cut, max(len(cut) // max(_BATCH_SAMPLES // cut.shape[1], 16), 1))
        return np.concatenate([self._from_frames(batch)["codes"].values for batch in batches])

    def _from_frames(self, cut: Integers) -> dict[str, Frames]:
        frames = self.framing.boost(cut)
        streams = {"frames": frames}
        for name, stage in list(self.stages.items())[1:]:
            frames = streams[name] = stage(frames)
        return streams

    @property
    def _last(self) -> Format:
        return next(reversed(self.stages.values())).output

    def _add_window(self, pre_emphasis: float | None) -> None:
        window = Window(self.front_end.window, self.front_end.window_length, pre_emphasis)
        self.stages["windowed"] = window
        self._log_gain += 2 * math.log(window.gain)

    def _add_spectrum(self, length: int, bins: range, needed: Collection[int]) -> None:
        if length >= MIN_FFT and length.bit_count() == 1:
            self.stages["spectrum"] = Fft(self._last, length, bins)
            self.stages["power"] = Power(self._last)
            return
        # The table is as long as makes a quarter turn a whole number of entries.
        size = math.lcm(length, 4)
        table = constants(WORD_HIGH * np.cos(2 * np.pi * np.arange(size) / size))
        rows = [
            (start, number * size // length) if number in needed else None
            for number in bins
            for start in (0, size // 4)
        ]
        self._add_direct(table, rows, WORD_HIGH)

    def _add_constant_q(self, front_end: ConstantQ, needed: Collection[int]) -> None:
        length, bins = front_end.window_length, front_end.bins
        columns = [number - 1 + part * bins for number in sorted(needed) for part in (0, 1)]
        kernels = kernels_of(front_end)[:, columns].T
        scale = WORD_HIGH / np.abs(kernels).max()
        starts = iter(range(0, kernels.size, length))
        rows = [
            (next(starts), 1) if number in needed else None
            for number in range(1, bins + 1)
            for _ in (0, 1)
        ]
        self._add_direct(constants(kernels * scale).ravel(), rows, scale)

    def _add_direct(self, table: Integers, rows: list[tuple[int, int] | None], gain: float) -> None:
        whole = Matrix(self._last, table, rows).largest_total.bit_length() + 1
        shift = max(whole - _DIRECT_BITS, 0)
        self.stages["spectrum"] = Matrix(self._last, table, rows, shift)
        self.stages["power"] = Power(self._last)
        self._log_gain += 2 * math.log(gain / 2**shift)

    def _add_bands(self, front_end: MelBands | Mfcc) -> None:
        length = front_end.fft_length
        if length < MIN_FFT or length.bit_count() > 1:
            raise InputError(
                f"integer mel bands need an FFT whose length is a power of two, {MIN_FFT} or more, "
                f"got {length}; train with fft_length={max(1 << length.bit_length(), MIN_FFT)}"
            )
        self._add_window(front_end.pre_emphasis)
        bins = range(length // 2 + 1)
        self._add_spectrum(length, bins, bins)
        bands = Bands(self._last, front_end.triangles, with_total=isinstance(front_end, Mfcc))
        self.stages["bands"] = bands
        self._log_gain += math.log(bands.gain * length)

    def _add_cepstra(self, front_end: Mfcc) -> None:
        self.stages["levels"] = Logarithm(self._last, self._log_gain, _CEPSTRAL_UNIT)
        weights = np.zeros((front_end.bins, front_end.filters + 1))
        weights[0, -1], weights[1:, :-1] = 1, front_end.cosines.T
        in_codes = weights * _CEPSTRAL_UNIT / self.coding.step
        shift = math.floor(math.log2(WORD_HIGH / np.abs(in_codes).max()))
        table = constants(in_codes * 2**shift)
        rows: list[tuple[int, int] | None] = [(n, 1) for n in range(0, table.size, table.shape[1])]
        self.stages["cepstra"] = Matrix(self._last, table.ravel(), rows)
        self._add_codes(LOG_FLOOR * weights.sum(axis=1), shift)

    def _add_codes(self, zeros: Floats, shift: int) -> None:
        """`zeros` is each bin's value where its stream holds 0."""
        # Dropping the fraction of a whole number loses half a unit less than half a code.
        offsets = constants(
            ((zeros - self.coding.offset) / self.coding.step + 0.5) * 2**shift - 0.5
        )
        self.stages["codes"] = Quantiser(self._last, offsets, shift, self.coding.largest)


def _checked(samples: ArrayLike) -> Integers:
    pcm = np.asarray(samples)
    if pcm.ndim != 1 or pcm.dtype.kind not in "iu":
        raise InputError(
            f"expected one channel of 16-bit integers, got {pcm.dtype} of shape {pcm.shape}; "
            "`to_pcm` makes them from floats within ±1"
        )
    if pcm.size and not PCM.low <= pcm.min() <= pcm.max() <= PCM.high:
        raise InputError(f"16-bit samples must lie between {PCM.low} and {PCM.high}")
    return pcm
