import hashlib
import io
import struct

import av
import numpy as np
import pytest
import soundfile

from software_ref.audio import Recording
from software_ref.audio.decoding import ffmpeg, libsndfile
from software_ref.audio.recording import AUDIO_SUFFIXES
from software_ref.errors import InputError
from software_ref.front_end import LogPeriodogram

RATE = 16_000


def tone(seconds, rate=RATE, hertz=440):
    return 0.3 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)


def encode(path, codec, sound, rate=RATE, form=None, layout="mono", **options):
    with av.open(str(path), "w", form, options) as container:
        stream = container.add_stream(codec, rate, layout=layout)
        if codec.startswith("wma"):
            stream.bit_rate = 32_000
        frame = av.AudioFrame.from_ndarray(sound[None].astype(np.float32), "flt", "mono")
        frame.rate, frame.pts = rate, 0
        container.mux(stream.encode(frame) + stream.encode(None))
    return path


def written(sound, form, subtype=None, rate=RATE):
    file = io.BytesIO()
    soundfile.write(file, sound, rate, subtype, format=form)
    return file.getvalue()


def read(path, content=None):
    if content is not None:
        path.write_bytes(content)
    recording = Recording.open(path)
    sound = recording.read(recording.rate)
    assert len(sound) == recording.samples
    return sound


