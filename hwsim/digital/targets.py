"""The parts that cores are synthesised for. All that hwsim knows of a part is its entry here."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from hwsim.programs import NEXTPNR, Program
from software_ref.errors import InputError


class Family(NamedTuple):
    """The parts that one set of tools serves."""

    name: str
    synthesis: str  # Yosys's command
    flows: Mapping[str, str]  # its options, by name; the flow that gives the fewest cells is kept
    # Each count of a `Synthesis`, as a pattern for the cell types that Yosys or nextpnr lists.
    cell_types: Mapping[str, str]
    block_ram_bytes: int = 0
    placer: Program | None = None  # a nextpnr; without one, nothing is packed or timed


class Target(NamedTuple):
    """A part, in one package."""

    name: str
    family: Family
    capacity: Mapping[str, int]  # by the counts of a `Synthesis`; what is left out has no limit
    placer_options: tuple[str, ...] = ()
    synthesis_options: str = ""
    macros: tuple[str, ...] = ()  # that tell a core's Verilog what the part has

    def __str__(self) -> str:
        return f"{self.family.name} {self.name.upper()}"

    def yosys_script(self, sources: str, top: str, options: str = "") -> str:
        """Commands that synthesise the module `top` of the files `sources`, given with spaces."""
        return "; ".join(
            [
                " ".join(["read_verilog", *(f"-D{macro}" for macro in self.macros), sources]),
                f"{self.family.synthesis} {self.synthesis_options} {options} -top {top}",
                "delete t:$scopeinfo",  # Yosys 0.49 leaves these, and nextpnr 0.6 refuses them
            ]
        )

    def usage(self, cells: Mapping[str, int]) -> dict[str, int]:
        """The counts of a `Synthesis`, from the number of cells of each type."""
        return {
            resource: sum(count for kind, count in cells.items() if re.fullmatch(pattern, kind))
            for resource, pattern in self.family.cell_types.items()
        }

    def shortfalls(self, usage: Mapping[str, int]) -> list[str]:
        """What a design needs more of than the part has, in words."""
        return [
            f"{usage[resource]} {_IN_WORDS.get(resource, resource)}, of {most}"
            for resource, most in self.capacity.items()
            if usage.get(resource, 0) > most
        ]


_IN_WORDS = {"cells": "logic cells", "block_rams": "block RAMs", "dsps": "DSPs", "sprams": "SPRAMs"}

ICE40 = Family(
    "iCE40",
    "synth_ice40",
    {"default": "", "nocarry": "-nocarry"},
    {
        "cells": "ICESTORM_LC",
        "flip_flops": "SB_DFF.*",
        "block_rams": "ICESTORM_RAM",
        "dsps": "ICESTORM_DSP",
        "sprams": "ICESTORM_SPRAM",
    },
    block_ram_bytes=512,
    placer=NEXTPNR,
)
TARGETS = {
    target.name: target
    for target in (
        Target(
            "hx1k",
            ICE40,
            {"cells": 1280, "block_rams": 16, "dsps": 0, "sprams": 0, "pins": 96},
            ("--hx1k", "--package", "tq144"),
        ),
        Target(
            "hx8k",
            ICE40,
            {"cells": 7680, "block_rams": 32, "dsps": 0, "sprams": 0, "pins": 206},
            ("--hx8k", "--package", "ct256"),
        ),
        Target(
            "up5k",
            ICE40,
            {"cells": 5280, "block_rams": 30, "dsps": 8, "sprams": 4, "pins": 39},
            ("--up5k", "--package", "sg48"),
            "-dsp -spram",
            ("ICE40_SPRAM",),
        ),
    )
}
LOGIC_TARGET = TARGETS["hx8k"]  # for a network alone; budgets in cells are counted on it
ARITHMETIC_TARGET = TARGETS["up5k"]  # for whatever needs multipliers and working memory


def target_named(device: str | Target) -> Target:
    """The target of this name, in either letter case; a `Target` stands for itself."""
    if isinstance(device, Target):
        return device
    if device.lower() not in TARGETS:
        raise InputError(f"there is no device {device!r}; choose one of {', '.join(TARGETS)}")
    return TARGETS[device.lower()]
