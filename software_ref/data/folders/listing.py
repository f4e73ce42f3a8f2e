"""List a folder's recordings, each once, and say which sound was left out."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from software_ref.arrays import Floats
from software_ref.audio.label_reading import LABEL_SUFFIXES
from software_ref.audio.recording import AUDIO_SUFFIXES, Recording
from software_ref.data.classes import listed
from software_ref.errors import InputError
from software_ref.outputs import protect_input

MAX_RECORDINGS = 500_000
_SOUND_SUFFIX = re.compile(r"\.(raw|pcm|[au]law|vox|shn|wv[12]|m4[rv]|dts|ogv|ds[fs]|wac|w4v|sud)")
_SOUND_START = re.compile(
    rb"(RIFF|RF64)....WAVE|FORM....AIF|fLaC|OggS|ID3[\2-\4]|NIST_1A|caff\0|\.snd|#!AMR|....ftypM4A",
    re.DOTALL,
)
_COMPARED_SECONDS = 10
_CODEC_DELAY = 0.25  # seconds that an encoder may add at the ends
_COPY_CORRELATION = 0.8  # lossy copies lie above it, and nearly all other takes of a word below


class FolderListing(NamedTuple):
    """What a folder holds. Paths are under `root`, with forward slashes."""

    root: Path
    recordings: list[str]
    others: list[str]  # files that are not sound
    unread: list[str]  # sound in a form that hwsim does not read, or hidden
    copies: list[str]  # of a recording, in another format

    def check(self) -> None:
        """Refuse a folder without recordings."""
        if not self.recordings:
            raise InputError(
                f"{self.root} holds no audio that hwsim reads: {', '.join(AUDIO_SUFFIXES)}"
                + (f"; convert {self.unread[0]} and the like to WAV" if self.unread else "")
            )

    @property
    def notes(self) -> tuple[str, ...]:
        """A sentence for each kind of sound file that is not among `recordings`."""
        reasons = (
            (self.unread, "that are hidden or cannot be read", "; rename or convert them to WAV"),
            (self.copies, "that copy a recording of the same name", ""),
        )
        return tuple(
            f"Left out {len(names)} sound files {reason} ({listed(names, 3)}){remedy}."
            for names, reason, remedy in reasons
            if names
        )


def list_folder(root: Path) -> FolderListing:
    """SA1.WAV, SA1.WAV.wav and sa1.mp3 are one recording, unless their sound differs."""
    listing = FolderListing(root, [], [], [], [])
    for inside, names in _walk(root):
        namesakes = defaultdict(list)
        for name in sorted(names):
            if name[0] != "." and suffix_of(name) in AUDIO_SUFFIXES:
                namesakes[name_key(name)].append(inside + name)
                protect_input(root / inside / name)
            elif not name.startswith("._") and _is_sound(root, inside + name):  # ._ is macOS's
                listing.unread.append(inside + name)
            elif name[0] != ".":
                listing.others.append(inside + name)
        for group in namesakes.values():
            _add_namesakes(listing, group)
        if len(listing.recordings) > MAX_RECORDINGS:
            raise InputError(f"{root} holds over the limit of {MAX_RECORDINGS:,} recordings")
    listing.recordings.sort(key=str.lower)
    return listing


def files_in(folder: Path) -> list[str]:
    """The names of the files in one folder, but for hidden ones."""
    return sorted(name for name in next(_walk(folder))[1] if name[0] != ".")


def audio_stem(name: str) -> str:
    """A name without the suffixes of audio."""
    while suffix_of(name) in AUDIO_SUFFIXES:
        name = name.rpartition(".")[0]
    return name


def name_key(name: str) -> str:
    """The same for a recording in any format, letter case and spelling of accents."""
    return unicodedata.normalize("NFC", audio_stem(name)).casefold()


def suffix_of(name: str) -> str:
    """In lower case, with its dot."""
    return "." + name.rpartition(".")[2].lower() if "." in name else ""


def _walk(root: Path) -> Iterator[tuple[str, list[str]]]:
    def unreadable(error: OSError) -> None:
        raise InputError(f"cannot read the folder {error.filename} ({error.strerror})") from error

    seen = set()
    for folder, folders, names in os.walk(root, onerror=unreadable, followlinks=True):
        seen.add(Path(folder).resolve())
        folders[:] = [
            name
            for name in sorted(folders)
            if name[0] != "." and Path(folder, name).resolve() not in seen
        ]
        yield "".join(f"{part}/" for part in Path(folder).relative_to(root).parts), names


def _is_sound(root: Path, name: str) -> bool:
    suffix = suffix_of(name)
    if suffix in AUDIO_SUFFIXES or _SOUND_SUFFIX.fullmatch(suffix):
        return True
    if suffix not in LABEL_SUFFIXES and (root / name).is_file():
        with suppress(OSError), (root / name).open("rb") as file:
            return bool(_SOUND_START.match(file.read(12)))
    return False


def _add_namesakes(listing: FolderListing, names: list[str]) -> None:
    kept: list[str] = []
    for name in sorted(names, key=lambda name: (AUDIO_SUFFIXES.index(suffix_of(name)), len(name))):
        try:
            is_copy = any(_same_sound(listing.root / name, listing.root / own) for own in kept)
            (listing.copies if is_copy else kept).append(name)
        except InputError:
            listing.unread.append(name)
    listing.recordings.extend(kept)


def _same_sound(*paths: Path) -> bool:
    """Whether two files open with one waveform, but for a codec's noise and delay."""
    first, second = map(Recording.open, paths)
    if abs(first.seconds - second.seconds) > _CODEC_DELAY:
        return False
    rate = min(first.rate, second.rate)
    a, b = _opening(first, rate), _opening(second, rate)
    if np.array_equal(a, b):  # silence tells nothing of what follows it
        return bool(a.any()) or first.digest() == second.digest()
    reach = int(_CODEC_DELAY * rate)
    size = 2 ** (max(len(a), len(b)) + reach).bit_length()
    products = np.fft.irfft(np.fft.rfft(a, size) * np.fft.rfft(b, size).conj())
    best = np.roll(products, reach)[: 2 * reach].max()
    return bool(best > _COPY_CORRELATION * np.linalg.norm(a) * np.linalg.norm(b))


def _opening(recording: Recording, rate: int) -> Floats:
    sound = np.empty(0)
    for block in recording.blocks(rate):
        if len(sound := np.concatenate([sound, block])) >= _COMPARED_SECONDS * rate:
            break
    sound = sound[: _COMPARED_SECONDS * rate]
    return sound - sound.mean() if len(sound) else sound
