"""Simulate the board from its microphone's pins to its UART's, against the reference."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from board import BAUD, DEFAULT_GAIN_BITS, DEFAULT_MODEL, HERE, Board

from build import GainBits, ModelName, synthesise
from gen.command_line import CHECK_FAILED, new_app, run
from gen.verilog.bench import Files
from hwsim import programs
from hwsim.digital.simulators import choose_simulator
from software_ref.arrays import Floats
from software_ref.audio.recording import Recording
from software_ref.integer_front_end import PCM
from software_ref.outputs import write_files
from software_ref.outputs.temporary import scratch_folder
from software_ref.step import Frames

_WORD = 2**23

app = new_app()


@dataclass(frozen=True)
class Outcome:
    """What the UART sent, and what it should have."""

    expected: list[bytes]  # the reference's line for each frame
    received: list[bytes]
    sample_rate: float
    lost_a_sample: bool

    @property
    def passed(self) -> bool:
        """Whether every line is the reference's, and no sample was lost."""
        return bool(self.expected) and self.received == self.expected and not self.lost_a_sample


def simulate(
    board: Board, sound: Floats, netlist: bool = False, edits: Files | None = None
) -> Outcome:
    """`sound` is as the core should hear it, with clipping at ±1. `edits` replaces board files."""
    choose_simulator("verilator", 0)
    # Two more hops give the last frame's line the time to leave.
    heard = np.pad(sound, (0, 2 * board.hop)) * (_WORD >> board.gain_bits)
    words = np.clip(np.rint(heard), -_WORD, _WORD - 1).astype(np.int64)
    samples = np.clip(words[: len(sound)] >> 8 - board.gain_bits, PCM.low, PCM.high)
    *_, classes = board.core.expected(Frames(samples[:, None])).values()
    expected = [board.texts[index] for index in classes.values.ravel()]

    flash = board.flash_image(b"\0")
    with scratch_folder() as folder:
        surroundings: Files = {
            "words.hex": "\n".join(f"{word % (2 * _WORD):x}" for word in words.tolist()) + "\n",
            "flash.hex": flash.hex("\n") + "\n",
        }
        write_files(folder, board.files() | surroundings | (edits or {}))
        sources = _netlist(board, folder) if netlist else board.sources
        top = folder / sources[0]
        top.write_text(top.read_text().replace("SB_PLL40_PAD", "pll_model"))
        sizes = {"WORDS": len(words), "FLASH_BYTES": len(flash), "BAUD": BAUD}
        options = ["--binary", "-j", "0", "-Wno-fatal", "-Wno-lint", "-Wno-style", "-o", "board"]
        options += ["-MAKEFLAGS", "OPT_GLOBAL=-O0 OPT_FAST=-O1", "--top-module", "surroundings"]
        options += [f"-G{name}={value}" for name, value in sizes.items()]
        _call(
            [programs.VERILATOR.require(), *options, str(HERE / "surroundings.sv"), *sources],
            folder,
        )
        log = _call([str(folder / "obj_dir" / "board")], folder)
    text = bytes(int(value) for value in re.findall(r"^byte (\d+)", log, re.M))
    (rate,), (lost,) = (
        re.findall(r"^rate (\S+)", log, re.M),
        re.findall(r"^lights . (.)", log, re.M),
    )
    received = text.splitlines(keepends=True)[: len(expected)]
    return Outcome(expected, received, float(rate), lost == "1")


def _netlist(board: Board, folder: Path) -> list[str]:
    """What Yosys makes of the board, and Yosys's own models of the iCE40's cells."""
    synthesise(board, folder)
    cells = Path(programs.YOSYS.require()).resolve().parents[1] / "share/yosys/ice40/cells_sim.v"
    return ["netlist.v", "-DNO_ICE40_DEFAULT_ASSIGNMENTS", "-v", str(cells)]


def _call(command: list[str], folder: Path) -> str:
    with programs.started(command, folder, programs.VERILATOR.search_path) as process:
        log: str = process.communicate()[0]
    if process.returncode:
        raise OSError(f"{Path(command[0]).name} failed:\n{log[-2000:]}")
    return log


@app.command(no_args_is_help=True)
def main(
    audio: Annotated[Path, typer.Argument(help="What the microphone hears.")],
    model: ModelName = DEFAULT_MODEL,
    gain_bits: GainBits = DEFAULT_GAIN_BITS,
    netlist: Annotated[
        bool, typer.Option("--netlist", help="Simulate the synthesised cells. It is far slower.")
    ] = False,
) -> None:
    """Play a recording into the board's pins, and compare its UART with the reference."""
    board, recording = Board.for_model(model, gain_bits), Recording.open(audio)
    assert board.core.front_end is not None
    recording.check_fits(board.core.front_end.front_end, highest_bin=1)
    outcome = simulate(board, recording.read(board.rate), netlist)
    right = sum(map(bytes.__eq__, outcome.received, outcome.expected))
    print(b" ".join(line.strip() for line in outcome.received).decode(errors="replace"))
    print(
        f"{'PASS' if outcome.passed else 'FAIL'}: {right} of {len(outcome.expected)} lines are the "
        f"reference's, at {outcome.sample_rate:.1f} samples a second"
        + "; a sample was lost"
        * outcome.lost_a_sample
    )
    if not outcome.passed:
        raise typer.Exit(CHECK_FAILED)


if __name__ == "__main__":
    run(app, "python examples/icebreaker/simulate.py")
