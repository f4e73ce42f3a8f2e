"""Build a model into a bitstream for the iCEBreaker."""

import json
import tempfile
from pathlib import Path
from typing import Annotated, Any

import typer
from board import DEFAULT_GAIN_BITS, DEFAULT_MODEL, Board

from gen.command_line import BUILD, MODEL_HELP, Json, new_app, report, run
from gen.folders import check_folder
from hwsim import programs
from hwsim.cli.terminal import progress_bar
from hwsim.digital.conceptor_fit import check_rom_fits, way_out
from hwsim.digital.synthesis import DEVICES, read_usage, run_tool, shortfalls
from software_ref.errors import InputError
from software_ref.outputs import write_files

DEVICE = DEVICES["up5k"]
IMAGE, REPORT = "icebreaker.bin", "icebreaker.json"

app = new_app()
ModelName = Annotated[str, typer.Argument(metavar="[MODEL]", help=MODEL_HELP)]
GainBits = Annotated[
    int, typer.Option(min=0, max=8, help="Raise the microphone's level by 6 dB for each.")
]


def synthesise(board: Board, folder: Path) -> None:
    """Leaves netlist.json, and netlist.v for a simulator, beside the board's files."""
    script = DEVICE.yosys_script(" ".join(board.sources), "icebreaker", "-json netlist.json")
    run_tool(folder, [programs.YOSYS.require(), "-q", "-p", f"{script}; write_verilog netlist.v"])


def build(board: Board, output: Path) -> dict[str, Any]:
    nextpnr, icepack = programs.NEXTPNR.require(), programs.ICEPACK.require()
    check_rom_fits(board.core.model, "up5k")
    files, megahertz = board.files(), board.clock.hertz / 1e6
    check_folder(output, REPORT, [*files, IMAGE, REPORT])
    with tempfile.TemporaryDirectory(prefix="hwsim-") as scratch:
        folder = Path(scratch)
        write_files(folder, files)
        synthesise(board, folder)
        place = [nextpnr, "--up5k", "--package", DEVICE.package, "--json", "netlist.json"]
        place += ["--pcf", "icebreaker.pcf", "--freq", str(megahertz), "--timing-allow-fail"]
        usage = read_usage(run_tool(folder, [*place, "--pack-only"])[0])
        if lacking := shortfalls(usage):
            advice = way_out(board.core.model, "up5k", usage["ICESTORM_RAM"][0])
            raise InputError(
                f"the model is too large for the UP5K: it needs {' and '.join(lacking)}; "
                f"{advice or 'choose a smaller one'}"
            )
        run_tool(folder, [*place, "--asc", "board.asc", "--report", "timing.json"])
        rates = json.loads((folder / "timing.json").read_bytes())["fmax"].values()
        for rate in rates:
            if rate["achieved"] < rate["constraint"]:
                raise InputError(
                    f"the design runs at {rate['achieved']:.1f} MHz, and the board's clock is "
                    f"{rate['constraint']:.1f} MHz; choose a smaller model"
                )
        run_tool(folder, [icepack, "board.asc", "board.bin"])
        image = board.flash_image((folder / "board.bin").read_bytes())
    facts = {
        "generator": "hwsim",
        "cells": usage["ICESTORM_LC"][0],
        "block_rams": usage["ICESTORM_RAM"][0],
        "dsps": usage["ICESTORM_DSP"][0],
        "sprams": usage["ICESTORM_SPRAM"][0],
        "clock_mhz": megahertz,
        "fmax_mhz": round(min(rate["achieved"] for rate in rates), 2),
        "sample_rate": round(board.clock.sample_rate, 2),
    }
    write_files(output, files | {IMAGE: image, REPORT: json.dumps(facts, indent=2) + "\n"})
    return facts


@app.command()
def main(
    model: ModelName = DEFAULT_MODEL,
    gain_bits: GainBits = DEFAULT_GAIN_BITS,
    output: Annotated[Path, typer.Option("-o", "--output")] = BUILD / "icebreaker",
    as_json: Json = False,
) -> None:
    """Build a bitstream that listens to an I²S microphone and prints labels on the UART."""
    with progress_bar("Building"):
        facts = build(Board.for_model(model, gain_bits), output)
    report(
        as_json,
        {"image": output / IMAGE, **facts},
        "{cells} cells, {block_rams} block RAMs, {dsps} DSPs and {sprams} SPRAMs. It meets "
        "{fmax_mhz:.1f} MHz, runs at {clock_mhz:.4g} MHz and samples at {sample_rate} Hz.\n".format(
            **facts
        )
        + f"Load it with: iceprog {output / IMAGE}",
    )


if __name__ == "__main__":
    run(app, "python examples/icebreaker/build.py")
