"""Labelled spectra: named corpora, and users' tables and recordings."""

from software_ref.data.row_splits import split_rows
from software_ref.data.sources import load_data, load_data_for, load_utterances, load_utterances_for
from software_ref.data.spectra import Spectra
from software_ref.data.timit import TimitFilter

__all__ = [
    "Spectra",
    "TimitFilter",
    "load_data",
    "load_data_for",
    "load_utterances",
    "load_utterances_for",
    "split_rows",
]
