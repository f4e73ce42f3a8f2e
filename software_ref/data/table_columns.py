"""Turn a table's columns into labelled spectra, and check their cells."""

import numpy as np
import pandas as pd

from software_ref.arrays import Floats, Names
from software_ref.data import columns
from software_ref.data.spectra import Spectra
from software_ref.errors import InputError
from software_ref.front_end import AUDIO_FRONT_ENDS, MAX_MAGNITUDE, FrontEnd, Table
from software_ref.text.delimited import cell_text, checked_name, column_among


def spectra_from_table(
    table: pd.DataFrame, hertz_per_bin: float | None
) -> tuple[Spectra, dict[str, Names]]:
    """The rows, and the other columns, by which they may be split.

    `table` has lower-case column names, and the line numbers to quote as its index.
    """
    names = list(table.columns)
    label, bins = columns.label_column(names), set(columns.bin_columns(names))
    file = column_among(names, columns.FILE_COLUMNS)
    others = {
        "file" if name == file else name: _text(table[name])
        if columns.is_text_column(name)
        else table[name].to_numpy().astype(str)
        for name in names
        if name != label and name not in bins
    }
    labels = _text(table[label])
    values, front_end = frames_from_table(table, hertz_per_bin)
    return Spectra.from_arrays(values, labels, front_end=front_end), others


def frames_from_table(
    table: pd.DataFrame, hertz_per_bin: float | None = None
) -> tuple[Floats, FrontEnd]:
    """Columns named as `hwsim features` names them are taken to follow its recipes."""
    if table.empty:
        raise InputError("it has a header but no rows")
    bins = columns.bin_columns(list(table.columns))
    usual = (kind() for kind in AUDIO_FRONT_ENDS.values() if hertz_per_bin is None)
    known = next((front_end for front_end in usual if front_end.column_names == bins), None)
    front_end = known or Table(len(bins), hertz_per_bin)
    return _numbers(table[bins]), front_end


def _text(column: "pd.Series[str]") -> Names:
    codes, cells = pd.factorize(column.astype("string").fillna(""))
    names: Names = np.array([checked_name(cell_text(cell)) for cell in cells], dtype=str)[codes]
    if (names == "").any():
        line = column.index[int(np.argmax(names == ""))]
        raise InputError(f"line {line} has no {column.name!r}; fill it in or remove the row")
    return names


def _numbers(cells: pd.DataFrame) -> Floats:
    values = np.empty(cells.shape)
    numeric = np.array([kind.kind in "iuf" for kind in cells.dtypes])
    for start in range(0, len(cells), 4096):  # in pieces, so that no second copy is made
        rows = slice(start, start + 4096)
        values[rows, numeric] = cells.iloc[rows, numeric].to_numpy(dtype=np.float64)
    for place in np.flatnonzero(~numeric).tolist():
        text = cells.iloc[:, place].astype("string").str.replace(",", ".").str.replace("−", "-")
        values[:, place] = pd.to_numeric(text.str.strip(), errors="coerce").astype(float)
    if not -MAX_MAGNITUDE <= values.min() <= values.max() <= MAX_MAGNITUDE:
        row, column = np.argwhere(~(np.abs(values) <= MAX_MAGNITUDE))[0]
        cell = cells.iat[row, column]
        raise InputError(
            f"line {cells.index[row]}, column {cells.columns[column]!r} is "
            f"{'empty' if pd.isna(cell) else repr(str(cell)[:40])}; every bin must be a logarithm "
            f"of power, finite and within ±{MAX_MAGNITUDE:g}"
        )
    return values
