"""The levels and noises at which a detector's clips are scored."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from software_ref.arrays import Floats, Integers
from software_ref.audio.recording import Recording
from software_ref.integer_front_end import to_pcm

_NOISE_SECONDS = 60  # that are kept of each noise
_MOST_NOISES = 12
_LOWEST_HERTZ = 20  # of pink noise, which would else spend its power below hearing


@dataclass(frozen=True, eq=False)
class Noise:
    """Sounds to add to clips, and what to call them."""

    name: str
    sounds: Sequence[Floats] = field(repr=False)

    @classmethod
    def seeded(cls, rate: int) -> Self:
        """White and pink noise at `rate` hertz, the same each time."""
        white = np.random.default_rng(0).normal(size=2**18)
        hertz = np.fft.rfftfreq(len(white), 1 / rate)
        slope = (hertz >= _LOWEST_HERTZ) / np.sqrt(np.maximum(hertz, _LOWEST_HERTZ))
        return cls("white and pink noise", [white, np.fft.irfft(np.fft.rfft(white) * slope)])

    @classmethod
    def recorded(cls, name: str, recordings: Sequence[Recording], rate: int) -> Self:
        """The first minute of up to twelve recordings, at `rate` hertz."""
        sounds = []
        for recording in recordings[:: -(-len(recordings) // _MOST_NOISES)]:
            blocks = []
            for block in recording.blocks(rate, keep_offset=True):
                blocks.append(block)
                if sum(map(len, blocks)) >= _NOISE_SECONDS * rate:
                    break
            sounds.append(np.concatenate([np.empty(0), *blocks])[: _NOISE_SECONDS * rate])
        return cls(name, [sound for sound in sounds if len(sound)] or [np.zeros(1)])

    def added_to(self, sound: Floats, snr_decibels: float) -> Floats:
        """The sound with a stretch of one noise, whose power is that far below the whole sound's.

        The sound itself seeds the choice, so that a clip meets one noise in any company.
        """
        random = np.random.default_rng(zlib.crc32(to_pcm(sound).tobytes()))
        noise = self.sounds[int(random.integers(len(self.sounds)))]
        start = random.integers(max(len(noise) - len(sound), 0) + 1)
        stretch = np.resize(noise[start : start + len(sound)], len(sound))
        gain = sound.std() / (stretch.std() or np.inf) * 10 ** (-snr_decibels / 20)
        noisy: Floats = sound + gain * (stretch - stretch.mean())
        return noisy


@dataclass(frozen=True)
class Condition:
    """A way to play clips: `decibels` louder, and with any `noise` at `snr_decibels` below them."""

    decibels: float = 0
    noise: Noise | None = None
    snr_decibels: float = 10

    def samples(self, sound: Floats) -> Integers:
        """The 16-bit samples of a sound whose full scale is ±1."""
        if self.noise and len(sound):
            sound = self.noise.added_to(sound, self.snr_decibels)
        return to_pcm(sound * 10 ** (self.decibels / 20)).astype(np.int64)

    def __str__(self) -> str:
        level = f"{abs(self.decibels):g} dB {'softer' if self.decibels < 0 else 'louder'}"
        noise = f"at {self.snr_decibels:g} dB SNR in {self.noise.name}" if self.noise else ""
        return ", ".join(filter(None, [level if self.decibels else "", noise])) or "as recorded"


class AccuracyUnder(NamedTuple):
    """The accuracy of clips that are played in some way, which `condition` puts in words."""

    condition: str
    accuracy: float
