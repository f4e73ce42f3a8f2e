"""A file's sound as one channel, decoded no more often than it must be."""

import hashlib
import struct
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile

import numpy as np

from software_ref.arrays import Floats
from software_ref.audio.decoding.decoder import AudioDecoder, Channels, cut_short
from software_ref.audio.levels import Levels, mix
from software_ref.errors import InputError
from software_ref.integer_front_end.streams import to_pcm

MAX_SAMPLE = 2.0**32  # float files may hold integers, unscaled
_CLIP_SAMPLES = 2**17
_HELD_BYTES = 2**25  # of a file that is surveyed and then read at once
# The samples that a digest covers. Model files keep digests, so this never changes.
_DIGESTED = [range(2**20)] + [
    range(step << shift, (step << shift) + 2**14)
    for shift in range(17, 37)
    for step in range(8, 16)
]


class MonoSound:
    """Remembers what only a pass over the file can tell: its length, levels and digest."""

    def __init__(self, decoder: AudioDecoder) -> None:
        self._decoder, self._samples, self._digest = decoder, decoder.samples, b""
        plain = decoder.channels == 1 and not decoder.stores_floats
        self._mixing: tuple[tuple[int, ...], float] | None = ((), 1.0) if plain else None

    @property
    def samples(self) -> int:
        """How many there are, which takes a pass unless the header says."""
        if self._samples is None:
            self._survey()
        return self._samples or 0

    @property
    def digest(self) -> bytes:
        """See `Recording.digest`."""
        if not self._digest and self._decoder.seeks and not self._decoder.stores_floats:
            parts = [part for span in _digested(self.samples) for part in self._parts(span)]
            self._digest = self._digest_of(parts, 1.0)
        elif not self._digest:
            self._survey()
        return self._digest

    def blocks(self) -> Iterator[Floats]:
        """The sound, with full scale at ±1."""
        return iter([_whole_clip(self)]) if self.samples <= _CLIP_SAMPLES else self._decoded()

    def excerpt(self, span: range) -> Floats:
        """Those of the samples in `span` that there are."""
        if self._mixing is None:
            self._survey()
        return np.concatenate([np.empty(0), *map(self._mix, self._parts(span))])

    def _mix(self, block: Channels) -> Floats:
        assert self._mixing is not None
        return mix(block, *self._mixing)

    def _decoded(self) -> Iterator[Floats]:
        held = self._survey() if self._mixing is None else []
        yield from map(self._mix, held or self._checked(0))

    def _parts(self, span: range) -> Iterator[Channels]:
        wanted = min(span.stop, self.samples) - span.start
        for block in self._checked(span.start) if wanted > 0 else ():
            yield block[:wanted]
            if (wanted := wanted - len(block)) <= 0:
                break

    def _survey(self) -> list[Channels]:
        """Pass over the whole file, and return its blocks if they are few."""
        levels = Levels(self._decoder)
        held: list[Channels] = []
        parts, size, done = [], 0, 0
        for block in self._checked(0):
            levels.add(block)
            for span in _digested(done + len(block)):
                if span.stop > done:
                    parts.append(block[max(span.start - done, 0) : span.stop - done].copy())
            done, size = done + len(block), size + block.nbytes
            held = [*held, block] if size <= _HELD_BYTES else []
        self._samples, self._mixing = done, (levels.inverted, levels.full_scale)
        self._digest = self._digest_of(parts, levels.full_scale)
        return held

    def _digest_of(self, parts: list[Channels], full_scale: float) -> bytes:
        """The parts decide their own polarity, so that the rest need not be read."""
        levels, digest = Levels(self._decoder), hashlib.sha256()
        for part in parts:
            levels.add(part)
        inverted = levels.inverted
        for part in parts:
            digest.update(to_pcm(mix(part, inverted, full_scale)).astype("<i2").tobytes())
        digest.update(struct.pack("<QI", self.samples, self._decoder.rate))
        return digest.digest()

    def _checked(self, start: int) -> Iterator[Channels]:
        path, rate, done = self._decoder.path, self._decoder.rate, start
        stated = self._samples if self._decoder.seeks or not start else None
        for block in self._decoder.blocks(start):
            if block.dtype.kind == "f" and not max(block.max(), -block.min()) <= MAX_SAMPLE:
                at = (done + np.argmin((np.abs(block) <= MAX_SAMPLE).all(axis=1))) / rate
                raise InputError(
                    f"{path} has a sample at {at:.3f} s that is NaN, infinite or far beyond full "
                    "scale; repair it or export it again"
                )
            done += len(block)
            if stated is not None and done > stated:
                raise InputError(
                    f"{path} holds more than the {stated / rate:.2f} s that its header says; "
                    "export it again"
                )
            yield block
        if stated is not None and done < stated:
            raise cut_short(path, done / rate)


def _digested(samples: int) -> Iterator[range]:
    return takewhile(lambda span: span.start < samples, _DIGESTED)


@lru_cache(maxsize=4)
def _whole_clip(sound: MonoSound) -> Floats:
    """A clip is often read twice running: for its audible frames, and for its answers."""
    samples = np.concatenate(list(sound._decoded()))
    samples.flags.writeable = False
    return samples
