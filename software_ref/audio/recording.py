"""An audio file, read a block at a time as one channel at any rate."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np

from software_ref.arrays import Floats
from software_ref.audio.decoding import open_decoder
from software_ref.audio.mono import MonoSound
from software_ref.audio.resampling import PASSBAND, resample
from software_ref.compute.progress import Progress, no_progress
from software_ref.errors import InputError, option
from software_ref.front_end import AudioFrontEnd
from software_ref.front_end.framed import MIN_RATE
from software_ref.outputs import protect_input

# In order of preference, where a folder has one recording in several formats: lossless ones first.
AUDIO_SUFFIXES = (
    *(".wav", ".flac", ".sph", ".nist", ".aiff", ".aif", ".w64", ".au", ".caf", ".aifc", ".wave"),
    *(".bwf", ".rf64", ".snd", ".voc", ".ircam", ".wv", ".tta", ".ape"),
    *(".ogg", ".opus", ".mp3", ".oga", ".spx", ".m4a", ".m4b", ".aac", ".mp2", ".mka", ".weba"),
    *(".wma", ".ac3", ".eac3", ".amr", ".awb", ".gsm", ".3ga"),
    *(".webm", ".mp4", ".mov", ".mkv", ".3gp", ".3g2", ".avi", ".asf", ".wmv"),
)
MAX_HOURS = 100
MAX_FILE_RATE = 1_000_000
MAX_CHANNELS = 1024


@dataclass(frozen=True)
class Recording:
    """An audio file of `samples` samples at `rate` hertz. `Recording.open(path)` makes one."""

    path: Path
    rate: int
    samples: int  # in each channel
    padding: int = 0  # of those, the silent ones before the file's own, and again after them
    _opened: MonoSound | None = field(default=None, compare=False, repr=False)

    @classmethod
    def open(cls, path: str | Path) -> Self:
        """Find a file's rate and length, and refuse one that is empty or is not audio.

        A file whose header does not give its exact length is decoded to count it.
        """
        path = Path(path)
        protect_input(path)
        decoder = open_decoder(path)
        if not MIN_RATE <= decoder.rate <= MAX_FILE_RATE:
            raise InputError(
                f"{path} has a rate of {decoder.rate} Hz, and hwsim reads {MIN_RATE} to "
                f"{MAX_FILE_RATE} Hz; if it is not damaged, resample it"
            )
        if not 1 <= decoder.channels <= MAX_CHANNELS:
            raise InputError(
                f"{path} is damaged: its header gives {decoder.channels} channels; export it again"
            )
        sound = MonoSound(decoder)
        if not sound.samples:
            raise InputError(f"{path} is empty: it has a header but no sound; record it again")
        if sound.samples > MAX_HOURS * 3600 * decoder.rate:
            raise InputError(f"{path} is over the limit of {MAX_HOURS} hours; export it in parts")
        return cls(path, decoder.rate, sound.samples, _opened=sound)

    @property
    def seconds(self) -> float:
        """How long it lasts."""
        return self.samples / self.rate

    def samples_at(self, rate: int) -> int:
        """How many samples it has at `rate` hertz."""
        return self.samples * rate // self.rate

    def padded_for(self, front_end: AudioFrontEnd) -> Self:
        """With silence on both sides, if that is needed to fill one frame."""
        missing = -(-front_end.window_length * self.rate // front_end.rate) - self.samples
        more = max(-(-missing // 2), 0)
        return replace(self, samples=self.samples + 2 * more, padding=self.padding + more)

    def check_fits(self, front_end: AudioFrontEnd, highest_bin: int | None = None) -> None:
        """Refuse sound that is shorter than a frame, or lacks the bins that will be read."""
        if self.samples_at(front_end.rate) < front_end.window_length:
            raise InputError(
                f"{self.path} is too short: it lasts {1000 * self.seconds:.3g} ms and one frame "
                f"takes {1000 * front_end.window_length / front_end.rate:.3g} ms; "
                "give a longer recording"
            )
        needed = front_end.highest_hertz(highest_bin or front_end.bins)
        if self.rate < front_end.rate and needed > PASSBAND * self.rate / 2:
            enough = min(front_end.rate, 2 * needed / PASSBAND)
            reader = "the model" if highest_bin else "the front end"
            raise InputError(
                f"{self.path} has too low a rate: it is sampled at {self.rate} Hz, and {reader} "
                f"reads up to {needed:.0f} Hz; record at {np.ceil(enough):.0f} Hz or more, or "
                f"{'train a model' if highest_bin else 'work at its rate'} with "
                f"{option('rate', self.rate)}"
            )

    def blocks(
        self, rate: int, progress: Progress = no_progress, keep_offset: bool = False
    ) -> Iterator[Floats]:
        """The mean of the channels at `rate` hertz, with full scale at ±1.

        Padding and resampling need to know what lies beyond each end. It is zeros, or with
        `keep_offset` the mean of the sound at that end, so that a DC offset makes no step there.
        """
        own = self._own_blocks(progress, keep_offset)
        if rate == self.rate:
            return own
        return resample(own, self.rate, rate, self.samples_at(rate), keep_offset)

    def blocks_for(
        self, front_end: AudioFrontEnd, progress: Progress = no_progress
    ) -> Iterator[Floats]:
        """The sound as a front end is to hear it."""
        return self.blocks(front_end.rate, progress, keep_offset=front_end.remove_dc)

    def read(self, rate: int) -> Floats:
        """All the sound at `rate` hertz, with full scale at ±1."""
        return np.concatenate(list(self.blocks(rate)))

    def excerpt(self, start: int, count: int) -> Floats:
        """Up to `count` of the file's samples from `start`, at its own rate."""
        return self._sound.excerpt(range(start, start + count))

    def digest(self) -> bytes:
        """A fingerprint of the sound, whatever its lossless format, channel copies or padding.

        Model files keep it, so it never changes: the SHA-256 of samples rounded to 16 bits, of
        the length in 64 bits and of the rate in 32, all little-endian. The samples are the first
        2^20, and then 2^14 from each of eight evenly spaced places in every doubling of the length.
        """
        return self._sound.digest

    @property
    def _sound(self) -> MonoSound:
        return self._opened or MonoSound(open_decoder(self.path))

    def _own_blocks(self, progress: Progress, keep_offset: bool) -> Iterator[Floats]:
        if self.padding:  # the file is shorter than a frame
            sound = np.concatenate(list(self._sound.blocks()))
            yield np.pad(sound, self.padding, "mean" if keep_offset else "constant")
            return
        done = 0
        for block in self._sound.blocks():
            yield block
            progress((done := done + len(block)) / self.samples)
