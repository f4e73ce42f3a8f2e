"""`hwsim train` for a linear method."""

import time
from pathlib import Path

from gen.command_line import report
from hwsim.cli.terminal import progress_bar, split_facts, split_note
from software_ref.data import Spectra
from software_ref.evaluation import separation
from software_ref.linear import parse_ranges, train_linear
from software_ref.linear.methods import Method
from software_ref.linear.training import DEFAULT_MAX_WEIGHT
from software_ref.model_file import save_model


def run_linear_training(
    spectra: Spectra,
    classes: list[str],
    method: Method,
    ranges: str | None,
    max_weight: int | None,
    max_len: int,
    bits: int,
    jobs: int | None,
    output: Path,
    as_json: bool,
) -> None:
    started = time.perf_counter()
    with progress_bar("Searching") as progress:
        linear, network = train_linear(
            spectra,
            classes,
            method=method,
            ranges=None if ranges is None else parse_ranges(ranges),
            max_len=max_len,
            bits=bits,
            max_weight=DEFAULT_MAX_WEIGHT if max_weight is None else max_weight,
            jobs=jobs,
            progress=progress,
        )
    seconds = time.perf_counter() - started
    save_model(network, output)
    real, found = separation(linear, spectra, "train"), network.training
    assert found is not None
    report(
        as_json,
        {
            "file": output,
            "classes": network.classes,
            "formula": network.formula,
            "weights": dict(zip(map(str, linear.neurons), linear.weights.tolist(), strict=True)),
            "train_frames": found.frames,
            "train_errors": found.errors,
            "real_train_errors": real.errors,
            "fisher": real.fisher if real.fisher < float("inf") else None,
            "search_seconds": seconds,
            **split_facts(spectra),
        },
        f"{split_note(spectra)}{network}\n{found.errors} errors in {found.frames} training frames. "
        f"Before rounding: {real.errors} errors, Fisher criterion {real.fisher:.5g}.\n"
        f"Wrote {output}",
    )
