"""The names of classes: checking them, and finding those that a user types."""

from collections.abc import Sequence

import numpy as np

from software_ref.arrays import Integers, Names
from software_ref.errors import InputError
from software_ref.text.delimited import checked_name

MAX_DATA_CLASSES = 10_000


def class_indices(labels: Names, classes: Sequence[str]) -> Integers:
    """Where each label stands among `classes`, which must hold them all."""
    order = np.argsort(classes)
    indices: Integers = order[np.searchsorted(classes, labels, sorter=order)]
    return indices


def resolve_classes(classes: list[str], wanted: Sequence[str] | None) -> list[str]:
    """The spelling in `classes` of each wanted class; all of them for None."""
    if wanted is None:
        return classes
    spelling = {name.casefold(): name for name in classes}
    names = []
    for name in wanted:
        typed = checked_name(name)
        found = name if name in classes else spelling.get(typed.casefold())
        if found is None:
            raise InputError(
                f"the data has no rows of class {name!r}; its classes are: {listed(classes)}"
            )
        if found in names:
            raise InputError(f"class {found!r} is named twice; name each class once")
        names.append(found)
    return names


def listed(names: Sequence[str], most: int = 70) -> str:
    """The first `most` names, for a message."""
    return ", ".join(names[:most]) + (", …" if len(names) > most else "")


def check_classes(classes: Sequence[str]) -> None:
    """Refuse too many classes, and two that differ only in letter case."""
    if len(classes) > MAX_DATA_CLASSES:
        raise InputError(
            f"{len(classes):,} classes ({listed(classes, 3)}) are over the limit of "
            f"{MAX_DATA_CLASSES:,}; check that the labels name classes"
        )
    seen: dict[str, str] = {}
    for name in classes:
        if (twin := seen.setdefault(name.casefold(), name)) != name:
            raise InputError(
                f"classes {twin!r} and {name!r} differ only in letter case; "
                "spell them alike, or rename one if they are two classes"
            )
