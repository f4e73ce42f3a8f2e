"""What a bench sends between two resets, and the runs that are made without any corpus."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from software_ref.integer_front_end import PCM, Framing, to_pcm
from software_ref.step import Format, Frames

_STALLED_FRAMES = 6  # more than a chain holds, so that back-pressure reaches its input


@dataclass(frozen=True)
class Run:
    name: str
    values: ArrayLike  # samples, or (frames × bins) codes
    rough: bool = False  # with idle clocks, back-pressure, and a stall until the chain is full
    cut_after: int | None = None  # clocks until a reset in mid-frame

    @property
    def given(self) -> Frames:
        values = np.asarray(self.values, np.int64)
        return Frames(values[:, None] if values.ndim == 1 else values)


def pcm_corners(framing: Framing, frames: int, clocks: int, memory: int = 0) -> list[Run]:
    """Silence, full scale, every loudness, a rough stream, and resets in mid-frame."""
    random = np.random.default_rng(0)

    def time(count: int) -> np.ndarray:
        return np.arange(framing.length + (count - 1) * framing.hop)

    def square(half_period: int, count: int = frames) -> np.ndarray:
        return np.where(time(count) // half_period % 2, PCM.high, PCM.low)

    def sound(count: int) -> np.ndarray:
        """Noise and a rising tone, which swell from one step to clipping."""
        at = time(count)
        tone = np.sin(np.pi / 2 * at * (at / len(at)) ** 2)
        wave = (tone + random.normal(0, 0.05, len(at))) * 2 ** (15.5 * at / len(at))
        return to_pcm(wave / -PCM.low)

    short = max(frames - 2, 1)
    return [
        Run("corner: a swelling tone", sound(frames)),
        Run("corner: silence", 0 * time(short)),
        Run("corner: one step of noise", random.integers(-1, 1, len(time(short)))),
        Run("corner: the lowest sample, held", square(2**40, short)),
        Run("corner: a full-scale square wave at half the rate", square(1, short)),
        Run("corner: a full-scale square wave at an eighth of the rate", square(4, short)),
        Run("corner: a slow full-scale square wave", square(37, short)),
        Run("corner: idle clocks and back-pressure", sound(frames + _STALLED_FRAMES), rough=True),
        *_interrupted(square(3), sound(short), clocks),
        *_paused(sound, memory),
    ]


def code_corners(codes: Format, frames: int, clocks: int, memory: int = 0) -> list[Run]:
    """Every code at its ends, noise, a rough stream, and resets in mid-frame."""
    random = np.random.default_rng(0)

    def noise(count: int, levels: int = codes.high + 1) -> np.ndarray:
        return random.integers(0, levels, (count, codes.beats))

    alternate = np.arange(frames)[:, None] % 2 + np.zeros(codes.beats, np.int64)
    return [
        Run("corner: noise", noise(frames)),
        Run("corner: silence", 0 * alternate),
        Run("corner: full scale", 0 * alternate + codes.high),
        Run("corner: silence and full scale in turn", alternate * codes.high),
        Run("corner: each bin at either end", noise(frames, 2) * codes.high),
        Run("corner: idle clocks and back-pressure", noise(frames + _STALLED_FRAMES), rough=True),
        *_interrupted(noise(frames), noise(frames), clocks),
        *_paused(noise, memory),
    ]


def _paused(busy: Callable[[int], np.ndarray], memory: int) -> list[Run]:
    """Long enough for a ring of frames to go round, and for a gate to close and open again."""
    if not memory:
        return []
    frames = memory + _STALLED_FRAMES
    values = np.concatenate([busy(frames), 0 * busy(frames), busy(frames)])
    return [Run("corner: a long pause between two sounds", values, rough=True)]


def _interrupted(before: ArrayLike, after: ArrayLike, clocks: int) -> list[Run]:
    """Resets while a frame is coming in, in the middle of the chain, and near its end."""
    runs = []
    for tenths in (1, 4, 7, 9):
        cut = clocks * tenths // 10 + 1
        runs.append(Run(f"corner: cut short after {cut} clocks", before, cut_after=cut))
        runs.append(Run(f"corner: after the reset at {cut} clocks", after))
    return runs
