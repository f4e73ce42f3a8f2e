"""Time and peak memory of `hwsim train --model conceptor` as the corpus grows."""

import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import soundfile

from benchmarks.commands.measuring import measure
from benchmarks.conceptors.speakers import FRONT_END, final, heading, row


def write_corpus(folder, frames, recordings):
    """The training sentences over and over, in so many recordings with Audacity labels."""
    sentences = [each for each in final().items if not each.is_test]
    sounds, rate, used = (
        [each.recording.read(FRONT_END.rate) for each in sentences],
        FRONT_END.rate,
        0,
    )
    for number in range(recordings):
        path, rows = Path(folder, "train", f"speaker{number % 12}", f"{number}.wav"), []
        path.parent.mkdir(parents=True, exist_ok=True)
        with soundfile.SoundFile(path, "w", rate, 1, "PCM_16") as file:
            while file.frames < frames * FRONT_END.hop / recordings:
                now, at = file.frames / rate, used % len(sentences)
                rows += [f"{now + a}\t{now + b}\t{name}\n" for a, b, name in sentences[at].segments]
                file.write(sounds[at])
                used += 1
        path.with_suffix(".txt").write_text("".join(rows))


def scale():
    heading("snippets", "recordings", "seconds", "peak MB")
    for frames, recordings in ((100_000, 20), (1_000_000, 200), (1_000_000, 1)):
        with tempfile.TemporaryDirectory() as folder:
            with ProcessPoolExecutor(1) as pool:  # a child's peak memory starts from its parent's
                pool.submit(write_corpus, Path(folder, "data"), frames, recordings).result()
            seconds, _, megabytes, _ = measure("hwsim train data --model conceptor", folder)
        row(f"{frames:,}", f"{recordings}", seconds, f"{megabytes:.0f}")
