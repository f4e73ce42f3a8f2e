"""Read spectra that a model is to label, from a table or an array."""

from collections.abc import Collection
from pathlib import Path

from software_ref.arrays import Floats
from software_ref.data.array_files import ARRAY_SUFFIXES, frames_from_arrays
from software_ref.errors import naming
from software_ref.front_end import FrontEnd
from software_ref.front_end.framed import check_offset_bins


def load_frames(path: Path, front_end: FrontEnd, bins_read: Collection[int] = (1,)) -> Floats:
    """The (frames × bins) spectra in a file that need not have classes, as `front_end` has them."""
    with naming(path):
        if path.suffix.lower() in ARRAY_SUFFIXES:
            return front_end.arranged(*frames_from_arrays(path))[0]
        from software_ref.data.tables.bins import bin_columns  # these load pandas
        from software_ref.data.tables.cells import read_table
        from software_ref.data.tables.spectra_table import frames_in

        table = read_table(path, front_end)
        values, source = frames_in(table[bin_columns(table, front_end)[0]], None, front_end)
        check_offset_bins(front_end, source, bins_read)
        return values
