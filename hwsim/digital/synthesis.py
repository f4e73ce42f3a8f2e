"""Cells, flip-flops, clock rate and fit on a target, from Yosys and nextpnr."""

import json
import re
import subprocess
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from gen.verilog import Core
from hwsim import programs
from hwsim.digital.targets import ARITHMETIC_TARGET, LOGIC_TARGET, Target, target_named
from software_ref.errors import InputError, option
from software_ref.model import Model
from software_ref.network import network_of
from software_ref.outputs.temporary import scratch_folder

TIMEOUT = 1800
_FRONT_END_BLOCKS = 5  # block RAMs to leave for a front end and a board


class ToolError(InputError):
    """Yosys or nextpnr refused a design, or did not finish."""


@dataclass(frozen=True, kw_only=True)
class Synthesis:
    """What a core takes of a part, and how fast it runs there."""

    device: str
    flow: str  # the one of Yosys's flows that gave the fewest cells
    cells: int
    flip_flops: int = 0
    block_rams: int = 0
    dsps: int = 0
    sprams: int = 0
    pins: int
    fits: bool
    shortfalls: list[str] = field(default_factory=list)  # what it needs more of than there is
    fmax_mhz: float | None  # None if it was not placed, or has no path from register to register
    # These three are for a core that takes PCM.
    clocks_a_frame: int | None = None  # at most, whatever the sound
    real_time_mhz: float | None = None  # the clock that keeps up with the samples
    margin: float | None = None  # fmax_mhz / real_time_mhz
    way_out: str | None = None  # what would make it fit, where that is known

    def __str__(self) -> str:
        blocks = {"block RAM": self.block_rams, "DSP": self.dsps, "SPRAM": self.sprams}
        used = "".join(f"{n} {kind}{'s' * (n > 1)}, " for kind, n in blocks.items() if n)
        return f"{self.cells} cells, {self.flip_flops} flip-flops, {used}{self.pins} pins"

    @property
    def verdict(self) -> str:
        """Whether it fits, as the predicate of a sentence."""
        if not self.fits:
            return f"does not fit: it needs {' and '.join(self.shortfalls)}"
        return "fits" if self.fmax_mhz is None else f"fits, and runs at {self.fmax_mhz:.0f} MHz"


def synthesise(
    core: Core, device: str | Target | None = None, seed: int = 1, *, place: bool = True
) -> Synthesis:
    """Synthesise any core's files, and if it fits, place and route it with free pins.

    Parameters
    ----------
    core : from `emit_verilog`, whose folder is read as it is on disk, or from `core_for`.
    device : a name in `targets.TARGETS`, or a `Target`. The default is "hx8k" for a pair or a
        network, and "up5k" for other models.
    seed : of the placer.
    place : False gives the counts alone, sooner, with no `fmax_mhz`.

    Examples
    --------
    >>> core = hwsim.emit_verilog(model, "build/words", takes="pcm")  # doctest: +SKIP
    >>> hwsim.synthesise(core, "up5k").cells  # doctest: +SKIP
    """
    default = LOGIC_TARGET if network_of(core.model) else ARITHMETIC_TARGET
    target, fmax = target_named(device or default), None
    check_weights_fit(core.model, target)
    with scratch_folder() as folder:
        flow, usage = _smallest(folder, core.design_files(), core.top, target, target.family.flows)
        lacking = target.shortfalls(usage)
        if place and target.family.placer and not lacking:
            options = "--freq", "100", "--timing-allow-fail", "--seed", str(seed)
            (log,) = run_tool(folder, placer_command(target, f"{flow}.json", *options))
            rates = re.findall(r"Max frequency for clock .*: ([\d.]+) MHz", log)
            fmax = float(rates[-1]) if rates else None
    needed = core.real_time_hertz and core.real_time_hertz / 1e6
    return Synthesis(
        device=target.name,
        flow=flow,
        fits=not lacking,
        shortfalls=lacking,
        fmax_mhz=fmax,
        clocks_a_frame=core.clocks if needed else None,
        real_time_mhz=needed,
        margin=round(fmax / needed, 2) if fmax and needed else None,
        way_out=way_out(core.model, target, usage) if lacking else None,
        **usage,
    )


def count_cells(verilog: str, top: str, flows: Iterable[str] = LOGIC_TARGET.family.flows) -> int:
    """Logic cells of the module `top` after packing, in whichever of `flows` gives the fewest."""
    with scratch_folder() as folder:
        return _smallest(folder, {"core.v": verilog.encode()}, top, LOGIC_TARGET, flows)[1]["cells"]


