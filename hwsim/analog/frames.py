"""The frames that a model's circuit is driven with."""

from dataclasses import dataclass

from gen.stimulus import random_frames
from software_ref.arrays import Integers
from software_ref.data.classes import class_indices
from software_ref.data.dataset import Split
from software_ref.data.spectra import Spectra
from software_ref.errors import InputError
from software_ref.model_file import QuantileModel

GENERATED_FRAMES = 200


@dataclass(frozen=True, eq=False)
class Frames:
    codes: Integers  # frames × bins
    truth: Integers | None  # class indices; None for generated frames


def frames_of(
    model: QuantileModel, data: Spectra | None, split: Split, limit: int | None = None
) -> Frames:
    """The split's frames of the model's classes, in order; without data, generated ones."""
    if limit is not None and limit < 1:
        raise InputError(f"--frames must be at least 1, got {limit}")
    if data is None:
        count = min(limit or GENERATED_FRAMES, GENERATED_FRAMES)
        return Frames(random_frames(model, count, seed=int(split == "train")).codes, None)
    model.front_end.check_source(data.front_end)
    names = data.resolve_classes(model.classes)
    rows = data.subset(split, names)
    if not len(rows):
        raise InputError(f"the {split} split has no rows of {', '.join(names)}; add some")
    truth = class_indices(rows.labels[:limit], names)
    return Frames(model.encode(rows.values[:limit]), truth)
