"""`hwsim verify --target spice`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from gen.command_line import report
from gen.spice import Design, build_circuit
from gen.spice.core import emitted_circuit
from hwsim.analog.findings import figures, findings
from hwsim.analog.verification import verify_spice
from hwsim.cli.reading import read_spectra
from hwsim.cli.terminal import progress_bar, split_note, table
from software_ref.errors import InputError
from software_ref.model import Model
from spice.decks import CORE


def check_spice(
    model: Model,
    data: str | None,
    design_options: dict[str, Any],
    *,
    bits: int | None,
    frames: int | None,
    folder: Path | None,
    output: Path,
    as_json: bool,
) -> bool:
    """Run, print, and return whether it passed."""
    model = model if bits is None else model.with_bits(bits)
    if folder is None:
        core = build_circuit(model, Design.from_options(**design_options))
    elif all(value is None for value in design_options.values()):
        core = emitted_circuit(model, folder)
    else:
        raise InputError("the folder of --core fixes the device and the design; leave those out")
    spectra = read_spectra(model, data)
    with progress_bar("ngspice"):
        result = verify_spice(core, spectra, frames=frames, output=output)

    checked = (folder or output) / CORE
    source = "generated frames (no DATA was given)" if data is None else f"test frames of {data}"
    lines = [
        f"{split_note(spectra) if spectra else ''}{core.design}\n{core.summary}\n",
        table(figures(result)) + "\n",
        *findings(core, result),
        f"{'PASS' if result.passed else 'FAIL'}: {checked} on {result.frames} {source}: "
        f"{result.flips} flips, agreement {result.agreement:.2%}, "
        f"{len(result.faults)} faulty parts",
    ]
    report(as_json, {"target": "spice", "source": checked, **asdict(result)}, "\n".join(lines))
    return result.passed
