"""Read the data that a command is given."""

from hwsim.cli.terminal import progress_bar
from software_ref.data import Spectra, load_data_for
from software_ref.model import Model


def read_spectra(model: Model, source: str | None) -> Spectra | None:
    if source is None:
        return None
    with progress_bar("Reading") as progress:
        return load_data_for(model, source).spectra_for(model, progress)
