"""Read the cells of a table of spectra."""

import warnings
from functools import partial
from pathlib import Path

import pandas as pd

from software_ref.data import columns
from software_ref.data.spectra import check_frame_count
from software_ref.errors import InputError
from software_ref.front_end import MAX_BINS
from software_ref.text.delimited import Header, check_size, reading

MAX_FILE_BYTES = 2 * 2**30
_MAX_COLUMNS = MAX_BINS + 100


def read_table(path: Path, labelled: bool = True) -> pd.DataFrame:
    """The rows that hold anything, indexed by line number, with lower-case column names."""
    check_size(path, MAX_FILE_BYTES)
    header = _header(path, labelled)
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
                dtype=dict.fromkeys(filter(columns.is_text_column, names), str),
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


def _header(path: Path, labelled: bool) -> Header:
    def wanted(names: list[str]) -> bool:
        if sum(map(bool, names)) >= 3 and columns.has_labels(names):
            return True
        return not labelled and columns.names_bins(names)

    if header := Header.find(path, wanted):
        return header
    if not labelled:
        raise InputError("found no header row that numbers the bins; name them x.1, x.2 and so on")
    raise InputError(
        f"found no header row with a `label` column, and either 2 to {MAX_BINS} bins (x.1, x.2, …) "
        "or a `file` column that names clips; add one, or rename those columns"
    )


def _lines(path: Path) -> int:
    with reading(), path.open("rb") as file:
        return sum(block.count(b"\n") for block in iter(partial(file.read, 2**20), b""))
