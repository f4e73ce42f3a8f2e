"""What a model's core needs from the board: its clock, its labels and its source files."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from gen.verilog import Core, core_for
from gen.verilog.bench import Files
from software_ref.catalogue import load_model, model_name
from software_ref.errors import InputError

HERE = Path(__file__).parent
MODULES = ("icebreaker.v", "i2s_microphone.v", "label_uart.v", "flash_reader.v")
DEFAULT_MODEL = "timit-system"
DEFAULT_GAIN_BITS = 5
BAUD = 115_200
WEIGHTS_AT = 2**17  # in the flash, past the UP5K's bitstream

_OSCILLATOR = 12e6
_VCO_MULTIPLES = range(45, 89)  # 533 to 1066 MHz
_MIC_RATES = range(7_800, 50_001)
_MIC_BITS = 64  # in each sample's period
_EASY_HERTZ, _TOP_HERTZ = 16e6, 24e6
_RATE_TOLERANCE = 0.005


class Clock(NamedTuple):
    """The PLL's settings, and the divisor that gives the microphone's clock."""

    multiple: int
    halvings: int  # in the PLL; the board halves its output once more
    clocks_a_mic_bit: int

    @property
    def hertz(self) -> float:
        """The core's clock."""
        return _OSCILLATOR * self.multiple / (2 << self.halvings)

    @property
    def sample_rate(self) -> float:
        """The microphone's, in hertz."""
        return self.hertz / self.clocks_a_mic_bit / _MIC_BITS


def choose_clock(rate: int, needed_hertz: float) -> Clock:
    """The one nearest the rate, among those that any core meets if one of those is enough."""
    if rate not in _MIC_RATES:
        raise InputError(
            f"the microphone samples at {_MIC_RATES[0]} to {_MIC_RATES[-1]} Hz, and the model "
            f"takes {rate} Hz; train it with --rate 16000"
        )
    clocks = [
        clock
        for multiple in _VCO_MULTIPLES
        for halvings in (4, 5)
        for divisor in range(4, 50)
        if needed_hertz <= (clock := Clock(multiple, halvings, divisor)).hertz <= _TOP_HERTZ
        and abs(clock.sample_rate / rate - 1) < _RATE_TOLERANCE
    ]
    if not clocks:
        raise InputError(
            f"real time needs a clock of {needed_hertz / 1e6:.3g} MHz, and the board gives up to "
            f"{_TOP_HERTZ / 1e6:.0f} MHz; train the model with a longer --hop, or at --rate 16000"
        )
    return min(clocks, key=lambda own: (own.hertz > _EASY_HERTZ, abs(own.sample_rate - rate)))


@dataclass(frozen=True)
class Board:
    """A core that takes PCM, behind a microphone that is raised by `gain_bits` bits."""

    core: Core
    gain_bits: int = DEFAULT_GAIN_BITS

    @classmethod
    def for_model(
        cls, source: str, gain_bits: int = DEFAULT_GAIN_BITS, top: str | None = None
    ) -> "Board":
        """For a shipped model or a model file; `top` names the core's module."""
        return cls(
            core_for(load_model(source), model_name(source), takes="pcm", top=top), gain_bits
        )

    @property
    def rate(self) -> int:
        """The model's sample rate, in hertz."""
        return int(self.core.manifest["input"]["rate"])

    @property
    def hop(self) -> int:
        """The samples from one frame to the next."""
        return int(self.core.manifest["input"]["hop"])

    @property
    def clock(self) -> Clock:
        """One that keeps up with the sound."""
        return choose_clock(self.rate, self.core.real_time_hertz or 0)

    @property
    def texts(self) -> list[bytes]:
        """Each class's line. A control character in a name would steer the terminal."""
        names = (re.sub(r"[\x00-\x1f\x7f-\x9f]", "?", name) for name in self.core.model.classes)
        return [name.encode() + b"\r\n" for name in names]

    def flash_image(self, bitstream: bytes) -> bytes:
        """The bitstream, followed by any weights."""
        weights = self.core.weights
        return bitstream.ljust(WEIGHTS_AT, b"\xff") + weights if weights else bitstream

    @property
    def sources(self) -> list[str]:
        """The names of its Verilog files, with the top module's first."""
        return [*MODULES, self.core.source_name]

    def files(self) -> Files:
        """All that synthesis and placement read, by name."""
        if f"{self.core.top}.v" in MODULES:
            raise InputError(f"the board has its own module {self.core.top}; choose another --top")
        clock, longest = self.clock, max(map(len, self.texts))
        if (baud := (10 * longest + 2) * self.rate / self.hop) > BAUD:
            raise InputError(
                f"a line for every frame needs {baud:.0f} baud, and the board sends {BAUD}; "
                "train the model with a longer --hop or shorter class names"
            )
        class_bits, place_bits = (len(self.texts) - 1).bit_length(), longest.bit_length()
        slots = b"".join(text.ljust(2**place_bits, b"\0") for text in self.texts)
        settings = {
            "CORE": self.core.top,
            "PLL_DIVF": f"7'd{clock.multiple - 1}",
            "PLL_DIVQ": f"3'd{clock.halvings}",
            "CLOCKS_A_MIC_BIT": clock.clocks_a_mic_bit,
            "CLOCKS_A_UART_BIT": round(clock.hertz / BAUD),
            "GAIN_BITS": self.gain_bits,
            "LABEL_BITS": self.core.ports["m_axis_tdata"],
            "CLASS_BITS": class_bits,
            "PLACE_BITS": place_bits,
        }
        if self.core.weights:
            settings |= {"WEIGHTS_AT": WEIGHTS_AT, "WEIGHT_BYTES": len(self.core.weights)}
        return {
            **{name: (HERE / name).read_bytes() for name in (*MODULES, "icebreaker.pcf")},
            **self.core.design_files(),
            **self.core.notices,
            "settings.vh": "".join(f"`define {name} {value}\n" for name, value in settings.items()),
            "labels.hex": slots.ljust(2 ** (class_bits + place_bits), b"\0").hex("\n") + "\n",
        }
