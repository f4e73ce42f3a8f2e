"""Turn a table's columns into labelled spectra."""

from dataclasses import replace

import pandas as pd

from software_ref.arrays import Floats, Names
from software_ref.audio.label_tables import FILE_COLUMNS
from software_ref.data.classes import listed
from software_ref.data.spectra import Spectra
from software_ref.data.tables import columns
from software_ref.data.tables.bins import bin_columns
from software_ref.data.tables.cells import as_levels, as_text
from software_ref.front_end import AUDIO_FRONT_ENDS, FrontEnd, Table
from software_ref.text.delimited import column_among


def spectra_from_table(
    table: pd.DataFrame, hertz_per_bin: float | None, expected: FrontEnd | None = None
) -> tuple[Spectra, dict[str, Names]]:
    """The rows, and the other columns, by which they may be split.

    `table` is as `read_table` gives it. `expected` is the front end of the model to be scored.
    """
    label = columns.label_column(list(table.columns))
    labels = as_text(table[label], required=True)
    bins, unused = bin_columns(table, expected)
    taken = {label, *bins}
    names = [name for name in table.columns if name not in taken]
    split = columns.split_column([label, *names], lambda name: set(as_text(table[name], False)))
    required = columns.filled_columns(names, split)
    keys = {column_among(names, FILE_COLUMNS): "file", split: "split"}
    others = {keys.get(name, name): as_text(table[name], name in required) for name in names}
    values, front_end = frames_in(table[bins], hertz_per_bin, expected)
    unused = [name for name in unused if name not in required]
    note = f"The bins are {listed(bins, 8)}, and not {listed(unused, 8)}."
    data = Spectra.from_arrays(values, labels, front_end=front_end)
    return replace(data, reading_notes=(note,) if unused else ()), others


def frames_in(
    bins: pd.DataFrame, hertz_per_bin: float | None, expected: FrontEnd | None
) -> tuple[Floats, FrontEnd]:
    """The values in these columns, in the order that is `expected`, and what they are.

    Columns named as `hwsim features` names them are taken to follow its recipes.
    """
    names = list(bins.columns)
    if expected and len(names) < 2:
        expected.places_among(names)  # so that a missing bin is named, however few are left
    usual = (kind(remove_dc=dc) for kind in AUDIO_FRONT_ENDS.values() for dc in (False, True))
    known = next((f for f in usual if hertz_per_bin is None and f.column_names == names), None)
    source: FrontEnd = known or Table(len(names), hertz_per_bin, tuple(names))
    return expected.arranged(as_levels(bins), source) if expected else (as_levels(bins), source)
