"""The usual folding of TIMIT's 61 phones to 39, after Lee and Hon."""

from collections.abc import Sequence

import numpy as np

from software_ref.arrays import Integers

_MERGED = (
    "aa ao; ah ax ax-h; er axr; hh hv; ih ix; l el; m em; n en nx; ng eng; sh zh; uw ux; "
    "h# pau epi bcl dcl gcl pcl tcl kcl"
)
_ALONE = "ae aw ay b ch d dh dx eh ey f g iy jh k ow oy p r s t th uh v w y z"
_GROUPS = [group.split() for group in _MERGED.split(";")] + [[name] for name in _ALONE.split()]
_GROUP_OF = {name: index for index, group in enumerate(_GROUPS) for name in group}
_DROPPED = "q"  # the glottal stop is not scored
PHONES = tuple(sorted([*_GROUP_OF, _DROPPED]))


def are_phones(classes: Sequence[str]) -> bool:
    """Whether every class is one of TIMIT's phones, in either case."""
    return {name.lower() for name in classes} <= set(PHONES)


def accuracy_on_39(truth: Integers, answers: Integers, classes: Sequence[str]) -> float | None:
    """None unless the classes are TIMIT's. Answering `q` for another phone is an error."""
    if not are_phones(classes):
        return None
    group = np.array([_GROUP_OF.get(name.lower(), -1) for name in classes])
    scored = group[truth] >= 0
    return float(np.mean((group[truth] == group[answers])[scored])) if scored.any() else None
