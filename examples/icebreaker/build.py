"""Build a model into a bitstream for the iCEBreaker."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer
from board import DEFAULT_GAIN_BITS, DEFAULT_MODEL, Board

from gen.command_line import BUILD, MODEL_HELP, Json, Top, new_app, report, run
from gen.progress import progress_bar
from hwsim import programs
from hwsim.digital.synthesis import (
    check_weights_fit,
    packed_cells,
    placer_command,
    run_tool,
    way_out,
)
from hwsim.digital.targets import TARGETS
from software_ref.errors import InputError
from software_ref.outputs import check_files, write_files
from software_ref.outputs.temporary import scratch_folder

TARGET = TARGETS["up5k"]
IMAGE, REPORT = "icebreaker.bin", "icebreaker.json"

app = new_app()
ModelName = Annotated[str, typer.Argument(metavar="[MODEL]", help=MODEL_HELP)]
GainBits = Annotated[
    int, typer.Option(min=0, max=8, help="Raise the microphone's level by 6 dB for each.")
]


def synthesise(board: Board, folder: Path) -> None:
    """Leaves netlist.json, and netlist.v for a simulator, beside the board's files."""
    script = TARGET.yosys_script(" ".join(board.sources), "icebreaker")
    script += "; write_json netlist.json; write_verilog netlist.v"
    run_tool(folder, [programs.YOSYS.require(), "-q", "-p", script])


def build(board: Board, output: Path) -> dict[str, Any]:
    """Write the bitstream and its sources into `output`, and return what it takes of the part."""
    programs.NEXTPNR.require()
    icepack = programs.ICEPACK.require()
    check_weights_fit(board.core.model, TARGET)
    files, megahertz = board.files(), board.clock.hertz / 1e6
    check_files(output, [*files, IMAGE, REPORT])
    with scratch_folder() as folder:
        write_files(folder, files)
        synthesise(board, folder)
        place = placer_command(TARGET, "netlist.json", "--pcf", "icebreaker.pcf")
        place += ["--freq", str(megahertz), "--timing-allow-fail"]
        usage = TARGET.usage(packed_cells(run_tool(folder, [*place, "--pack-only"])[0]))
        if lacking := TARGET.shortfalls(usage):
            advice = way_out(board.core.model, TARGET, usage)
            raise InputError(
                f"the model is too large for the {TARGET}: it needs {' and '.join(lacking)}; "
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
        "terms": board.core.model.terms,
        **{key: usage[key] for key in ("cells", "block_rams", "dsps", "sprams")},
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
    top: Top = None,
    output: Annotated[Path, typer.Option("-o", "--output")] = BUILD / "icebreaker",
    as_json: Json = False,
) -> None:
    """Build a bitstream that listens to an I²S microphone and prints labels on the UART."""
    with progress_bar("Building"):
        facts = build(Board.for_model(model, gain_bits, top), output)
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
