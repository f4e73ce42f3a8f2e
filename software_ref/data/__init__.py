"""Labelled data: named corpora, and users' tables and recordings."""

from software_ref.data.dataset import Dataset
from software_ref.data.loading import load_data, load_data_for
from software_ref.data.spectra import Spectra, split_rows
from software_ref.data.timit import TimitFilter

__all__ = ["Dataset", "Spectra", "TimitFilter", "load_data", "load_data_for", "split_rows"]
