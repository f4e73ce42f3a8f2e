"""Front ends: how sound becomes a model's spectra. docs/audio.md gives the recipes."""

from typing import TypeAlias, get_args

from software_ref.errors import InputError
from software_ref.front_end.cochlea import Cochlea
from software_ref.front_end.constant_q import ConstantQ
from software_ref.front_end.framed import DEFAULT_RATE
from software_ref.front_end.mel import MelBands, Mfcc
from software_ref.front_end.periodogram import EqualLoudness, LogPeriodogram
from software_ref.front_end.spectrum import MAX_BINS, MAX_MAGNITUDE, Table

__all__ = [
    "AUDIO_FRONT_ENDS",
    "MAX_BINS",
    "MAX_MAGNITUDE",
    "AudioFrontEnd",
    "Cochlea",
    "ConstantQ",
    "EqualLoudness",
    "FrontEnd",
    "LogPeriodogram",
    "MelBands",
    "Mfcc",
    "Table",
    "named_front_end",
]

AudioFrontEnd: TypeAlias = LogPeriodogram | EqualLoudness | ConstantQ | MelBands | Mfcc | Cochlea
FrontEnd: TypeAlias = AudioFrontEnd | Table

AUDIO_FRONT_ENDS: dict[str, type[AudioFrontEnd]] = {
    str(kind.__struct_config__.tag): kind for kind in get_args(AudioFrontEnd)
}


def named_front_end(
    name: str | None = None, rate: int | None = None, hop: int | None = None
) -> AudioFrontEnd:
    """A front end whose window and hop last as long as its default ones, at any rate."""
    kind = AUDIO_FRONT_ENDS.get(name or "log-periodogram")
    if kind is None:
        raise InputError(f"there is no front end {name!r}; choose {', '.join(AUDIO_FRONT_ENDS)}")
    return kind.at_rate(DEFAULT_RATE if rate is None else rate).with_hop(hop)
