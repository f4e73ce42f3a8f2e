"""Turn a caller's sequences and labels into arrays, or say what is wrong with them."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_array, column_or_1d

from software_ref.arrays import Floats
from software_ref.errors import InputError

MAX_STEPS = 1_000_000
MAX_CHANNELS = 4096
MAX_CLASSES = 1000
_LARGEST = 1e100  # squares of larger values could overflow


def checked_sequences(sequences: Iterable[ArrayLike], channels: int | None) -> list[Floats]:
    """Each as time × channels. `channels` is None where the first sequence decides."""
    if table_width(sequences) is not None:
        _check_table(sequences)
    if hasattr(sequences, "__array__"):  # iterating over a data frame gives its headings
        sequences = np.asanyarray(sequences)
    if not np.iterable(sequences) or isinstance(sequences, str):
        raise InputError(f"expected a list of sequences, got {type(sequences).__name__}")
    arrays = [_checked(sequence, f"sequence {index}") for index, sequence in enumerate(sequences)]
    for index, array in enumerate(arrays):
        if array.shape[1] != (expected := channels or arrays[0].shape[1]):
            raise InputError(
                f"sequence {index} has a width of {array.shape[1]}, but "
                f"{'the training data' if channels else 'sequence 0'} has {expected} channels; "
                "give a list of (time × channels) arrays, even for one sequence"
            )
    return arrays


def table_width(given: Any) -> int | None:
    """The columns of a 2-D array or a data frame, whose rows are series of one length."""
    if not hasattr(given, "shape") and hasattr(given, "__array__"):
        given = np.asarray(given)
    shape: tuple[int, ...] = getattr(given, "shape", ())
    return shape[1] if len(shape) == 2 else None


def _check_table(table: Any) -> None:
    """Sparse, complex and empty tables are refused in the words that scikit-learn's users know."""
    try:
        check_array(table, ensure_all_finite=False, ensure_min_samples=0)
    except ValueError as error:
        raise InputError(str(error)) from error


def _checked(sequence: ArrayLike, name: str) -> Floats:
    try:
        if np.iscomplexobj(sequence):
            raise TypeError("it is complex; make its real and imaginary parts two channels")
        array: Floats = np.ma.filled(np.ma.asarray(sequence, dtype=float), np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} is not an array of real numbers ({error})") from error
    if array.ndim not in (1, 2):
        raise InputError(
            f"{name} has {array.ndim} dimensions. Reshape your data to a list of "
            "(time × channels) arrays or of 1-D series, even for one sequence"
        )
    if array.size == 0:
        raise InputError(f"{name} is empty, with shape {array.shape}; leave it out")
    array = array.reshape(len(array), -1)
    if len(array) > MAX_STEPS or array.shape[1] > MAX_CHANNELS:
        raise InputError(
            f"{name} has {len(array)} steps of {array.shape[1]} channels; the limits are "
            f"{MAX_STEPS} and {MAX_CHANNELS}, so cut or downsample it"
        )
    if not (sound := np.abs(array) <= _LARGEST).all():
        step, channel = np.argwhere(~sound)[0]
        value = "NaN" if np.isnan(array[step, channel]) else array[step, channel]
        raise InputError(
            f"{name} holds {value} at step {step}, channel {channel}; values must be finite and "
            f"within ±{_LARGEST:g}. Fill gaps, and cut off padding: lengths may differ"
        )
    return np.asarray(array)


def checked_labels(labels: ArrayLike, count: int, known: Iterable[Any]) -> NDArray[Any]:
    """One for each of `count` sequences, and of one kind with the `known` classes."""
    if labels is None:
        raise InputError("learning requires y to be passed, but the target y is None")
    given = np.asarray(np.asarray(labels) if hasattr(labels, "__array__") else labels, dtype=object)
    if given.shape not in ((count,), (count, 1)):
        raise InputError(
            f"expected a list of {count} labels, one a sequence; got shape {given.shape}"
        )
    names = column_or_1d(given, warn=True).tolist()
    for index, name in enumerate(names):
        if not isinstance(name, str | Real | np.bool_) or name != name:
            raise InputError(f"label {index} is {name!r}; a label is a string or a number, not NaN")
        if not isinstance(name, str) and not float(name).is_integer():
            raise InputError(
                f"label {index} is {name!r}, which looks like a continuous target; name the "
                "classes by strings or whole numbers"
            )
    classes = {*names, *known}
    if len({isinstance(name, str) for name in classes}) > 1:
        raise InputError("the labels mix strings and numbers; use one kind for all classes")
    if len(classes) > MAX_CLASSES:
        raise InputError(f"there are {len(classes)} different labels; the limit is {MAX_CLASSES}")
    return np.array(names)
