import io
import struct

import numpy as np
import pytest

from software_ref.audio import Recording
from software_ref.audio.piped import piped_sound
from software_ref.errors import InputError
from software_ref.integer_front_end import to_pcm
from tests.tone_detector import BANK, sound, write


class Trickle(io.BytesIO):
    """A pipe that gives an odd number of bytes at a time."""

    def read1(self, size):
        return self.read(min(size, 333))


def heard(content, rate=None):
    return np.concatenate(list(piped_sound(Trickle(content), BANK, BANK.bins, rate)))


@pytest.mark.parametrize("form", ["WAV", "WAVEX"])
@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE"])
def test_a_wav_stream_is_the_sound_of_its_file(form, subtype, tmp_path):
    stereo = np.column_stack([sound(0.3, (0, "low")), sound(0.3, (0.1, "high"))])
    path = write(tmp_path / "a.wav", stereo, format=form, subtype=subtype)
    content = path.read_bytes() + b"LIST\4\0\0\0INFO"
    assert np.array_equal(heard(content), Recording.open(path).read(BANK.rate))


@pytest.mark.parametrize("length", [0, 0x7FFFF000, 0x80000000, 0xFFFFFFFF])
def test_a_recorder_need_not_know_the_length(length, tmp_path):
    content = bytearray(write(tmp_path / "a.wav", sound(0.1)).read_bytes())
    struct.pack_into("<I", content, content.index(b"data") + 4, length)
    assert len(heard(content)) == 1600


@pytest.mark.parametrize("rate", [16_000, 12_000, 44_100, 48_000])
def test_raw_samples_at_any_rate_are_those_of_a_file_and_come_promptly(rate, tmp_path):
    pcm = to_pcm(sound(1.37, (0.3, "low"), rate=rate))
    content = pcm.astype("<i2").tobytes() + b"\1"
    wanted = Recording.open(write(tmp_path / "a.wav", pcm, rate)).read(BANK.rate)
    np.testing.assert_allclose(heard(content, rate), wanted, atol=1e-6)
    next(piped_sound(pipe := Trickle(content), BANK, BANK.bins, rate))
    assert pipe.tell() / 2 / rate < 0.21


@pytest.mark.parametrize(
    ("content", "rate", "message"),
    [
        (b"", None, "ended before any sound"),
        (b"OggS" + bytes(99), None, "read only from files"),
        (b"RIFF\0\0\0\0WAVEfmt ", None, "damaged or cut short"),
        (b"RIFF\0\0\0\0WAVEdata\0\0\0\0", None, "damaged or cut short"),
        (bytes(99), 0, "must be 1000 to"),
        (bytes(99), 8000, "too low a rate"),
    ],
)
def test_what_cannot_be_heard_is_refused(content, rate, message):
    with pytest.raises(InputError, match=message):
        heard(content, rate)


def test_a_header_is_believed_or_refused(tmp_path):
    with pytest.raises(InputError, match="WAV stream at 16000 Hz; leave out"):
        heard(write(tmp_path / "a.wav", sound(0.1)).read_bytes(), 48_000)
    with pytest.raises(InputError, match="compressed"):
        heard(write(tmp_path / "a.wav", sound(0.1), subtype="ULAW").read_bytes())
    with pytest.raises(InputError, match="NaN"):
        heard(write(tmp_path / "a.wav", sound(0.1) * np.nan, subtype="FLOAT").read_bytes())
