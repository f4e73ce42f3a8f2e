"""Cells, flip-flops, clock rate and fit on iCE40, from Yosys and nextpnr."""

import json
import re
import subprocess
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, TypeAlias

from gen.verilog import AnyCore, StagedCore
from hwsim import programs
from hwsim.digital.conceptor_fit import check_rom_fits
from rtl.memories import SPRAM_MACRO
from software_ref.errors import InputError
from software_ref.outputs.temporary import scratch_folder

Usage: TypeAlias = dict[str, tuple[int, int]]  # resource → used, available

TIMEOUT = 1800
FLOWS = {"default": "", "nocarry": "-nocarry"}
_NEEDS = {
    "ICESTORM_LC": "logic cells",
    "ICESTORM_RAM": "block RAMs",
    "ICESTORM_DSP": "DSPs",
    "ICESTORM_SPRAM": "SPRAMs",
    "SB_IO": "pins",
}


class Device(NamedTuple):
    package: str
    pins: int  # that this package bonds out
    ultra_plus: bool = False  # whether it has DSPs and SPRAMs

    def yosys_script(self, sources: str, top: str, options: str) -> str:
        macro, blocks = (f"-D{SPRAM_MACRO}", "-dsp -spram") if self.ultra_plus else ("", "")
        return f"read_verilog {macro} {sources}; synth_ice40 {blocks} {options} -top {top}"


DEVICES = {"hx8k": Device("ct256", 206), "up5k": Device("sg48", 39, ultra_plus=True)}


class ToolError(InputError):
    """Yosys or nextpnr refused a design, or did not finish."""


@dataclass(frozen=True)
class Synthesis:
    device: str
    flow: str  # the one of Yosys's two that gave fewer cells
    cells: int
    flip_flops: int
    block_rams: int
    dsps: int
    sprams: int
    pins: int
    fits: bool
    shortfalls: list[str]  # what the design needs more of than the device has
    fmax_mhz: float | None  # None if it does not fit, or has no path from register to register
    # The rest are for a core that takes PCM.
    clocks_a_frame: int | None = None  # at most, whatever the sound
    real_time_mhz: float | None = None  # the clock that keeps up with the samples
    margin: float | None = None  # fmax_mhz / real_time_mhz


class _Packed(NamedTuple):
    flow: str
    flip_flops: int
    usage: Usage

    @property
    def cells(self) -> int:
        return self.usage["ICESTORM_LC"][0]


def count_cells(verilog: str, top: str, flows: tuple[str, ...] = tuple(FLOWS)) -> int:
    """Logic cells after packing, in the flow that gives the fewest."""
    with scratch_folder() as scratch:
        return _smallest(scratch, verilog, top, "hx8k", flows).cells


def synthesise(core: AnyCore, device: str = "hx8k", seed: int = 1) -> Synthesis:
    """Synthesise a core, and if it fits the device, place and route it with free pins."""
    if device not in DEVICES:
        raise InputError(f"there is no device {device!r}; choose {' or '.join(DEVICES)}")
    check_rom_fits(core.model, device)
    with scratch_folder() as folder:
        packed = _smallest(folder, core.verilog, core.top, device, tuple(FLOWS))
        usage = dict(packed.usage)
        usage["SB_IO"] = usage["SB_IO"][0], DEVICES[device].pins
        lacking = shortfalls(usage)
        fmax = None
        if not lacking:
            options = "--freq", "100", "--timing-allow-fail", "--seed", str(seed)
            (log,) = run_tool(folder, _nextpnr(packed.flow, device, *options))
            rates = re.findall(r"Max frequency for clock .*: ([\d.]+) MHz", log)
            fmax = float(rates[-1]) if rates else None
    result = Synthesis(
        device,
        packed.flow,
        packed.cells,
        packed.flip_flops,
        usage["ICESTORM_RAM"][0],
        usage["ICESTORM_DSP"][0],
        usage["ICESTORM_SPRAM"][0],
        usage["SB_IO"][0],
        not lacking,
        lacking,
        fmax,
    )
    if not isinstance(core, StagedCore) or core.real_time_hertz is None:
        return result
    needed = core.real_time_hertz / 1e6
    margin = fmax and round(fmax / needed, 2)
    return replace(result, clocks_a_frame=core.clocks, real_time_mhz=needed, margin=margin)


def read_usage(log: str) -> Usage:
    """From nextpnr's log, which leaves out what the device has none of."""
    rows = re.findall(r"(\w+):\s+(\d+)/\s*(\d+)", log)
    found = {resource: (int(used), int(available)) for resource, used, available in rows}
    return dict.fromkeys(_NEEDS, (0, 0)) | found


def shortfalls(usage: Usage) -> list[str]:
    return [
        f"{usage[resource][0]} {name}, of {usage[resource][1]}"
        for resource, name in _NEEDS.items()
        if usage[resource][0] > usage[resource][1]
    ]


def _smallest(folder: Path, verilog: str, top: str, device: str, flows: tuple[str, ...]) -> _Packed:
    programs.YOSYS.require()
    programs.NEXTPNR.require()
    if not re.fullmatch(r"[A-Za-z_]\w*", top):
        raise InputError(f"{top!r} is not the name of a Verilog module")
    (folder / "core.v").write_text(verilog)
    script = DEVICES[device].yosys_script("core.v", top, "{} -json {}.json")
    yosys = programs.YOSYS.command, "-q", "-p"
    run_tool(folder, *([*yosys, script.format(FLOWS[flow], flow)] for flow in flows))
    logs = run_tool(folder, *(_nextpnr(flow, device, "--pack-only") for flow in flows))
    packed = (_packed(folder, top, flow, log) for flow, log in zip(flows, logs, strict=True))
    return min(packed, key=lambda result: result.cells)


def _packed(folder: Path, top: str, flow: str, log: str) -> _Packed:
    cells = json.loads((folder / f"{flow}.json").read_bytes())["modules"][top]["cells"].values()
    return _Packed(flow, sum(cell["type"].startswith("SB_DFF") for cell in cells), read_usage(log))


def _nextpnr(flow: str, device: str, *options: str) -> list[str]:
    target = f"--{device}", "--package", DEVICES[device].package
    return [programs.NEXTPNR.command, *target, "--json", f"{flow}.json", *options]


def run_tool(folder: Path, *commands: list[str]) -> list[str]:
    """Run one program several times side by side, and return what each run printed."""
    program = commands[0][0]
    with ExitStack() as stack:
        running = [stack.enter_context(programs.started(command, folder)) for command in commands]
        try:
            logs = [process.communicate(timeout=TIMEOUT)[0] for process in running]
        except subprocess.TimeoutExpired as error:
            raise ToolError(
                f"{program} did not finish in {TIMEOUT} s; try a smaller model"
            ) from error
    for process, log in zip(running, logs, strict=True):
        if process.returncode:
            last_lines = "\n".join(log.splitlines()[-5:])
            raise ToolError(f"{program} failed; `hwsim doctor` shows its version:\n{last_lines}")
    return logs
