"""`hwsim train --model z` and `--model b`."""

import time
from pathlib import Path
from typing import Literal

from gen.command_line import report
from hwsim.cli.terminal import progress_bar, split_facts, split_note
from software_ref.data import Spectra
from software_ref.model_file import save_model
from software_ref.quantile import train_pair


def run_pair_training(
    spectra: Spectra,
    classes: list[str],
    criterion: Literal["z", "b"],
    max_len: int,
    bits: int,
    jobs: int | None,
    output: Path,
    as_json: bool,
) -> None:
    started = time.perf_counter()
    with progress_bar("Searching") as progress:
        pair = train_pair(
            spectra,
            classes,
            criterion=criterion,
            max_len=max_len,
            bits=bits,
            jobs=jobs,
            progress=progress,
        )
    seconds = time.perf_counter() - started
    save_model(pair, output)
    found = pair.training
    assert found is not None
    fisher = "infinite" if found.fisher is None else f"{found.fisher:.5g}"
    report(
        as_json,
        {
            "file": output,
            "classes": pair.classes,
            "formula": pair.formula,
            "train_frames": found.frames,
            "train_errors": found.errors,
            "fisher": found.fisher,
            "search_seconds": seconds,
            **split_facts(spectra),
        },
        f"{split_note(spectra)}{pair}\n{found.errors} errors in {found.frames} training frames, "
        f"Fisher criterion {fisher}, found in {seconds:.1f} s.\nWrote {output}",
    )
