"""Read spectra that NumPy saved. Nothing is ever unpickled."""

import tokenize
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from software_ref.arrays import Floats, Names
from software_ref.data.spectra import MAX_SPECTRA_BYTES, Spectra, check_frame_count
from software_ref.errors import InputError
from software_ref.front_end import Table
from software_ref.outputs import protect_input
from software_ref.text.delimited import checked_name

ARRAY_SUFFIXES = (".npy", ".npz")
_ROLES = {
    "values": ("values", "spectra", "features", "x", "arr_0"),
    "labels": ("labels", "label", "y", "arr_1"),
    "speakers": ("speakers", "speaker", "groups"),
    "files": ("clips", "files"),
    "folds": ("folds", "fold"),
    "split": ("split", "is_test", "set", "subset", "partition"),
}
_Arrays = dict[str, NDArray[Any]]


def spectra_from_arrays(
    path: Path, hertz_per_bin: float | None
) -> tuple[Spectra, dict[str, Names]]:
    """Values are frames × bins, or clips × frames × bins; other arrays go with their first axis."""
    arrays = _read(path)
    values = _values(arrays)
    if "labels" not in arrays:
        raise InputError(
            "it has no labels; save them with np.savez(FILE, values=…, labels=…, speakers=…), "
            f"or beside a .npy file as {path.stem}.labels.npy"
        )
    count, each = len(arrays["values"]), len(values) // len(arrays["values"])
    if arrays.pop("values").ndim == 3:
        arrays.setdefault("files", np.arange(count))
    text = {role: np.repeat(_text(role, array, count), each) for role, array in arrays.items()}
    front_end = Table(values.shape[1], hertz_per_bin)
    data = Spectra.from_arrays(values, text.pop("labels"), front_end=front_end)
    return data, {role.removesuffix("s"): cells for role, cells in text.items()}


def frames_from_arrays(path: Path) -> tuple[Floats, Table]:
    """The (frames × bins) values of a file that need not have labels."""
    values = _values(_read(path))
    front_end = Table(values.shape[1])
    return front_end.check(values), front_end


def _read(path: Path) -> _Arrays:
    with _numpy_errors():
        if path.suffix.lower() == ".npy":
            beside = ((r, path.with_suffix(f".{n}.npy")) for r in _ROLES for n in _ROLES[r])
            present = {role: file for role, file in beside if file.exists()} | {"values": path}
            for each in present.values():
                protect_input(each)
            return {role: np.lib.format.open_memmap(file, "r") for role, file in present.items()}
        with zipfile.ZipFile(path) as archive:
            members = {info.filename.lower(): info for info in archive.infolist()}
            arrays = {}
            for role, names in _ROLES.items():
                if info := next(filter(None, (members.get(f"{n}.npy") for n in names)), None):
                    with archive.open(info) as file:
                        _check_header(role, file)
                    with archive.open(info) as file:
                        arrays[role] = np.lib.format.read_array(file, allow_pickle=False)
            return arrays


def _check_header(role: str, file: Any) -> None:
    """A small archive may unpack to any size."""
    old = np.lib.format.read_magic(file) == (1, 0)
    read = np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
    shape, _, kind = read(file)
    if np.prod(shape, dtype=float) * max(kind.itemsize, 8) > MAX_SPECTRA_BYTES:
        raise InputError(
            f"its {role} have the shape {shape}, over the limit of {MAX_SPECTRA_BYTES // 2**30} GB "
            "in memory; keep some of the rows"
        )


@contextmanager
def _numpy_errors() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (
        *(OSError, EOFError, ValueError, TypeError, OverflowError, SyntaxError, RuntimeError),
        *(tokenize.TokenError, zipfile.BadZipFile, zlib.error),
    ) as error:
        raise InputError(
            f"NumPy cannot read it as plain arrays ({error}); save numbers and strings, with "
            "labels.astype(str), since hwsim never loads a pickle"
        ) from error


def _values(arrays: _Arrays) -> Floats:
    values = arrays.get("values")
    if values is None:
        raise InputError(f"it has no array named {', '.join(_ROLES['values'][:-1])}; rename one")
    if values.dtype.kind not in "iuf" or values.ndim not in (2, 3) or not values.size:
        raise InputError(
            f"expected real numbers, as frames × bins or clips × frames × bins, got {values.dtype} "
            f"of shape {values.shape}; save logarithms of power, and sound itself as WAV files"
        )
    bins = Table(values.shape[-1]).bins
    check_frame_count(values.size // bins, bins, "keep some of the rows")
    return np.asarray(values, np.float64).reshape(-1, bins)


def _text(role: str, array: NDArray[Any], count: int) -> Names:
    if array.shape not in ((count,), (count, 1)) or array.dtype.kind not in "biufSU":
        raise InputError(
            f"expected {count} {role}, one name or number for each row of the values, got "
            f"{array.dtype} of shape {array.shape}"
        )
    if role == "split" and array.dtype.kind not in "SU":
        return np.where(array.ravel(), "test", "train")
    distinct, index = np.unique(array.ravel(), return_inverse=True)
    names = [checked_name(_name(value)) for value in distinct.tolist()]
    if "" in names:
        raise InputError(f"one of its {role} is empty or NaN; fill it in or remove the row")
    return np.array(names)[index]


def _name(value: str | bytes | float) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    return "" if value != value else f"{value:.15g}" if isinstance(value, float) else str(value)
