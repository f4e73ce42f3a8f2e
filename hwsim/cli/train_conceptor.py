"""`hwsim train --model conceptor`."""

import time
from collections.abc import Sequence
from pathlib import Path

from gen.command_line import report
from hwsim.cli.terminal import progress_bar, split_facts, split_note
from software_ref.conceptor.training import Settings, train_conceptor
from software_ref.data.utterances import Utterances
from software_ref.front_end import AudioFrontEnd
from software_ref.model_file import save_model


def run_conceptor_training(
    utterances: Utterances,
    classes: Sequence[str],
    settings: Settings,
    front_end: AudioFrontEnd,
    bits: int | None,
    output: Path,
    as_json: bool,
) -> None:
    started = time.perf_counter()
    with progress_bar("Training") as progress:
        model = train_conceptor(
            utterances, classes, settings, front_end=front_end, bits=bits, progress=progress
        )
    seconds = time.perf_counter() - started
    save_model(model, output)
    found = model.training
    assert found is not None
    lines = [
        f"{split_note(utterances)}{model}",
        f"Learnt from {found.frames} snippets in {seconds:.1f} s. "
        f"Augmentation: {found.augmentation}.",
    ]
    if found.unheard:
        lines.append(f"Never the answer, for want of training sound: {', '.join(found.unheard)}.")
    report(
        as_json,
        {
            "file": output,
            "classes": model.classes,
            "look_ahead_ms": model.look_ahead_ms,
            "multiply_accumulates": model.integer.multiplies,
            "integer_bytes": model.integer.integer_bytes,
            "train_frames": found.frames,
            "augmentation": found.augmentation,
            "unheard_classes": found.unheard,
            "train_seconds": seconds,
            **split_facts(utterances),
        },
        "\n".join([*lines, f"Wrote {output}"]),
    )
