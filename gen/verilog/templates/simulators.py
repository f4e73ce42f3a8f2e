"""Build and run player.sv on Icarus Verilog or on Verilator.

A fault of the core raises CoreError, and a fault of the machine raises OSError.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

PROGRAMS = {"icarus": ("iverilog", "vvp"), "verilator": ("verilator", "make")}
COCOTB_VERILATOR = (5, 36)  # the oldest that cocotb drives
TOP = "hwsim_player"

# Registers start with random bits, as Verilator has no X to show a missing reset.
_VERILATOR = ["--timing", "-Wno-fatal", "-Wno-lint", "-Wno-style", "--x-initial", "unique"]
_BURSTS = ["-DBURSTS", "--converge-limit", "2000"]  # many clocks in each step of time
_RANDOM_START = ["+verilator+rand+reset+2", "+verilator+seed+1"]
# Verilator's makefile refuses a folder with a space in its path, though it never uses that path.
_MAKE = "OPT_FAST=-O2 OPT_GLOBAL=-O0 OPT_SLOW=-O0 CURDIR=."
_REJECTED = re.compile(r"^(%Error\S* )?\.\./\w+\.s?v:\d+:(?(1)|(?! warning))", re.M)
_ENDS_A_RUN = re.compile(rb"\$(finish|stop|fatal|error)\b|\bassert\b")


class CoreError(Exception):
    """The core itself kept the bench from reaching a verdict."""


@dataclass(frozen=True)
class Simulation:
    """The player and the core's `sources`, which lie beside `folder`, where they are built."""

    simulator: str
    sources: Sequence[Path]
    folder: Path
    waves: bool = False  # for Icarus alone

    def build(self) -> None:
        """Compile. Tools are given only relative paths, as they garble unusual characters."""
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()
        for name in PROGRAMS[self.simulator]:
            if not shutil.which(name):
                package = name.replace("vvp", "iverilog")
                raise OSError(f"{name} is not on the PATH; install `{package}`")
        # cocotb hands on this Python's module path, on which conda's own Python would fail.
        python = shlex.quote(sys.executable).replace(" ", r"\ ")
        os.environ |= {"MAKEFLAGS": f"{_MAKE} PYTHON3={python}", "TMPDIR": ".", "TMP": "."}
        names = [*(f"../{source.name}" for source in self.sources), "../player.sv"]
        options = [*_VERILATOR, *_BURSTS, "-Mdir", ".", *names]
        try:
            if self.simulator == "icarus":
                self._call(["iverilog", "-g2012", "-s", TOP, "-o", "sim.vvp", *names], self.folder)
            elif self._under_cocotb:
                from cocotb_tools.runner import get_runner

                get_runner("verilator").build(
                    hdl_toplevel=TOP,
                    # Showing cocotb every net would slow each clock.
                    build_args=[*options, "--no-public-flat-rw"],
                    build_dir=self.folder,
                    log_file=self.folder / "bench.log",
                )
            else:
                alone = ["--binary", "-j", "0", "-o", TOP, "--top-module", TOP]
                self._call(["verilator", *options, *alone], self.folder)
        except RuntimeError as error:
            if _REJECTED.search(self._log(self.folder)):
                raise CoreError("the simulator could not compile the core") from error
            needs = "; it needs make and a C++ compiler" * (self.simulator == "verilator")
            raise OSError(f"{self.simulator} could not build the bench{needs}") from error

    def run(self, place: Path, judge: Callable[[Path], object]) -> None:
        """Run checks.py in the folder `place`; where cocotb cannot, the player and then `judge`."""
        ending = "it gave no verdict"
        try:
            if self._under_cocotb:
                self._test(place)
            else:
                self._call([self.folder / TOP, *_RANDOM_START], place)
                judge(place)
        except (RuntimeError, SystemExit, ValueError) as error:
            ending = str(error)
        if (place / "report.json").exists():
            return
        can_end = any(_ENDS_A_RUN.search(source.read_bytes()) for source in self.sources)
        killed = re.search(r"code: -(?!6\b)\d+", ending)  # Verilator aborts to end a run
        if not killed and (can_end or "converge" in self._log(place)):
            raise CoreError("the simulator stopped before the bench finished")
        raise OSError(f"{self.simulator} {'was killed' if killed else 'stopped'} ({ending})")

    def _test(self, place: Path) -> None:
        from cocotb_tools.runner import get_runner

        os.environ.pop("PYTEST_CURRENT_TEST", None)  # it changes how the runner ends
        verilated = self.simulator == "verilator"
        get_runner(self.simulator).test(
            test_module="checks",
            hdl_toplevel=TOP,
            hdl_toplevel_lang="verilog",
            build_dir=self.folder,
            test_dir=place,
            extra_env={"COCOTB_REWRITE_ASSERTION_FILES": ""},  # it takes longer than a short run
            test_args=[] if verilated else ["-n"],  # $stop must not wait for a command
            plusargs=_RANDOM_START if verilated else ["+waves"] * self.waves,
            waves=self.waves,
            log_file=place / "bench.log",
        )

    @cached_property
    def _under_cocotb(self) -> bool:
        if self.simulator == "icarus":
            return True
        said = subprocess.run(["verilator", "--version"], capture_output=True, text=True).stdout
        return tuple(map(int, re.findall(r"\d+", said)[:2])) >= COCOTB_VERILATOR

    @staticmethod
    def _log(place: Path) -> str:
        return (place / "bench.log").read_text(errors="replace")

    @staticmethod
    def _call(command: Sequence[str | Path], place: Path) -> None:
        with (place / "bench.log").open("w") as log:
            if code := subprocess.run(command, cwd=place, stdout=log, stderr=log).returncode:
                raise RuntimeError(f"{Path(command[0]).name} failed with return code: {code}")
