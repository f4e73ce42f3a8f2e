"""A file's sound as one channel, decoded no more often than it must be."""

import hashlib
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from software_ref.arrays import Floats
from software_ref.audio.decoding.decoder import Channels, Decoder, cut_short
from software_ref.audio.levels import Levels, mix
from software_ref.errors import InputError
from software_ref.integer_front_end.streams import to_pcm

MAX_SAMPLE = 2.0**32  # float files may hold integers, unscaled
_CLIP_SAMPLES = 2**17
_HELD_BYTES = 2**25  # of a file that is surveyed and then read at once


class MonoSound:
    """Remembers what only a pass over the whole file can tell: its length, levels and digest."""

    def __init__(self, decoder: Decoder) -> None:
        self._decoder, self._samples = decoder, decoder.samples
        self._digest: bytes | None = None
        plain = decoder.channels == 1 and not decoder.stores_floats
        self._mixing: tuple[tuple[int, ...], float] | None = ((), 1.0) if plain else None

    @property
    def samples(self) -> int:
        """How many there are, which takes a pass unless the header says."""
        if self._samples is None:
            self._survey(fingerprint=True)
        return self._samples or 0

    @property
    def digest(self) -> bytes:
        """See `Recording.digest`."""
        if self._digest is None and self._mixing is None:
            self._survey(fingerprint=True)
        if self._digest is None:
            fingerprint = _Fingerprint()
            for block in self.blocks():
                fingerprint.add(block)
            self._digest = fingerprint.at_rate(self._decoder.rate)
        return self._digest

    def blocks(self, start: int = 0) -> Iterator[Floats]:
        """The sound from sample `start` on, with full scale at ±1."""
        if not start and 0 < self.samples <= _CLIP_SAMPLES:
            return iter([_whole_clip(self)])
        return self._decoded(start)

    def _decoded(self, start: int) -> Iterator[Floats]:
        held = self._survey(fingerprint=False) if self._mixing is None else []
        assert self._mixing is not None
        for block in held if held and not start else self._checked(start):
            yield mix(block, *self._mixing)

    def _survey(self, fingerprint: bool) -> list[Channels]:
        """Pass over the file, and return its blocks if they are few."""
        levels, plain = Levels(self._decoder), _Fingerprint()
        held, size, samples = [], 0, 0
        for block in self._checked(0):
            levels.add(block)
            samples, size = samples + len(block), size + block.nbytes
            if fingerprint:
                plain.add(mix(block))
            elif size <= _HELD_BYTES:
                held.append(block)
        self._samples, self._mixing = samples, (levels.inverted, levels.full_scale)
        if fingerprint and self._mixing == ((), 1.0):  # as nearly always; if not, it takes a pass
            self._digest = plain.at_rate(self._decoder.rate)
        return held if size <= _HELD_BYTES else []

    def _checked(self, start: int) -> Iterator[Channels]:
        path, rate, done = self._decoder.path, self._decoder.rate, start
        for block in self._decoder.blocks(start):
            if block.dtype.kind == "f" and not max(block.max(), -block.min()) <= MAX_SAMPLE:
                at = (done + np.argmin((np.abs(block) <= MAX_SAMPLE).all(axis=1))) / rate
                raise InputError(
                    f"{path} has a sample at {at:.3f} s that is NaN, infinite or far beyond full "
                    "scale; repair it or export it again"
                )
            done += len(block)
            if not start and self._samples is not None and done > self._samples:
                raise InputError(
                    f"{path} holds more than the {self._samples / rate:.2f} s that its header "
                    "says; export it again"
                )
            yield block
        if not start and self._samples is not None and done < self._samples:
            raise cut_short(path, done / rate)


@lru_cache(maxsize=4)
def _whole_clip(sound: MonoSound) -> Floats:
    """A clip is often read twice running: for its audible frames, and for its answers."""
    samples = np.concatenate(list(sound._decoded(0)))
    samples.flags.writeable = False
    return samples


class _Fingerprint:
    def __init__(self) -> None:
        self._hash = hashlib.sha256()

    def add(self, sound: Floats) -> None:
        self._hash.update(to_pcm(sound).astype("<i2", copy=False).tobytes())

    def at_rate(self, rate: int) -> bytes:
        self._hash.update(rate.to_bytes(4, "little"))
        return self._hash.digest()
