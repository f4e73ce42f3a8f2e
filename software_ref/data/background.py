"""Unlabelled sound in which no class occurs."""

from collections.abc import Iterable
from pathlib import Path

from software_ref.audio.recording import Recording
from software_ref.data.folders.listing import list_folder
from software_ref.outputs import protect_input

NOISE_CLASS = "_background_noise_"  # Speech Commands keeps its noise in a class folder of this name


def background_recordings(paths: Iterable[str | Path] | str | Path) -> list[Recording]:
    """The recordings at these paths, each a file or a folder of them. Labels are ignored."""
    files = []
    for path in map(Path, [paths] if isinstance(paths, str | Path) else paths):
        if path.is_dir():
            listing = list_folder(path)
            listing.check()
            files += [path / name for name in listing.recordings]
        else:
            protect_input(path)
            files.append(path)
    return [Recording.open(file) for file in dict.fromkeys(files)]