def assert_is_the_tone(sound, rate, seconds):
    assert len(sound) / rate == pytest.approx(seconds, abs=0.1)
    assert np.abs(np.fft.rfft(sound[rate // 4 :][:rate])).argmax() == 440
    assert sound.std() == pytest.approx(0.3 / 2**0.5, rel=0.1)


@pytest.mark.parametrize(
    ("name", "codec", "rate"),
    [
        ("a.mp3", "libmp3lame", RATE),
        ("a.mp2", "mp2", 48_000),
        ("a.m4a", "aac", 44_100),
        ("a.m4a", "alac", RATE),
        ("a.mov", "pcm_u8", RATE),
        ("a.3gp", "aac", RATE),
        ("a.aac", "aac", RATE),
        ("a.webm", "libopus", 48_000),
        ("a.mka", "flac", RATE),
        ("a.oga", "flac", RATE),
        ("a.wma", "wmav2", RATE),
        ("a.ac3", "ac3", 48_000),
        ("a.eac3", "eac3", 48_000),
        ("a.avi", "pcm_s16le", RATE),
        ("a.wv", "wavpack", RATE),
        ("a.tta", "tta", RATE),
        ("a.wav", "g722", RATE),
        ("a.wav", "libmp3lame", RATE),
    ],
)
def test_compressed_formats_are_read_whole(name, codec, rate, tmp_path):
    path = encode(tmp_path / name, codec, tone(3, rate), rate)
    assert path.suffix in AUDIO_SUFFIXES
    assert_is_the_tone(read(path), rate, 3)
    assert Recording.open(path).excerpt(2 * rate, 4000).std() == pytest.approx(0.21, rel=0.1)


def test_eight_planar_channels_are_read(tmp_path):
    sound = read(encode(tmp_path / "a.m4a", "aac", tone(2), layout="7.1"))
    assert_is_the_tone(8 * sound, RATE, 2)  # it is in the centre channel alone


def test_amr_is_read(tmp_path):
    frame = b"\x3c" + bytes(range(31))  # 20 ms at 12.2 kbit/s
    assert len(read(tmp_path / "a.amr", b"#!AMR\n" + frame * 50)) == 8000


@pytest.mark.parametrize("subtype", ["GSM610", "IMA_ADPCM", "MS_ADPCM", "G721_32", "ULAW", "ALAW"])
def test_telephone_wav_is_read_past_one_block(subtype, tmp_path):
    sound = read(tmp_path / "a.wav", written(tone(17, 8000), "WAV", subtype, 8000))
    assert_is_the_tone(sound, 8000, 17)
    excerpt = Recording.open(tmp_path / "a.wav").excerpt(131_000, 200)
    np.testing.assert_allclose(excerpt, sound[131_000:131_200], atol=0.01)


def test_gsm_ends_where_its_sound_does(tmp_path):
    assert len(read(tmp_path / "a.wav", written(tone(1, 8000), "WAV", "GSM610", 8000))) == 8000


def test_an_mp3_has_no_seam_between_blocks(tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.1, 9 * RATE)
    sound = read(tmp_path / "a.mp3", written(noise, "MP3"))
    np.testing.assert_allclose(sound, soundfile.read(tmp_path / "a.mp3")[0], atol=1e-4)
    excerpt = Recording.open(tmp_path / "a.mp3").excerpt(7 * RATE, 100)
    np.testing.assert_allclose(excerpt, sound[7 * RATE :][:100], atol=1e-4)


@pytest.mark.parametrize("order", [1, -1], ids=["busy, then calm", "calm, then busy"])
def test_an_mp3_with_no_length_tag_is_read_whole(order, tmp_path, capfd):
    sound = np.r_[np.random.default_rng(0).normal(0, 0.2, RATE), np.zeros(5 * RATE)][::order]
    content = written(sound, "MP3").replace(b"Xing", bytes(4), 1)
    assert len(read(tmp_path / "a.mp3", content)) / RATE == pytest.approx(6, abs=0.2)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("tag", [b"", b"TAG" + b"x" * 125])
def test_joined_mp3s_are_read_whole(tag, tmp_path):
    one = encode(tmp_path / "a.mp3", "libmp3lame", tone(2)).read_bytes() + tag
    assert len(read(tmp_path / "a.mp3", one + one)) / RATE == pytest.approx(4, abs=0.2)


@pytest.mark.parametrize("subtype", ["VORBIS", "OPUS"])
def test_every_link_of_a_chained_ogg_is_read(subtype, tmp_path):
    sounds = tone(1), np.c_[tone(2, hertz=900), tone(2, hertz=900)], tone(1)
    links = [written(sound, "OGG", subtype) for sound in sounds]
    parts = np.concatenate([read(tmp_path / "part.ogg", link) for link in links])
    assert len(parts) == 4 * RATE
    np.testing.assert_array_equal(read(tmp_path / "a.ogg", b"".join(links)), parts)
    excerpt = Recording.open(tmp_path / "a.ogg").excerpt(3 * RATE - 50, 100)
    np.testing.assert_allclose(excerpt, parts[3 * RATE - 50 :][:100], atol=0.01)


@pytest.mark.parametrize("form", ["OGG", "MP3"])
def test_recordings_joined_at_two_rates_are_refused(form, tmp_path):
    content = written(tone(1), form) + written(tone(1), form, rate=24_000)
    with pytest.raises(InputError, match=r"joins recordings at \d+ and \d+ Hz"):
        read(tmp_path / "a", content)


def flac_stating(samples, sound):
    content = written(sound, "FLAC")
    return content[:22] + struct.pack(">I", samples) + content[26:]


def test_a_flac_with_no_stated_length_is_read(tmp_path):
    whole = read(tmp_path / "a.flac", written(tone(1), "FLAC"))
    np.testing.assert_array_equal(read(tmp_path / "b.flac", flac_stating(0, tone(1))), whole)


def test_a_flac_that_states_too_little_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"more than the 0\.50 s that its header says"):
        read(tmp_path / "a.flac", flac_stating(RATE // 2, tone(1)))


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.mp3", "libmp3lame", {}),
        ("a.m4a", "aac", {}),
        ("a.m4a", "aac", {"movflags": "faststart"}),
        ("a.webm", "libopus", {}),
        ("a.ogg", "libopus", {}),
        ("a.au", "pcm_s16be", {}),
        ("a.caf", "pcm_s16be", {}),
        ("a.wav", "adpcm_ima_wav", {}),
    ],
)
def test_a_file_with_less_than_it_states_is_refused(name, codec, options, tmp_path):
    content = encode(tmp_path / name, codec, tone(3), **options).read_bytes()
    with pytest.raises(InputError, match=f"{name} is (truncated|damaged)"):
        read(tmp_path / name, content[: len(content) * 2 // 3])


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [("a.mp3", "libmp3lame", {"write_xing": "0"}), ("a.aac", "aac", {})],
)
def test_a_file_that_states_no_length_is_read_to_the_cut(name, codec, options, tmp_path):
    content = encode(tmp_path / name, codec, tone(3), **options).read_bytes()
    sound = read(tmp_path / name, content[: len(content) * 2 // 3])
    assert len(sound) / RATE == pytest.approx(2, abs=0.2)


@pytest.mark.parametrize(
    ("name", "codec"), [("a.flac", "flac"), ("a.mp3", "libmp3lame"), ("a.ogg", "libopus")]
)
def test_damage_in_the_middle_is_refused(name, codec, tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.1, 5 * RATE)
    content = bytearray(encode(tmp_path / name, codec, noise).read_bytes())
    content[len(content) // 2 : len(content) // 2 + 400] = b"x" * 400
    with pytest.raises(InputError, match="is truncated or damaged"):
        read(tmp_path / name, content)


def wav_stating(size, sound):
    content = written(sound, "WAV")
    riff, data = (struct.pack("<I", each) for each in (size + 36, size))
    return content[:4] + riff + content[8:40] + data + content[44:]


@pytest.mark.parametrize(
    "content",
    [
        wav_stating(8000, tone(1)),
        written(tone(1), "WAV") * 2,
        written(tone(1), "WAV") + b"LIST\4\0\0\0INFO" + written(tone(1), "WAV"),
        written(tone(1), "AIFF") + written(tone(1), "RAW", "PCM_16"),
        written(tone(1), "RF64") + written(tone(1), "RAW", "PCM_16"),
        written(tone(1), "W64") + written(tone(1), "RAW", "PCM_16"),
    ],
    ids=["stale", "joined", "joined after a tag", "AIFF", "RF64", "W64"],
)
def test_sound_beyond_the_stated_size_is_not_lost(content, tmp_path):
    with pytest.raises(InputError, match="holds more than its header says"):
        read(tmp_path / "a.wav", content)


@pytest.mark.parametrize(
    "content",
    [
        wav_stating(0, tone(1)),
        written(tone(1), "WAV") + b"bext" + struct.pack("<I", 900) + b"x" * 900,
        written(tone(1), "WAV") + b"ID3\4" + b"x" * 900,
        written(tone(1), "WAV") + bytes(4000),
    ],
    ids=["size never filled in", "chunk", "tag", "zeros"],
)
def test_a_whole_wav_is_read_and_its_tags_are_not(content, tmp_path):
    whole = read(tmp_path / "whole.wav", written(tone(1), "WAV"))
    np.testing.assert_array_equal(read(tmp_path / "a.wav", content), whole)


def test_a_header_with_thousands_of_channels_is_refused(tmp_path):
    content = written(tone(1), "WAV", "ULAW")
    with pytest.raises(InputError, match=r"its header gives (65281|0) channels"):
        read(tmp_path / "a.wav", content[:23] + b"\xff" + content[24:])


def test_a_playlist_is_not_followed(tmp_path):
    encode(tmp_path / "other.mp3", "libmp3lame", tone(1))
    with pytest.raises(InputError, match="is not audio"):
        read(tmp_path / "a.mp3", b"ffconcat version 1.0\nfile other.mp3\n")


@pytest.mark.parametrize("name", ["12:30 é.flac", "\udce9%d.flac"], ids=["colon", "Latin-1"])
def test_any_file_name_will_do(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_bytes(written(tone(1), "FLAC"))
    assert len(Recording.open(name).read(RATE)) == RATE


PCM = np.random.default_rng(0).integers(-20_000, 20_000, 300).astype(np.int16)


@pytest.mark.parametrize(
    ("sound", "form", "subtype"),
    [
        (PCM, "WAV", "PCM_16"),
        (PCM, "FLAC", "PCM_24"),
        (PCM / 2**15, "WAV", "FLOAT"),
        (PCM / 1.0, "WAV", "FLOAT"),
        (np.c_[PCM, PCM], "FLAC", "PCM_16"),
        (np.c_[PCM, -PCM], "WAV", "PCM_16"),
    ],
    ids=range(6),
)
def test_the_digest_is_that_of_the_sound(sound, form, subtype, tmp_path):
    (tmp_path / "a").write_bytes(written(sound, form, subtype))
    expected = hashlib.sha256(PCM.astype("<i2").tobytes() + struct.pack("<QI", 300, RATE)).digest()
    assert Recording.open(tmp_path / "a").digest() == expected
    assert Recording.open(tmp_path / "a").padded_for(LogPeriodogram()).digest() == expected


def test_the_digest_of_a_long_file_is_the_same_by_seeking_and_in_passing(tmp_path):
    pcm = np.random.default_rng(0).integers(-9, 9, 2**21 + 2**18 + 99).astype(np.int16)
    starts = [*range(2**20, 2**21, 2**17), 2**21, 2**21 + 2**18]
    covered = np.concatenate([pcm[: 2**20], *(pcm[at : at + 2**14] for at in starts)])
    expected = hashlib.sha256(covered.astype("<i2").tobytes() + struct.pack("<QI", len(pcm), RATE))
    flac = written(pcm, "FLAC")
    for content in (written(np.c_[pcm, -pcm], "WAV"), flac, flac_stating(0, pcm)):
        (tmp_path / "a").write_bytes(content)
        assert Recording.open(tmp_path / "a").digest() == expected.digest()
    (tmp_path / "a").write_bytes(flac[: len(flac) * 2 // 3])
    with pytest.raises(InputError, match="is truncated"):
        Recording.open(tmp_path / "a").digest()


@pytest.mark.parametrize("form", ["MP3", "OGG"])
def test_a_clip_is_decoded_once_for_its_length_and_digest_and_once_to_be_read(
    form, tmp_path, monkeypatch
):
    passes = []
    for kind in (ffmpeg.FfmpegDecoder, libsndfile.LibsndfileDecoder):

        def counted(self, start, blocks=kind.blocks):
            passes.append(start)
            return blocks(self, start)

        monkeypatch.setattr(kind, "blocks", counted)
    (tmp_path / "a").write_bytes(written(np.c_[tone(1), tone(1)], form))
    recording = Recording.open(tmp_path / "a")
    assert recording.digest() == recording.digest()
    np.testing.assert_array_equal(recording.read(RATE), recording.read(RATE))
    assert len(passes) == 2
