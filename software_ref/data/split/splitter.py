"""Split items into training and test: as stated, or by the widest grouping that allows it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from software_ref.arrays import Flags, Integers, Names
from software_ref.data.classes import listed
from software_ref.data.split.candidates import Candidate, candidates, plain_key
from software_ref.data.split.drawing import drawn_split
from software_ref.data.split.memory import keeps_apart
from software_ref.data.split.sources import Timbres, find_source
from software_ref.errors import InputError, option
from software_ref.record.heard import Fingerprints, Heard

BY_RECORDING = "recording"
_UNITS = {
    "fold": "folds",
    "speaker": "speakers",
    "name": "speakers or sources, as the files' names give them,",
    BY_RECORDING: "recordings",
}


@dataclass(frozen=True)
class SplitRequest:
    """How to split data that does not state its own split."""

    seed: int = 0
    by: str | None = None  # the column or part of the path that the user names as the source
    for_training: bool = True  # if not, an undecided source is no reason to stop
    heard: Heard | None = None  # by the model that will be scored

    def __post_init__(self) -> None:
        if self.seed < 0:
            raise InputError(f"the seed must not be negative, got {self.seed}")


@dataclass(frozen=True, eq=False)
class Items:
    """What the splitter knows of each recording or row. A recording's rows may be one item."""

    content: Fingerprints
    owners: Integers  # for each of `labels`, its item
    labels: Names
    timbres: Timbres
    paths: Sequence[str] | None = None
    columns: Mapping[str, Names] = field(default_factory=dict)  # with `fold`, if there is one
    stated: Flags | None = None  # whether the data puts each in its test split

    @property
    def classes(self) -> Names:
        """Each item's class; empty for all if any has several."""
        classes = np.zeros(len(self.content), self.labels.dtype)
        classes[self.owners] = self.labels
        return (
            classes if np.array_equal(classes[self.owners], self.labels) else np.zeros_like(classes)
        )


class Sides(NamedTuple):
    """Where each item goes, and why."""

    sources: Names
    is_test: Flags
    by: str  # "stated", or what was held out whole
    named: bool  # whether `sources` are names that other data could share
    notes: tuple[str, ...]


def split_items(items: Items, request: SplitRequest) -> Sides:
    """Nothing is for testing if there are too few groups to hold one out."""
    source = _source(items, request)
    # Copies of a recording go by the name of the first.
    _, first, copy = np.unique(items.content, return_index=True, return_inverse=True)
    files = np.array(items.paths or np.arange(len(copy)), str)[first[copy]]
    sources, named = (source.values, True) if source else (files, False)
    if items.stated is not None:
        both = (
            np.intersect1d(sources[items.stated], sources[~items.stated]).tolist() if named else []
        )
        note = (
            f"The data's own split has {len(both)} speakers or sources on both sides "
            f"({listed(both, 8)}), so new ones may score lower."
        )
        return Sides(sources, items.stated, "stated", named, (note,) if both else ())
    groupings = {} if request.by or "fold" not in items.columns else {"fold": items.columns["fold"]}
    if source:
        groupings["name" if source.in_name else "speaker"] = sources
    if items.paths:
        groupings[BY_RECORDING] = files
    for unit, groups in groupings.items():
        drawn = drawn_split(items.labels, groups[items.owners], request.seed)
        is_test = np.isin(groups, groups[items.owners][drawn])
        if unit == "fold" and source:
            is_test &= ~np.isin(sources, sources[~is_test])
        classes = set(items.labels.tolist())
        untested = sorted(classes - set(items.labels[is_test[items.owners]].tolist()))
        if not is_test.any() or (unit == "name" and 2 * len(untested) > len(classes)):
            continue
        held_out = np.unique(groups[is_test]).tolist()
        notes = [
            f"The data states no split; seed {request.seed} held out {len(held_out)} of "
            f"{len(np.unique(groups))} {_UNITS[unit]} for testing ({listed(held_out, 8)})."
        ]
        if unit == BY_RECORDING:
            notes.append("If several are of one speaker or session, scores will run high.")
        if untested:
            notes.append(f"That leaves nothing to test of {listed(untested, 8)}.")
        if unit == BY_RECORDING or not source:
            sources, named = groups if items.paths is None else files, False
        return Sides(sources, is_test, unit, named, tuple(notes))
    return Sides(files, np.full(len(files), False), BY_RECORDING, False, ())


def _source(items: Items, request: SplitRequest) -> Candidate | None:
    columns = {name: cells for name, cells in items.columns.items() if name != "fold"}
    classes, heard = items.classes, request.heard
    found = candidates(items.paths, classes, columns)
    wanted = request.by or (heard.split_by if heard else None)
    named = next(
        (each for each in found if wanted and plain_key(each.key) == plain_key(wanted)), None
    )
    if wanted and not named and plain_key(wanted) == BY_RECORDING:
        return None
    if request.by and not named:
        varied = [each for each in found if len(np.unique(each.values)) > 1]
        raise InputError(
            f"the data has no column or part called {request.by!r}; for {option('split_by')}, "
            f"choose from:\n{_choices(varied)}"
        )
    if named and (request.by or keeps_apart(named.values, items.content, heard)):
        return named
    rivals = find_source(found, classes, items.timbres)
    grouped = items.stated is not None or "fold" in items.columns  # by the data itself
    if len(rivals) > 1 and request.for_training and not grouped:
        raise InputError(
            "several parts of the data could name the speaker or source, and the sound does not "
            "settle it. A wrong guess would put one speaker in both training and test, so name "
            f"the part with {option('split_by')}:\n{_choices(rivals)}"
        )
    rivals.sort(key=lambda each: not keeps_apart(each.values, items.content, heard))
    return rivals[0] if rivals else None


def _choices(found: list[Candidate]) -> str:
    rows = [(each.key, listed(np.unique(each.values).tolist(), 4)) for each in found]
    rows.append((BY_RECORDING, "if each recording has a source of its own"))
    return "\n".join(f"  {key:12}{examples}" for key, examples in rows)
