"""Prepare frames of recordings so that a network learns what new recordings will need."""

from dataclasses import replace

import numpy as np

from software_ref.coding import DECIBEL
from software_ref.data.dataset import Dataset
from software_ref.data.spectra import Spectra

BITS = 7  # keep a step of about 1 dB over the wider span of levels
SPREAD_DECIBELS = 30.0
_FRAMES = 8000  # as many as the network search reads
_RUNS = 4


def teaching_frames(data: Dataset, seed: int = 0) -> Spectra:
    """A sample of the training frames, each louder or softer, so that the coding spans all levels.

    With clips, every class gets as many frames: a rare one would lose each clip's vote.
    """
    data = data.spectra()
    random = np.random.default_rng(seed)
    training = int(np.sum(~data.is_test))
    share = min(1, _FRAMES / max(training, 1))
    chosen, speakers = [], []
    for name in data.classes:
        members = np.flatnonzero(data.chosen("train", [name]))
        if len(members) < 2:
            data.training_frames(name)  # refuses it
        count = max(len(members) * share, min(len(members), 200))
        if data.clips is not None:
            count = max(training * share / len(data.classes), 2)
        places = np.sort(np.resize(random.permutation(len(members)), int(count)))
        chosen.append(members[places])
        own = data.speakers[chosen[-1]]
        # Validation holds out whole speakers; of a lone one, it must hold out runs and not frames.
        runs = np.char.add("run ", (places * _RUNS // len(members)).astype(str))
        speakers.append(own if len(set(own.tolist())) > 1 else runs)
    rows = data.rows(np.concatenate(chosen))
    gains = random.uniform(-1, 1, (len(rows), 1)) * SPREAD_DECIBELS * DECIBEL
    values = data.front_end.louder(rows.values, gains)
    return replace(rows, values=values, speakers=np.concatenate(speakers), origins=rows.content)
