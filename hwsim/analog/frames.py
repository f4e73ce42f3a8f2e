"""The frames that a model's circuit is driven with."""

from gen.stimulus import random_frames
from software_ref.arrays import Integers
from software_ref.data import Dataset
from software_ref.data.classes import class_indices, listed
from software_ref.errors import InputError
from software_ref.model import Model

GENERATED_FRAMES = 200


class DrivingFrames:
    """The data's frames of the model's classes, in order; without data, generated ones.

    `codes` are the test frames, and `truth` their class indices, which generated frames lack.
    """

    def __init__(self, model: Model, data: Dataset | None) -> None:
        self._model = model
        self._spectra = None if data is None else data.split_for(model).spectra_for(model)
        self.truth: Integers | None = None
        if self._spectra is None:
            self.codes = random_frames(model, GENERATED_FRAMES).codes
            return
        rows = self._spectra.subset("test", self._spectra.classes_of(model))
        if not len(rows):
            raise InputError(f"the test split has no rows of {listed(model.classes)}; add some")
        self.codes = model.encode(rows.values)
        self.truth = class_indices(rows.labels, self._spectra.spelling_of(model.classes))

    def training_codes(self) -> Integers | None:
        """The training frames; None if the data has none."""
        if self._spectra is None:
            return random_frames(self._model, GENERATED_FRAMES, seed=1).codes
        rows = self._spectra.subset("train", self._spectra.classes_of(self._model))
        return self._model.encode(rows.values) if len(rows) else None
