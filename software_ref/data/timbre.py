"""What a recording's voice, microphone and room sound like, whatever it says."""

from collections.abc import Sequence

import numpy as np

from software_ref.arrays import Floats
from software_ref.audio.recording import Recording
from software_ref.front_end import AudioFrontEnd, named_front_end
from software_ref.front_end.framed import DEFAULT_RATE

_SECONDS = 5


def timbres(recordings: Sequence[Recording]) -> Floats:
    """For each, the mean log spectra of its loud frames and of its quiet ones, and their shapes."""
    rate = min(DEFAULT_RATE, *(each.rate for each in recordings))
    front_end = named_front_end("mel-bands", max(rate, DEFAULT_RATE // 2))
    return np.array([_timbre(each, front_end) for each in recordings])


def _timbre(recording: Recording, front_end: AudioFrontEnd) -> Floats:
    sound, wanted = np.empty(0), _SECONDS * front_end.rate
    for block in recording.padded_for(front_end).blocks_for(front_end):
        if len(sound := np.concatenate([sound, block])) >= wanted:
            break
    frames = front_end.features(sound[:wanted])
    frames = frames[np.argsort(frames.mean(axis=1))]
    fifth = -(-len(frames) // 5)
    loud, quiet = frames[-fifth:].mean(axis=0), frames[:fifth].mean(axis=0)
    return np.concatenate(
        [
            loud - loud.mean(),
            quiet - quiet.mean(),
            np.diff(loud),
            np.diff(quiet),
            [loud.mean(), quiet.mean()],
        ]
    )
