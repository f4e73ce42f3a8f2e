"""Decode with FFmpeg, through PyAV: compressed formats, and the sound of video files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from software_ref.audio.decoding.decoder import (
    BLOCK_SAMPLES,
    AudioDecoder,
    Channels,
    changes_rate,
    cut_short,
)
from software_ref.errors import InputError

# Only formats that hold their own sound: a playlist would have FFmpeg open other files and URLs.
_FORMATS = (
    "aac,ac3,aiff,amr,ape,asf,au,avi,caf,eac3,flac,gsm,matroska,mov,mp3,nistsphere,ogg,tta,w64,"
    "wav,wv"
)
_CHECKSUMMED = ("flac", "wavpack", "tta", "ape")
_MOST_PLANES = 8  # from which older releases of PyAV read past their table of planes, and crash
_TAGS = (b"ID3", b"TAG", b"APETAGEX")  # which lie between the parts of a joined MP3
_SLACK_SECONDS = (
    0.25  # by which a stated duration may exceed the sound: a codec's delay and padding
)
_SETTLING_SECONDS = 1.0  # of packets that are decoded before a sample that is wanted


@dataclass(frozen=True)
class FfmpegDecoder(AudioDecoder):
    """Reads a file's first audio stream."""

    unsized: bool  # whether to read past the size in a WAV header
    least_seconds: float  # that a whole file lasts

    def blocks(self, start: int = 0) -> Iterator[Channels]:
        """The sound from sample `start` on, which a lossy format may miss by a millisecond."""
        held: list[Channels] = []
        size = 0
        for part in self._parts(start):
            if held and (size >= BLOCK_SAMPLES or part.shape[1] != held[0].shape[1]):
                yield np.concatenate(held)
                held, size = [], 0
            held.append(part)
            size += part.size
        if held:
            yield np.concatenate(held)

    def _parts(self, start: int) -> Iterator[Channels]:
        done, lost, end = 0, False, 0.0
        skipped_to = start / self.rate - _SETTLING_SECONDS
        try:
            with _open(self.path, self.unsized) as container:
                stream = container.streams.audio[0]
                if stream.codec_context.name in _CHECKSUMMED:
                    stream.codec_context.options = {"err_detect": "crccheck+explode"}
                tick, origin = float(stream.time_base or 0), stream.start_time or 0
                if self.seeks and skipped_to > 0:
                    container.seek(start, stream=stream)  # FLAC's ticks are samples
                for packet in container.demux(stream):
                    if packet.pts is not None:
                        begin = (packet.pts - origin) * tick
                        end = max(end, begin + (packet.duration or 0) * tick)
                        if skipped_to > 0:
                            if end < skipped_to:
                                continue
                            done, skipped_to = round(begin * self.rate), 0
                    try:
                        frames = stream.decode(packet)
                    except av.InvalidDataError:
                        # Before the sound or after it, this is a tag or part of a frame.
                        lost |= done > 0 and not bytes(packet).startswith(_TAGS)
                        continue
                    for frame in frames:
                        if lost:
                            raise cut_short(self.path, done / self.rate)
                        if frame.rate != self.rate:
                            raise changes_rate(self.path, self.rate, frame.rate)
                        if done + frame.samples > start:
                            yield _samples(frame)[max(start - done, 0) :]
                        done += frame.samples
        except av.FFmpegError as error:
            raise cut_short(self.path, done / self.rate) from error
        if max(end, done / self.rate) < self.least_seconds:
            raise cut_short(self.path, done / self.rate)


def open_with_ffmpeg(path: Path, unsized: bool) -> AudioDecoder:
    """The decoder of a file. With `unsized`, a WAV's sound runs to the end of the file."""
    try:
        with _open(path, unsized) as container:
            stream = next(iter(container.streams.audio), None)
            if stream is None or stream.codec_context is None:
                raise InputError(f"{path} has no sound that can be decoded; name an audio file")
            codec = stream.codec_context
            # Every other length is counted by decoding: FFmpeg's may be an estimate.
            samples = (stream.duration or None) if container.format.name == "flac" else None
            floats = codec.name.startswith("pcm_f") or codec.name == "wavpack"
            least = _stated_seconds(path, container, stream) - _SLACK_SECONDS
            sizes = codec.rate, codec.channels, samples
            return FfmpegDecoder(path, *sizes, floats, samples is not None, unsized, least)
    except av.FFmpegError as error:
        raise InputError(
            f"{path} is damaged or is not audio that can be read ({error.strerror}); "
            "copy it again, or convert it to WAV or FLAC"
        ) from error


def _open(path: Path, unsized: bool) -> InputContainer:
    options = {"format_whitelist": _FORMATS, "protocol_whitelist": "file"}
    options["ignore_length"] = str(int(unsized))
    return av.open(f"file:{path}", container_options=options, metadata_errors="ignore")


def _stated_seconds(path: Path, container: InputContainer, stream: av.AudioStream) -> float:
    """The duration that the file itself gives for its sound, or else 0."""
    match container.format.name.split(",")[0]:
        case "mov" | "wv" | "tta" | "ape":
            return float((stream.duration or 0) * (stream.time_base or 0))
        case "matroska" if len(container.streams) == 1:
            begin = container.start_time or 0
            return ((container.duration or 0) - begin) / av.time_base
        case "mp3":
            # An encoder counts the frames in one of its own, just before the first with sound.
            first = next(container.demux(stream))
            with path.open("rb") as file:
                file.seek(begin := max((first.pos or 0) - 1441, 0))
                before = file.read((first.pos or 0) - begin)
            if tag := re.search(rb"(?s)(?:Xing|Info)\0{3}[\x01\x03\x07\x0f](.{4})", before):
                return int.from_bytes(tag[1]) * float((first.duration or 0) * first.time_base)
    return 0.0


def _samples(frame: av.AudioFrame) -> Channels:
    if frame.layout.nb_channels >= _MOST_PLANES and frame.format.is_planar:
        (frame,) = av.AudioResampler(frame.format.packed).resample(frame)
    if frame.format.name.startswith("s64"):  # which PyAV cannot give as an array
        (frame,) = av.AudioResampler("s32").resample(frame)
    values: Channels = frame.to_ndarray()
    if values.dtype == np.uint8:
        values = (values ^ 0x80).view(np.int8)
    return values.T if frame.format.is_planar else values.reshape(frame.samples, -1)
