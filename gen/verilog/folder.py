"""The files of an emitted folder: its manifest, its bench and the bench's vectors."""

import csv
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from gen.folders import check_folder
from gen.netlist import Netlist
from gen.stimulus import Stimulus
from gen.verilog.wiring import Wiring
from rtl.signals import Shape
from software_ref.arrays import Integers
from software_ref.outputs import write_files

Files: TypeAlias = dict[str, str | bytes]

MANIFEST = "manifest.json"
_TEMPLATES = Path(__file__).with_name("templates")


def design_manifest(design: Wiring, top: str, arch: str, latency: int) -> dict[str, Any]:
    return {
        "generator": "hwsim",
        "top": top,
        "sources": [f"{top}.v"],
        "arch": arch,
        "latency": latency,
        "ports": {name: len(signal) for name, signal in design.ports.items()},
        "signed_nets": [name for name, net in design.nets.items() if Shape.of(net).signed],
    }


def runner_files(manifest: Mapping[str, Any]) -> Files:
    return {
        "bench.py": template("staged_bench.py" if "streams" in manifest else "bench.py"),
        "simulators.py": template("simulators.py"),
        MANIFEST: json.dumps(manifest, indent=2) + "\n",
    }


def parallel_checks(
    netlist: Netlist, stimulus: Stimulus, expected: Mapping[str, Integers]
) -> Files:
    columns = {node.name: stimulus.codes[:, number - 1] for number, node in netlist.inputs.items()}
    columns |= {f"out_{output}": values for output, values in expected.items()}
    rows = np.column_stack(list(columns.values())).tolist()
    return {
        "checks.py": template("parallel_checks.py"),
        "vectors.csv": _vectors(list(columns), stimulus, rows),
    }


def stream_checks(stimulus: Stimulus, classes: Integers) -> Files:
    size = 1 if stimulus.codes.max() < 256 else 2
    frames = (frame.tobytes().hex(" ", size) for frame in stimulus.codes.astype(f">u{size}"))
    rows = zip(frames, classes.tolist(), strict=True)
    return {
        "checks.py": template("stream_checks.py"),
        "player.sv": template("player.sv"),
        "vectors.csv": _vectors(["codes_in_hex", "class"], stimulus, rows),
    }


def template(name: str) -> bytes:
    return (_TEMPLATES / name).read_bytes()


def _vectors(columns: list[str], stimulus: Stimulus, rows: Iterable[Sequence[Any]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["frame", *columns])
    writer.writerows([name, *row] for name, row in zip(stimulus.names, rows, strict=True))
    return text.getvalue()


def joined_folders(folders: Sequence[Files]) -> Files:
    """Folders of one core, as one that holds all their vectors."""
    first, *rest = (str(files["vectors.csv"]) for files in folders)
    return folders[0] | {"vectors.csv": first + "".join(own.partition("\n")[2] for own in rest)}


def write_core_folder(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """Replace an earlier core, but never a file that hwsim did not write."""
    check_folder(folder, MANIFEST, files)
    write_files(folder, files)
