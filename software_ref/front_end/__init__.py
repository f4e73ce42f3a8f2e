"""Front ends: how sound becomes a model's spectra. docs/front-ends.md gives the recipes."""

from typing import TypeAlias, get_args

from msgspec.structs import replace

from software_ref.errors import InputError
from software_ref.front_end.cochlea import Cochlea
from software_ref.front_end.constant_q import ConstantQ
from software_ref.front_end.filter_bank import FilterBank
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
    "FilterBank",
    "FrontEnd",
    "LogPeriodogram",
    "MelBands",
    "Mfcc",
    "Table",
    "named_front_end",
]

# The one list of front ends, which model files, the commands and the tests all follow.
AudioFrontEnd: TypeAlias = (
    LogPeriodogram | EqualLoudness | ConstantQ | MelBands | Mfcc | Cochlea | FilterBank
)
FrontEnd: TypeAlias = AudioFrontEnd | Table

AUDIO_FRONT_ENDS: dict[str, type[AudioFrontEnd]] = {
    str(kind.__struct_config__.tag): kind for kind in get_args(AudioFrontEnd)
}


def named_front_end(
    name: str | None = None, rate: int | None = None, hop: int | None = None, remove_dc: bool = True
) -> AudioFrontEnd:
    """A front end to train with. Its window lasts as long at any rate, and it ignores a DC offset.

    `name` is a key of `AUDIO_FRONT_ENDS`, by default "log-periodogram". `rate` is in hertz, by
    default 16,000. `hop` is in samples. Without `remove_dc` it is the recipe of `hwsim features`.

    >>> named_front_end("mel-bands", rate=8000).window_length
    120
    """
    kind = AUDIO_FRONT_ENDS.get((name or "log-periodogram").lower())
    if kind is None:
        raise InputError(f"there is no front end {name!r}; choose {', '.join(AUDIO_FRONT_ENDS)}")
    usual = kind.at_rate(DEFAULT_RATE if rate is None else rate)
    return replace(usual, remove_dc=remove_dc).with_hop(hop)
