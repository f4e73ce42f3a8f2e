"""Split the rows of a table or an array into training and test rows."""

import hashlib
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from software_ref.arrays import Integers, Names
from software_ref.data import splits
from software_ref.data.file_names import sources_in_names
from software_ref.data.spectra import Spectra, check_classes
from software_ref.errors import InputError

_PARTS = 8  # so that the training rows still make several folds
_NO_PART = -1  # of a class with too few rows to spare one
_TELLING_BINS = 8  # with fewer, two rows may be equal by chance


def split_rows(
    data: Spectra,
    seed: int = 0,
    *,
    speakers: ArrayLike | None = None,
    files: ArrayLike | None = None,
    folds: ArrayLike | None = None,
    split: ArrayLike | None = None,
) -> Spectra:
    """`data` with the split that these columns state, or with one drawn by the widest of them."""
    check_classes(data.classes)
    columns = {"speakers": speakers, "files": files, "folds": folds, "split": split}
    return _split(data, seed, *(_names(*column, len(data)) for column in columns.items()))


def _names(role: str, column: ArrayLike | None, rows: int) -> Names | None:
    if column is None:
        return None
    names = np.asarray(column).astype(str, copy=False)
    if names.shape != (rows,):
        raise InputError(f"expected {role} for each of {rows} rows, got the shape {names.shape}")
    return names


def _split(
    data: Spectra,
    seed: int,
    speakers: Names | None,
    files: Names | None,
    folds: Names | None,
    split: Names | None,
) -> Spectra:
    speakers = None if speakers is None else splits.one_spelling(speakers)
    given = {"fold": folds, "speaker": speakers}
    if files is not None:
        names, first, file = np.unique(files, return_index=True, return_inverse=True)
        one_label_each = np.array_equal(data.labels[first][file], data.labels)
        classes = data.labels[first].tolist() if one_label_each else [""] * len(names)
        sources = np.array(sources_in_names(names.tolist(), classes))
        shared = len(set(sources.tolist())) < len(names)
        given |= {"name": sources[file] if shared else None, "recording": files}
        data = replace(data, clips=file if one_label_each else None)
    groupings = {unit: groups for unit, groups in given.items() if groups is not None}
    finest = next((each for each in (speakers, files, folds) if each is not None), None)
    if finest is None:
        finest = _parts(data).astype(str)
    if (stated := splits.stated_split(split, speakers)) is not None:
        notes = () if speakers is None else splits.overlap_notes(speakers, stated)
        return replace(data, speakers=finest, is_test=stated, notes=notes)
    if draw := splits.draw_by_widest(data.labels, groupings, seed):
        named = finest if draw.unit == "fold" else draw.groups
        notes = draw.notes + splits.overlap_notes(named, draw.is_test)
        data = replace(data, speakers=named, is_test=draw.is_test)
        return replace(data, split_seed=seed, split_by=draw.unit, notes=notes)

    quarter = int(np.random.default_rng(seed).integers(4))
    parts = _parts(data) if groupings else finest.astype(np.int64)
    is_test = parts * 4 // _PARTS == quarter
    note = (
        f"The data states no split, and too few speakers or recordings to draw one by; seed {seed} "
        f"held out the {('first', 'second', 'third', 'last')[quarter]} quarter of each class's "
        f"rows ({is_test.sum()} of {len(data)}). If rows of one recording are scattered through "
        "the data, scores will run high: add a speaker or a file column."
    )
    data = replace(data, speakers=parts.astype(str), is_test=is_test)
    return replace(data, split_seed=seed, split_by="position", notes=(note,))


def _parts(data: Spectra) -> Integers:
    """Runs of each class's rows, since neighbours are likely to be of one recording.

    The rows of a clip count as one, and so do a row and its copies.
    """
    units = np.arange(len(data)) if data.clips is None else data.clips
    if data.clips is None and data.front_end.bins >= _TELLING_BINS:
        seen: dict[bytes, int] = {}
        digests = (hashlib.sha1(row.tobytes()).digest() for row in data.values)
        units = np.array([seen.setdefault(digest, row) for row, digest in enumerate(digests)])
    _, first, unit = np.unique(units, return_index=True, return_inverse=True)
    _, label, counts = np.unique(data.labels[first], return_inverse=True, return_counts=True)
    rank = np.argsort(np.argsort(label, kind="stable")) - (counts.cumsum() - counts)[label]
    parts: Integers = np.where(counts[label] < 4, _NO_PART, rank * _PARTS // counts[label])[unit]
    return parts
