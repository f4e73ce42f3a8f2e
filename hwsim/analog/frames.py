"""The frames that a model's circuit is driven with."""

from gen.stimulus import random_frames
from software_ref.arrays import Integers
from software_ref.data.spectra import Spectra, Split, class_indices
from software_ref.errors import InputError
from software_ref.model import Model

GENERATED_FRAMES = 200


def frames_of(model: Model, data: Spectra | None, split: Split) -> tuple[Integers, Integers | None]:
    """The codes and true class indices of the split's frames of the model's classes, in order.

    Without data they are generated frames, which have no true class.
    """
    if data is None:
        return random_frames(model, GENERATED_FRAMES, seed=int(split == "train")).codes, None
    model.front_end.check_source(data.front_end)
    names = data.resolve_classes(model.classes)
    rows = data.subset(split, names)
    if not len(rows):
        raise InputError(f"the {split} split has no rows of {', '.join(names)}; add some")
    return model.encode(rows.values), class_indices(rows.labels, names)
