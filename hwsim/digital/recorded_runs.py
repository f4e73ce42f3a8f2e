"""Recordings as runs of a staged core: samples, or for a core without a front end, codes."""

from collections.abc import Iterator

import numpy as np

from gen.verilog.staged import Run, StagedCore
from software_ref.audio.features import stream_features
from software_ref.audio.recording import Recording
from software_ref.errors import InputError
from software_ref.front_end import AudioFrontEnd
from software_ref.integer_front_end import to_pcm

RUN_FRAMES = 1500  # a longer recording is cut into several runs, to bound the memory


def _sound_front_end(core: StagedCore) -> AudioFrontEnd:
    front_end = core.model.front_end
    if not isinstance(front_end, AudioFrontEnd):
        raise InputError(f"the model takes {front_end}, not audio; leave out DATA")
    return front_end


def count_frames(core: StagedCore, recording: Recording) -> int:
    front_end = _sound_front_end(core)
    return len(front_end.frame_starts(recording.samples_at(front_end.rate)))


def recorded_runs(core: StagedCore, recording: Recording) -> Iterator[tuple[Run, int]]:
    """The recording's runs, which hold each of its frames once, and their counts of frames."""
    front_end, name = _sound_front_end(core), str(recording.path)
    starts = front_end.frame_starts(recording.samples_at(front_end.rate))
    if not starts:
        return
    if core.front_end:
        values = np.concatenate([to_pcm(block) for block in recording.blocks(front_end.rate)])
    else:
        spectra = stream_features(recording, front_end)
        values = np.concatenate([core.model.coding.encode(batch) for batch in spectra])
    for first in range(0, len(starts), RUN_FRAMES):
        own = starts[first : first + RUN_FRAMES]
        samples = slice(own[0], own[-1] + front_end.window_length)
        part = values[samples if core.front_end else slice(first, first + len(own))]
        yield Run(f"{name}, from frame {first + 1}" if first else name, part), len(own)
