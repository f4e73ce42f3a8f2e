"""`hwsim train --model network`."""

import time
from dataclasses import replace
from pathlib import Path

from gen.command_line import report
from hwsim import programs
from hwsim.cli.terminal import progress_bar, split_facts, split_note
from hwsim.training import train_for_cells
from software_ref.data import Spectra, teaching
from software_ref.errors import InputError
from software_ref.model_file import save_model
from software_ref.network.search.front import MAX_CLASSES
from software_ref.outputs import check_writable

_POOR = 0.75
_HINT = "A network judges each frame alone; for words or calls, try --model conceptor.\n"


def check_network_request(classes: list[str]) -> None:
    """What can be refused before hours of sound are read."""
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"{len(classes)} classes are over the limit of {MAX_CLASSES} for a network; choose "
            "some with --classes, or use --model conceptor"
        )
    programs.YOSYS.require()
    programs.NEXTPNR.require()


def train_network(
    spectra: Spectra,
    classes: list[str],
    cells: int | None,
    max_len: int,
    bits: int | None,
    jobs: int | None,
    seed: int,
    output: Path,
    front_folder: Path | None,
    as_json: bool,
    any_level: bool = False,
) -> None:
    """`any_level` is for recordings, whose level nobody has controlled."""
    if any_level and bits is None and cells is None:
        bits = teaching.BITS
    if front_folder:
        check_writable(front_folder / "front.csv")
    started = time.perf_counter()
    with progress_bar("Searching") as progress:
        network, front = train_for_cells(
            teaching.teaching_frames(spectra, seed) if any_level else spectra,
            classes,
            cells,
            max_len=max_len,
            bits=bits,
            jobs=jobs,
            seed=seed,
            progress=progress,
        )
        if any_level:
            front = replace(front, data=spectra)  # so that the errors on record are of real frames
            network = front.best_within(cells)
    seconds = time.perf_counter() - started
    save_model(network, output)
    if front_folder:
        from hwsim.front_report import write_front

        with progress_bar("Synthesising the front"):
            write_front(front_folder, front.sample(), network)
    found = network.training
    assert found is not None
    assert found.validation_accuracy is not None
    report(
        as_json,
        {
            "file": output,
            "front": front_folder,
            "classes": network.classes,
            "formula": network.formula,
            "cells": found.cells,
            "train_frames": found.frames,
            "train_errors": found.errors,
            "validation_accuracy": found.validation_accuracy,
            "search_seconds": seconds,
            **split_facts(spectra),
        },
        f"{split_note(spectra)}{network}\nIts stream core takes {found.cells} cells. "
        f"{found.errors} errors in {found.frames} training frames; {found.validation_accuracy:.1%} "
        f"right on held-out training speakers, under gain. Found in {seconds:.0f} s.\n"
        f"{_HINT if any_level and found.validation_accuracy < _POOR else ''}"
        f"Wrote {output}" + (f", and the front in {front_folder}" if front_folder else ""),
    )
