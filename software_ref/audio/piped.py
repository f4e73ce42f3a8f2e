"""Sound from a pipe, such as a live microphone's: raw 16-bit samples, or a WAV stream."""

import re
import struct
from collections.abc import Iterator
from io import BufferedIOBase
from pathlib import Path
from typing import NamedTuple

import numpy as np

from software_ref.arrays import Floats
from software_ref.audio.levels import mix
from software_ref.audio.recording import MAX_CHANNELS, MAX_FILE_RATE, Recording
from software_ref.audio.resampling import resample
from software_ref.errors import InputError, option
from software_ref.front_end import AudioFrontEnd
from software_ref.front_end.framed import MIN_RATE

_NAME = "the piped sound"
_BLOCK_BYTES = 2**17
_UNKNOWN_LENGTH = 0x7FFF_0000  # recorders state this or more, or 0, when they cannot know
_INTEGERS, _FLOATS, _EXTENSIBLE = 1, 3, 0xFFFE
_OTHER_FORMATS = re.compile(
    rb"fLaC|OggS|ID3[\2-\4]|FORM|NIST|RIFX|riff|caff|\.snd|\.SoX|\x1aE\xdf\xa3"
)
_REMEDY = "pipe WAV or raw 16-bit little-endian samples, or name a file"


class _Layout(NamedTuple):
    rate: int
    channels: int = 1
    width: int = 2  # in bytes
    floats: bool = False
    length: int | None = None  # in bytes


def piped_sound(
    pipe: BufferedIOBase, front_end: AudioFrontEnd, highest_bin: int, rate: int | None = None
) -> Iterator[Floats]:
    """Blocks of one channel at the front end's rate, each as soon as it has arrived.

    Raw samples are of one channel at `rate` hertz, by default the front end's. `highest_bin` is
    the last that will be read. At 16 kHz, resampling from a higher rate delays sound by 0.15 s.
    """
    start = pipe.read(4)
    if _OTHER_FORMATS.match(start):
        raise InputError(f"{_NAME} is in a format that is read only from files; {_REMEDY}")
    layout = _Layout(front_end.rate if rate is None else rate)
    if start in (b"RIFF", b"RF64"):
        start, layout = b"", _wav_layout(pipe)
        if rate not in (None, layout.rate):
            raise InputError(
                f"{_NAME} is a WAV stream at {layout.rate} Hz; leave out {option('rate', rate)}"
            )
    if not MIN_RATE <= layout.rate <= MAX_FILE_RATE:
        raise InputError(
            f"the rate of {_NAME} must be {MIN_RATE} to {MAX_FILE_RATE} Hz, got {layout.rate}"
        )
    Recording(Path(_NAME), layout.rate, 0).padded_for(front_end).check_fits(front_end, highest_bin)
    blocks = _blocks(pipe, start, layout)
    if layout.rate == front_end.rate:
        return blocks
    return resample(blocks, layout.rate, front_end.rate, None, front_end.remove_dc)


def _wav_layout(pipe: BufferedIOBase) -> _Layout:
    """Read from after `RIFF` to the first sample."""
    damaged = InputError(f"{_NAME} has a WAV header that is damaged or cut short; {_REMEDY}")
    try:
        _, form = struct.unpack("<I4s", pipe.read(8))
        stated = b""
        while (chunk := struct.unpack("<4sI", pipe.read(8)))[0] != b"data":
            if form != b"WAVE" or chunk[1] > 2**24:
                raise damaged
            content = pipe.read(chunk[1] + chunk[1] % 2)
            stated = content if chunk[0] == b"fmt " else stated
        tag, channels, rate, _, stride, _ = struct.unpack_from("<HHIIHH", stated)
        if tag == _EXTENSIBLE:
            (tag,) = struct.unpack_from("<H", stated, 24)
    except struct.error as error:
        raise damaged from error
    if not 1 <= channels <= MAX_CHANNELS or stride % channels:
        raise damaged
    if stride // channels not in {_INTEGERS: (1, 2, 3, 4), _FLOATS: (4, 8)}.get(tag, ()):
        raise InputError(f"{_NAME} is a WAV stream of compressed samples; pipe PCM, or name a file")
    length = chunk[1] if 0 < chunk[1] < _UNKNOWN_LENGTH else None
    return _Layout(rate, channels, stride // channels, tag == _FLOATS, length)


def _blocks(pipe: BufferedIOBase, held: bytes, layout: _Layout) -> Iterator[Floats]:
    stride, taken = layout.width * layout.channels, len(held)
    while True:
        if whole := len(held) // stride * stride:
            yield _decoded(held[:whole], layout)
        room = _BLOCK_BYTES if layout.length is None else min(layout.length - taken, _BLOCK_BYTES)
        if not (arrived := pipe.read1(room)):
            break
        held, taken = held[whole:] + arrived, taken + len(arrived)
    if taken < stride:
        raise InputError("the pipe ended before any sound came; check the program that feeds it")


def _decoded(content: bytes, layout: _Layout) -> Floats:
    if layout.floats:
        samples = np.frombuffer(content, f"<f{layout.width}")
        if not np.isfinite(samples).all():
            raise InputError(f"{_NAME} has a sample that is NaN or infinite; check its source")
    else:
        words = np.zeros((len(content) // layout.width, 4), np.uint8)
        words[:, -layout.width :] = np.frombuffer(content, np.uint8).reshape(-1, layout.width)
        words[:, -1] ^= 0x80 * (layout.width == 1)  # WAV's 8-bit samples have no sign
        samples = words.view("<i4")
    return mix(samples.reshape(-1, layout.channels))
