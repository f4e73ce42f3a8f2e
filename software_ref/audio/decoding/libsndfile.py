"""Decode with libsndfile: uncompressed formats, which it reads fastest, and Ogg at its own rate."""

import io
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import soundfile

from software_ref.audio.decoding.decoder import (
    BLOCK_SAMPLES,
    AudioDecoder,
    Channels,
    changes_rate,
    cut_short,
)

# It guesses the length of MPEG, gives up on some intact FLAC, and adds a block of noise to GSM.
_MISREAD = ("MP3", "MPEG_LAYER_III", "FLAC", "GSM610")
_UNKNOWN_LENGTH = 2**63 - 1


@dataclass(frozen=True)
class LibsndfileDecoder(AudioDecoder):
    """Reads the links of a chained Ogg file one by one, as libsndfile stops after the first."""

    links: Sequence[range | None]  # of bytes; None is the whole file

    def blocks(self, start: int = 0) -> Iterator[Channels]:
        """The sound from sample `start` on."""
        done = 0
        try:
            for link in self.links:
                with _open(self.path, link) as sound:
                    if start > done and sound.seekable():
                        done += sound.seek(min(start - done, sound.frames))
                    # NumPy converts 16-bit samples faster than libsndfile does.
                    dtype = "int16" if sound.subtype == "PCM_16" else "float64"
                    size = BLOCK_SAMPLES // sound.channels
                    while len(block := sound.read(size, dtype, always_2d=True)):
                        if done + len(block) > start:
                            yield block[max(start - done, 0) :]
                        done += len(block)
        except soundfile.LibsndfileError as error:
            raise cut_short(self.path, done / self.rate) from error


def open_with_libsndfile(path: Path, links: Sequence[range]) -> AudioDecoder | None:
    """The decoder of a file, or of its `links` if it has any; None if it is one for FFmpeg."""
    parts: Sequence[range | None] = links or [None]
    headers = []
    for link in parts:
        try:
            with _open(path, link) as sound:
                if {sound.format, sound.subtype} & {*_MISREAD} or sound.frames == _UNKNOWN_LENGTH:
                    return None
                floats = sound.subtype in ("FLOAT", "DOUBLE")
                seeks = sound.seekable() and sound.format != "OGG"
                headers.append((sound.samplerate, sound.channels, sound.frames))
        except (soundfile.LibsndfileError, TypeError):  # TypeError: .raw has no header
            return None
    rates, channels, lengths = zip(*headers, strict=True)
    if min(rates) != max(rates):
        raise changes_rate(path, min(rates), max(rates))
    return LibsndfileDecoder(path, rates[0], max(channels), sum(lengths), floats, seeks, parts)


def _open(path: Path, link: range | None) -> soundfile.SoundFile:
    if link is None:
        return soundfile.SoundFile(os.fsencode(path))
    with path.open("rb") as file:
        file.seek(link.start)
        return soundfile.SoundFile(io.BytesIO(file.read(len(link))))
