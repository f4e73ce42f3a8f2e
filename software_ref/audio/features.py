"""A recording's features, as batches, as an array or as a CSV file."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import msgspec
import numpy as np

from software_ref.arrays import Floats, Integers
from software_ref.audio.recording import Recording
from software_ref.compute.progress import Progress, no_progress
from software_ref.front_end import AudioFrontEnd, LogPeriodogram
from software_ref.integer_front_end import to_pcm
from software_ref.outputs import write_stream

DECIMALS = 6
_USUAL = LogPeriodogram()


def frame_starts(recording: Recording, front_end: AudioFrontEnd) -> range:
    """The first sample of each whole frame, at the front end's rate."""
    return front_end.frame_starts(recording.samples_at(front_end.rate))


def stream_features(
    recording: Recording,
    front_end: AudioFrontEnd,
    starts: Sequence[int] | None = None,
    *,
    highest_bin: int | None = None,
    progress: Progress = no_progress,
) -> Iterator[Floats]:
    """Batches of every whole frame, or of the frames at ascending `starts`.

    `highest_bin` is the last that a model reads; the recording need not reach above it.
    """
    recording.check_fits(front_end, highest_bin)
    if starts is None:
        starts = frame_starts(recording, front_end)
    return front_end.stream(recording.blocks_for(front_end, progress), starts)


def read_features(path: str | Path, front_end: AudioFrontEnd = _USUAL) -> Floats:
    """The (frames × bins) features of an audio file, by default in the recipe of `esl`.

    Frame k starts at sample k · hop of the front end's rate. For a model's input:

        spectra = read_features("take.wav", model.front_end)
    """
    return np.concatenate(list(stream_features(Recording.open(path), front_end)))


def write_features(
    path: str | Path,
    output: Path,
    front_end: AudioFrontEnd = _USUAL,
    progress: Progress = no_progress,
) -> int:
    """Write a CSV row to `output` for each whole frame of the audio at `path`; count them."""
    recording = Recording.open(path)
    batches = stream_features(recording, front_end, progress=progress)
    write_stream(output, chain([",".join(front_end.column_names) + "\n"], map(_rows, batches)))
    return len(frame_starts(recording, front_end))


def _rows(batch: Floats) -> str:
    # A JSON encoder prints floats several times as fast as `savetxt`.
    nested = msgspec.json.encode(batch.round(DECIMALS).tolist())
    return nested[2:-2].replace(b"],[", b"\n").decode() + "\n"


def pcm_blocks(
    recording: Recording,
    front_end: AudioFrontEnd,
    decibels: float = 0.0,
    progress: Progress = no_progress,
) -> Iterator[Integers]:
    """The 16-bit samples that a PCM core is given, played `decibels` louder."""
    gain = 10 ** (decibels / 20)
    blocks = recording.blocks_for(front_end, progress)
    return (to_pcm(block * gain).astype(np.int64) for block in blocks)
