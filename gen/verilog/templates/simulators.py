"""Build and run a bench on Icarus Verilog or on Verilator."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

PROGRAMS = {"icarus": ("iverilog", "vvp"), "verilator": ("verilator", "make")}
COCOTB_VERILATOR = (5, 36)  # the oldest that cocotb drives

# Registers start with random bits, as Verilator has no X to show a missing reset.
_VERILATOR = ["--timing", "-Wno-fatal", "-Wno-lint", "-Wno-style", "--x-initial", "unique"]
_BURSTS = ["-DBURSTS", "--converge-limit", "2000"]  # many clocks in each step of time
_RANDOM_START = ["+verilator+rand+reset+2", "+verilator+seed+1"]
_MAKE = "OPT_FAST=-O2 OPT_GLOBAL=-O0 OPT_SLOW=-O0"


def missing(simulator: str) -> str | None:
    """What to install, if this simulator cannot run."""
    absent = next((name for name in PROGRAMS[simulator] if not shutil.which(name)), None)
    return absent and f"{absent} is not on the PATH; install `{absent.replace('vvp', 'iverilog')}`"


@cache
def cocotb_drives(simulator: str) -> bool:
    if simulator == "icarus":
        return True
    said = subprocess.run(["verilator", "--version"], capture_output=True, text=True).stdout
    return tuple(map(int, re.findall(r"\d+", said)[:2])) >= COCOTB_VERILATOR


@dataclass(frozen=True)
class Simulation:
    simulator: str
    top: str
    folder: Path  # holds what is built
    waves: bool = False  # for Icarus alone

    def build(self, sources: Sequence[Path], defines: Mapping[str, object]) -> None:
        from cocotb_tools.runner import get_runner

        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()
        # cocotb hands on this Python's module path, on which conda's own Python would fail.
        python = shlex.quote(sys.executable).replace(" ", r"\ ")
        os.environ["MAKEFLAGS"] = f"{_MAKE} PYTHON3={python}"
        options = [*_VERILATOR, *_BURSTS]
        if not cocotb_drives(self.simulator):
            options += ["--binary", "-j", "0", "-Mdir", ".", "-o", self.top]
            options += [f"-D{name}={value}" for name, value in defines.items()]
            self._call(["verilator", *options, "--top-module", self.top, *sources], self.folder)
            return
        options.append("--no-public-flat-rw")  # showing cocotb every net would slow each clock
        get_runner(self.simulator).build(
            sources=sources,
            defines=defines,
            hdl_toplevel=self.top,
            build_args=options if self.simulator == "verilator" else [],
            build_dir=self.folder,
            waves=self.waves,
            log_file=self.folder / "bench.log",
        )

    def run(self, place: Path) -> None:
        """Run checks.py in the folder `place`, or where cocotb cannot, the player alone."""
        from cocotb_tools.runner import get_runner

        if not cocotb_drives(self.simulator):
            self._call([self.folder / self.top, *_RANDOM_START], place)
            return
        os.environ.pop("PYTEST_CURRENT_TEST", None)  # it changes how the runner ends
        verilated = self.simulator == "verilator"
        get_runner(self.simulator).test(
            test_module="checks",
            hdl_toplevel=self.top,
            hdl_toplevel_lang="verilog",
            build_dir=self.folder,
            test_dir=place,
            plusargs=_RANDOM_START if verilated else [],
            waves=self.waves,
            log_file=place / "bench.log",
        )

    @staticmethod
    def _call(command: Sequence[str | Path], place: Path) -> None:
        with (place / "bench.log").open("w") as log:
            if subprocess.run(command, cwd=place, stdout=log, stderr=log).returncode:
                raise RuntimeError(f"{Path(command[0]).name} failed")
