"""The options that the searches for pairs and for networks share."""

from software_ref.errors import InputError
from software_ref.network.neurons import MAX_RANGE

DEFAULT_MAX_LEN = 13


def check_search_options(max_len: int, jobs: int | None) -> None:
    if not 1 <= max_len <= MAX_RANGE:
        raise InputError(f"the longest range must be 1 to {MAX_RANGE} bins, got {max_len}")
    if jobs is not None and jobs < 1:
        raise InputError(f"the search needs at least 1 job, got {jobs}")
