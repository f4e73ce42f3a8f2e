import itertools

import numpy as np
import pytest
import soundfile


@pytest.fixture
def record(tmp_path):
    """Writes a different noise under each name, unless given the sound."""
    seeds = itertools.count()

    def write(*names, seconds=0.1, rate=8000, sound=None):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            noise = np.random.default_rng(next(seeds)).normal(0, 0.05, int(seconds * rate))
            soundfile.write(tmp_path / name, noise if sound is None else sound, rate)

    return write