def weight_blocks(model: Model, target: Target) -> int:
    """The block RAMs that the model's table of weights fills; 0 if it has none."""
    size = target.family.block_ram_bytes
    return size and -(-int(model.facts().get("integer_bytes", 0)) // size)


def check_weights_fit(model: Model, target: Target) -> None:
    """Refuse at once a model that Yosys would take minutes to find too large."""
    blocks, most = weight_blocks(model, target), target.capacity.get("block_rams")
    if most is not None and blocks > most:
        room = ARITHMETIC_TARGET.capacity["block_rams"] - _FRONT_END_BLOCKS
        other = f", and use {option('device', ARITHMETIC_TARGET.name)}"
        raise InputError(
            f"the model is too large for the {target.name}: its weights need {blocks} block RAMs, "
            f"and the device has {most}; {_train_smaller(room, ARITHMETIC_TARGET)}"
            + other
            * (target != ARITHMETIC_TARGET)
        )


def way_out(model: Model, target: Target, usage: Mapping[str, int]) -> str | None:
    """What would make a core of this `usage` fit, where that is known."""
    excess = usage.get("block_rams", 0) - target.capacity.get("block_rams", 0)
    blocks = weight_blocks(model, target)
    if target != ARITHMETIC_TARGET and (blocks or excess > 0):
        return f"use {option('device', ARITHMETIC_TARGET.name)}, which has more working memory"
    if 0 < excess < blocks:
        return _train_smaller(blocks - excess, target)
    return "train it with less look-ahead, or on the default front end" if blocks else None


def _train_smaller(blocks: int, target: Target) -> str:
    kilobytes = blocks * target.family.block_ram_bytes // 100 / 10
    return f"train a smaller one with {option('kilobytes', kilobytes)}"


def _smallest(
    folder: Path, files: Mapping[str, bytes], top: str, target: Target, flows: Iterable[str]
) -> tuple[str, dict[str, int]]:
    """The flow that gives the fewest cells, and its usage. Each leaves FLOW.json in `folder`."""
    programs.YOSYS.require()
    if not re.fullmatch(r"[A-Za-z_]\w*", top):
        raise InputError(f"{top!r} is not the name of a Verilog module")
    for name, content in files.items():
        (folder / name).write_bytes(content)
    sources = " ".join(name for name in files if name.endswith(".v"))
    options = {flow: target.family.flows[flow] for flow in flows}
    scripts = {
        flow: f"{target.yosys_script(sources, top, own)}; write_json {flow}.json"
        for flow, own in options.items()
    }
    packers = [
        placer_command(target, f"{flow}.json", "--pack-only")
        for flow in scripts
        if target.family.placer
    ]
    run_tool(folder, *([programs.YOSYS.command, "-q", "-p", each] for each in scripts.values()))
    logs, usages = run_tool(folder, *packers) or [""] * len(scripts), {}
    for flow, log in zip(scripts, logs, strict=True):
        module = json.loads((folder / f"{flow}.json").read_bytes())["modules"][top]
        cells = Counter(cell["type"] for cell in module["cells"].values())
        pins = sum(len(port["bits"]) for port in module["ports"].values())
        usages[flow] = target.usage({**cells, **packed_cells(log)}) | {"pins": pins}
    return min(usages.items(), key=lambda item: item[1]["cells"])


def packed_cells(log: str) -> dict[str, int]:
    """The cells of each type, from the table in nextpnr's log."""
    return {kind: int(used) for kind, used in re.findall(r"(\w+):\s+(\d+)/\s*\d+", log)}


def placer_command(target: Target, netlist: str, *options: str) -> list[str]:
    """The command that runs the target's nextpnr on a JSON netlist."""
    assert target.family.placer
    return [target.family.placer.require(), *target.placer_options, "--json", netlist, *options]


def run_tool(folder: Path, *commands: list[str]) -> list[str]:
    """Run commands side by side in `folder`, and return what each printed."""
    logs = []
    with ExitStack() as stack:
        running = [stack.enter_context(programs.started(command, folder)) for command in commands]
        for command, process in zip(commands, running, strict=True):
            program = Path(command[0]).name
            try:
                logs.append(process.communicate(timeout=TIMEOUT)[0])
            except subprocess.TimeoutExpired as error:
                raise ToolError(
                    f"{program} did not finish in {TIMEOUT} s; try a smaller model"
                ) from error
            if process.returncode:
                said = "\n".join(logs[-1].splitlines()[-5:])
                raise ToolError(f"{program} failed; `hwsim doctor` shows its version:\n{said}")
    return logs
