"""Read the cells of a table of spectra."""

import re
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from software_ref.arrays import Floats, Names
from software_ref.data.spectra import check_frame_count
from software_ref.data.tables import columns
from software_ref.errors import InputError
from software_ref.front_end import MAX_BINS, MAX_MAGNITUDE, FrontEnd
from software_ref.text.delimited import (
    Header,
    admit_input,
    cell_text,
    checked_name,
    plain_name,
    reading,
)

MAX_FILE_BYTES = 2 * 2**30
_MAX_COLUMNS = MAX_BINS + 100


def read_table(path: Path, to_label: FrontEnd | None = None) -> pd.DataFrame:
    """The rows that hold anything, indexed by line number, with lower-case column names.

    The table needs a column of classes, unless it is for a model with the front end `to_label`.
    """
    admit_input(path, MAX_FILE_BYTES)
    header = _header(path, to_label)
    header.check_names()
    names = [name or f"unnamed: {place}" for place, name in enumerate(header.names)]
    if len(names) > _MAX_COLUMNS:
        raise InputError(f"it has {len(names)} columns, over the limit of {MAX_BINS} bins")
    check_frame_count(_lines(path) - header.line, len(names), "keep some of its rows")
    # A comma that does not separate cells can only be a decimal mark; cells of a mixed
    # column stay text, and are converted with the rest of the bins.
    commas = header.separator != "," and any("," in line for line in header.below)
    # One cell more than the header is R's row name, unless it is an empty one at the end.
    ragged = all(line.rstrip("\n").endswith(header.separator) for line in header.below[:1])
    try:
        with reading(), warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            warnings.simplefilter("error", pd.errors.ParserWarning)  # of cells that it would drop
            table = pd.read_csv(
                path,
                encoding="utf-8-sig",
                sep=header.separator,
                decimal="," if commas else ".",
                names=names,
                index_col=False if ragged else None,
                skiprows=header.line,
                skip_blank_lines=False,
                skipinitialspace=True,
                dtype=dict.fromkeys(filter(columns.describes_rows, names), str),
                keep_default_na=False,  # `NA` and `null` can be class names
                na_values=[""],
            )
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        raise InputError(f"its rows do not fit its header ({str(error).strip()})") from error
    if table.index.nlevels > 1 or not table.index.dropna().is_unique:
        raise InputError(
            "its rows have more cells than its header; name every column, and if numbers have "
            "decimal commas, separate the cells with semicolons"
        )
    table.index = pd.RangeIndex(header.line + 1, header.line + 1 + len(table))
    return table.dropna(how="all")


def as_text(column: "pd.Series[str]", required: bool) -> Names:
    """A column's cells as names, of which none may be blank if it is `required`."""
    codes, cells = pd.factorize(column.astype("string").fillna(""))
    clean = checked_name if required else str.strip
    names: Names = np.array([clean(cell_text(cell)) for cell in cells], dtype=str)[codes]
    if required and (names == "").any():
        line = column.index[int(np.argmax(names == ""))]
        raise InputError(f"line {line} has no {column.name!r}; fill it in or remove the row")
    return names


def as_numbers(column: "pd.Series[str]") -> Floats:
    """A column's cells as numbers, with NaN for those that are not."""
    if column.dtype.kind in "iuf":
        return column.to_numpy(np.float64)
    text = column.astype("string").str.replace(",", ".").str.replace("−", "-").str.strip()
    return np.asarray(pd.to_numeric(text, errors="coerce").astype(float), np.float64)


def as_levels(cells: pd.DataFrame) -> Floats:
    """The (rows × columns) values of bins, each of which must be a finite number."""
    values = np.empty(cells.shape)
    numeric = np.array([kind.kind in "iuf" for kind in cells.dtypes])
    for start in range(0, len(cells), 4096):  # in pieces, so that no second copy is made
        rows = slice(start, start + 4096)
        values[rows, numeric] = cells.iloc[rows, numeric].to_numpy(dtype=np.float64)
    for place in np.flatnonzero(~numeric).tolist():
        values[:, place] = as_numbers(cells.iloc[:, place])
    if not -MAX_MAGNITUDE <= values.min() <= values.max() <= MAX_MAGNITUDE:
        row, column = np.argwhere(~(np.abs(values) <= MAX_MAGNITUDE))[0]
        cell = cells.iat[row, column]
        raise InputError(
            f"line {cells.index[row]}, column {cells.columns[column]!r} is "
            f"{'empty' if pd.isna(cell) else repr(str(cell)[:40])}; every bin must be a logarithm "
            f"of power, finite and within ±{MAX_MAGNITUDE:g}"
        )
    return values


def _header(path: Path, to_label: FrontEnd | None) -> Header:
    bins = set(map(plain_name, to_label.column_names if to_label else ()))

    def wanted(names: list[str]) -> bool:
        if sum(map(bool, names)) >= 3 and columns.has_labels(names):
            return True
        if to_label is None or len(names) < 2:
            return False
        return columns.numbers_bins(names) or any(
            plain_name(name) in bins for name in names if re.search("[a-z]", name)
        )

    if header := Header.find(path, wanted):
        return header
    if to_label:
        names = ", ".join(to_label.column_names[:2] or ["x.1", "x.2"])
        raise InputError(f"found no header row that names the bins; name them {names} and so on")
    raise InputError(
        f"found no header row with a `label` column, and either 2 to {MAX_BINS} bins (x.1, x.2, …) "
        "or a `file` column that names clips; add one, or rename those columns"
    )


def _lines(path: Path) -> int:
    with reading(), path.open("rb") as file:
        return sum(block.count(b"\n") for block in iter(partial(file.read, 2**20), b""))
