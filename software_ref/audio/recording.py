"""An audio file, read a block at a time as one channel at any rate."""

import hashlib
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import soundfile

from software_ref.arrays import Floats
from software_ref.audio.resampling import PASSBAND, resample
from software_ref.errors import InputError
from software_ref.front_end import AudioFrontEnd
from software_ref.front_end.framed import MIN_RATE

AUDIO_SUFFIXES = (
    *(".wav", ".flac", ".sph", ".nist", ".aiff", ".aif", ".w64", ".au", ".caf"),
    *(".ogg", ".opus", ".mp3"),
)
MAX_HOURS = 100
MAX_FILE_RATE = 1_000_000
MAX_SAMPLE = 2.0**32  # float files may hold integers, unscaled
_BLOCK_SAMPLES = 2**17
# libsndfile quietly shortens a file to what is there, and only its log tells.
_SHORTFALLS = (
    re.compile(r"(?:data|SSND|riff) : (\d+) \(should be (\d+)\)"),
    re.compile(r"Riff size : (\d+) \(should be (\d+)\)"),
)
# A program that writes to a pipe cannot go back to fill in the size, and leaves one of these.
_UNKNOWN_SIZES = (range(2**31 - 2**13, 2**31 + 1), range(2**32 - 2**13, 2**32))


@dataclass(frozen=True)
class Recording:
    path: Path
    rate: int
    samples: int  # in each channel
    padding: int = 0  # of those, the zeros before the file's own, and again after them

    @classmethod
    def open(cls, path: str | Path) -> Self:
        """Read the header, and refuse a file that is empty or cut short."""
        path = Path(path)
        with _open(path) as sound:
            if _is_truncated(path, sound):
                raise _truncated(path, sound.frames / sound.samplerate)
            if not sound.frames:
                raise InputError(f"{path} is empty: it has a header but no sound; record it again")
            if not MIN_RATE <= sound.samplerate <= MAX_FILE_RATE:
                raise InputError(
                    f"{path} has a rate of {sound.samplerate} Hz, and hwsim reads {MIN_RATE} to "
                    f"{MAX_FILE_RATE} Hz; resample it"
                )
            if sound.frames > MAX_HOURS * 3600 * sound.samplerate:
                raise InputError(
                    f"{path} does not state its length, or is over the limit of {MAX_HOURS} hours; "
                    "export it again, in parts if it is that long"
                )
            return cls(path, sound.samplerate, sound.frames)

    @property
    def seconds(self) -> float:
        return self.samples / self.rate

    def samples_at(self, rate: int) -> int:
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
                f"{'train a model' if highest_bin else 'work at its rate'} with --rate {self.rate}"
            )

    def blocks(
        self, rate: int, progress: Callable[[float], None] = lambda done: None
    ) -> Iterator[Floats]:
        """The mean of the channels at `rate`, with full scale at ±1."""
        own = self._own_blocks(progress)
        return own if rate == self.rate else resample(own, self.rate, rate, self.samples_at(rate))

    def read(self, rate: int) -> Floats:
        return np.concatenate(list(self.blocks(rate)))

    def excerpt(self, start: int, count: int) -> Floats:
        """Up to `count` of the file's samples from `start`, at its own rate."""
        stop = min(start + count, self.samples - 2 * self.padding)
        return np.concatenate([np.empty(0), *self._file_blocks(start, stop, lambda done: None)])

    def digest(self, excerpt: bool = False) -> bytes:
        """A fingerprint of the sound, whatever its lossless format, channel copies or padding.

        Model files keep it, so it never changes: the SHA-256 of the samples as little-endian
        16-bit integers, and then of the rate in hertz as four little-endian bytes.
        """
        return self._digest

    @cached_property
    def _digest(self) -> bytes:
        digest = hashlib.sha256()
        for block in self._file_blocks(0, self.samples - 2 * self.padding, lambda done: None):
            digest.update(np.rint(block * 2**15).clip(-(2**15), 2**15 - 1).astype("<i2"))
        digest.update(self.rate.to_bytes(4, "little"))
        return digest.digest()

    def _own_blocks(self, progress: Callable[[float], None]) -> Iterator[Floats]:
        silence = [np.zeros(self.padding)] if self.padding else []
        yield from silence
        yield from self._file_blocks(0, self.samples - 2 * self.padding, progress)
        yield from silence

    def _file_blocks(
        self, done: int, stop: int, progress: Callable[[float], None]
    ) -> Iterator[Floats]:
        with _open(self.path) as sound:
            size = _BLOCK_SAMPLES // sound.channels
            while done < stop:
                block = self._read(sound, min(size, stop - done), done)
                if not max(block.max(), -block.min()) <= MAX_SAMPLE:
                    at = (done + np.argmin(np.abs(block) <= MAX_SAMPLE)) / self.rate
                    raise InputError(
                        f"{self.path} has a sample at {at:.3f} s that is NaN, infinite or far "
                        "beyond full scale; repair it or export it again"
                    )
                done += len(block)
                yield block
                progress(done / self.samples)

    def _read(self, sound: soundfile.SoundFile, size: int, done: int) -> Floats:
        # NumPy converts 16-bit samples faster than libsndfile does.
        dtype, scale = ("int16", 2.0**-15) if sound.subtype == "PCM_16" else ("float64", 1.0)
        try:
            if done and sound.tell() != done:
                sound.seek(done)
            channels = sound.read(size, dtype, always_2d=True)
        except soundfile.LibsndfileError as error:
            raise _truncated(self.path, done / self.rate) from error
        if not len(channels):
            raise _truncated(self.path, done / self.rate)
        mixed: Floats = channels[:, 0].astype(np.float64)
        for channel in channels.T[1:]:
            mixed += channel
        mixed *= scale / sound.channels
        return mixed


def _open(path: Path) -> soundfile.SoundFile:
    try:
        with path.open("rb") as file:  # libsndfile would call any of these a "system error"
            if not file.read(1):
                raise InputError(f"{path} is empty: it has no bytes; copy or record it again")
        sound = soundfile.SoundFile(os.fsencode(path))
    except OSError as error:
        raise InputError(f"cannot read {path} ({error.strerror}); name an audio file") from error
    except (soundfile.LibsndfileError, TypeError) as error:  # TypeError: .raw has no header
        reason = getattr(error, "error_string", "it has no header").rstrip(".")
        raise InputError(
            f"{path} is damaged or is not audio that can be read ({reason}); "
            "convert it to WAV or FLAC"
        ) from error
    return sound


def _is_truncated(path: Path, sound: soundfile.SoundFile) -> bool:
    if sound.format == "NIST":
        with path.open("rb") as file:
            stated = re.search(rb"sample_count -i (\d+)", file.read(1024))
        return stated is not None and int(stated[1]) > sound.frames
    sizes = [map(int, found) for line in _SHORTFALLS for found in line.findall(sound.extra_info)]
    # One byte short is only a missing pad byte.
    return any(
        stated > present + 1 and not any(stated in unknown for unknown in _UNKNOWN_SIZES)
        for stated, present in sizes
    )


def _truncated(path: Path, seconds: float) -> InputError:
    return InputError(
        f"{path} is truncated or damaged: its header promises more than the {seconds:.2f} s that "
        "can be read; copy or export it again"
    )
