"""What `hwsim train` prints for a linear method."""

from pathlib import Path

from gen.command_line import report
from hwsim.cli.terminal import split_facts, split_note
from software_ref.data import Spectra
from software_ref.evaluation import separation
from software_ref.linear import LinearDiscriminant
from software_ref.network import Network


def report_linear(
    spectra: Spectra,
    linear: LinearDiscriminant,
    network: Network,
    seconds: float,
    output: Path,
    as_json: bool,
) -> None:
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
