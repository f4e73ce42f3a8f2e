"""Decide which columns of a table are bins. One that gave the class away would score 100%."""

import numpy as np
import pandas as pd

from software_ref.arrays import Floats
from software_ref.audio.label_tables import is_raven
from software_ref.data.classes import listed
from software_ref.data.tables import columns
from software_ref.data.tables.cells import as_numbers
from software_ref.errors import InputError
from software_ref.front_end import FrontEnd
from software_ref.text.delimited import plain_name

_TELLING_ROWS = 12  # with fewer, a pattern may be chance
_LOUDEST = 200  # no level in decibels or natural logarithms is further from zero


def bin_columns(table: pd.DataFrame, expected: FrontEnd | None) -> tuple[list[str], list[str]]:
    """The bins, and the other columns that a reader might have taken for bins.

    They are the numbered columns, or the ones that `expected` names, or else all columns of numbers
    that neither their names nor their values show to be something else.
    """
    if table.empty:
        raise InputError("it has a header but no rows")
    names = list(table.columns)
    label = columns.label_column(names) if columns.has_labels(names) else None
    family = columns.numbered_columns(names)
    if label and _is_one_hot(table, [name for _, name in family], label):
        family = []
    wanted = set(map(plain_name, expected.column_names if expected else ()))
    known = [name for name in names if plain_name(name) in wanted]
    if len(family) > 1 and set(known) <= {name for _, name in family}:
        return _without_gaps(family), []
    if wanted and len(known) == len(wanted):
        return known, []
    if is_raven(names):
        raise InputError("it holds timed labels; give their recording or its folder as DATA")
    numbers = {name: as_numbers(table[name]) for name in names}
    numbers = {name: values for name, values in numbers.items() if not np.isnan(values).all()}
    bins = {name: values for name, values in numbers.items() if not columns.describes_rows(name)}
    if expected is None and label and len(table) >= _TELLING_ROWS:
        bins = _levels_among(bins, table, label)
    unknown = (name for name in names if name in numbers or not columns.describes_rows(name))
    others = [name for name in unknown if name not in bins and name != label]
    if len(bins) < 2 and not known:
        raise InputError(
            f"it has {len(bins)} bins and needs at least 2"
            + (f", since {listed(others, 8)} cannot be levels of sound" if others else "")
            + "; name the bins x.1, x.2 and so on"
        )
    return list(bins), others


def _is_one_hot(table: pd.DataFrame, names: list[str], label: str) -> bool:
    """Whether numbered columns spell out the class, as y0 and y1 may beside named bins."""
    flags = bool(names) and all(table[name].isin([0, 1]).all() for name in names)
    beside_bins = len(table) >= _TELLING_ROWS and len(table.columns) > len(names) + 2
    return (
        flags and beside_bins and all(_is_code(as_numbers(table[n]), [table[label]]) for n in names)
    )


def _without_gaps(family: list[tuple[float, str]]) -> list[str]:
    gaps = [at for at in range(1, len(family)) if family[at][0] != family[at - 1][0] + 1]
    if 0 < len(gaps) <= len(family) // 2 and all(number.is_integer() for number, _ in family):
        before, after = family[gaps[0] - 1][1], family[gaps[0]][1]
        raise InputError(f"the bins jump from {before!r} to {after!r}; restore the missing column")
    return [name for _, name in family]


def _levels_among(numbers: dict[str, Floats], table: pd.DataFrame, label: str) -> dict[str, Floats]:
    """Leave out what is surely a code or a count, and refuse what may be either that or a level."""
    groups = [table[name] for name in (label, *columns.filled_columns(list(table.columns), None))]
    # A constant tells nothing, and a column with a bad cell is refused by its line later.
    judged = {
        name: values
        for name, values in numbers.items()
        if np.isfinite(values).all() and np.ptp(values) > 0
    }
    codes = {name for name, values in judged.items() if _is_code(values, groups)}
    judged = {name: values for name, values in judged.items() if name not in codes}
    whole = {name: not (values % 1).any() for name, values in judged.items()}
    variety = {name: len(np.unique(values)) for name, values in judged.items()}
    usual_variety, all_whole = np.median([*variety.values()] or [0]), all(whole.values())
    for name, values in judged.items():
        above_floor = values[values > values.min()]
        steps = np.diff(values)
        if whole[name] and not all_whole:
            doubt = "holds only whole numbers, unlike the others"
        elif 4 * variety[name] <= usual_variety and (
            whole[name] or 4 * variety[name] <= len(above_floor)
        ):
            doubt = f"holds only {variety[name]} different values"
        elif (
            len(steps) >= 20
            and min((steps < 0).mean(), (steps > 0).mean()) < 0.1 < (steps != 0).mean()
        ):
            doubt = "runs one way down the rows"
        elif np.abs(values).max() > _LOUDEST and _parts_classes(values, table[label]):
            doubt = "is too large for a level, and alone tells the classes apart"
        else:
            continue
        raise InputError(
            f"the column {name!r} {doubt}, so it may be a code, a count or a time and not a bin. "
            f"If so, remove it or name it {name}_id; if not, name the bins x.1, x.2 and so on"
        )
    return {name: values for name, values in numbers.items() if name not in codes}


def _is_code(values: Floats, groups: list["pd.Series[str]"]) -> bool:
    """Whether it is fixed for each class, speaker or file, or counts in even steps."""
    for group in groups:
        kinds = pd.Series(values).groupby(group.to_numpy()).nunique()
        if 0 < 2 * len(kinds) <= len(values) and kinds.max() == 1:
            return True
    steps = np.round(np.diff(values), 6)
    sizes, counts = np.unique(steps, return_counts=True)
    if sizes[counts.argmax()] != 0 and counts.max() >= max(0.6 * len(steps), _TELLING_ROWS - 1):
        return True
    return bool((np.diff(np.sort(values)) == 1).all())  # an index of shuffled rows


def _parts_classes(values: Floats, labels: "pd.Series[str]") -> bool:
    in_order = pd.factorize(labels)[0][np.argsort(values)]
    return bool(0 < np.count_nonzero(np.diff(in_order)) <= in_order.max())
