"""The options that the searches for pairs and for networks share."""

from software_ref.compute.workers import check_jobs
from software_ref.errors import InputError
from software_ref.network.neurons import MAX_RANGE

DEFAULT_MAX_LEN = 13


def check_search_options(max_len: int, jobs: int | None) -> None:
    """Refuse a longest range, in bins, or a number of threads that is out of bounds."""
    if not 1 <= max_len <= MAX_RANGE:
        raise InputError(f"the longest range must be 1 to {MAX_RANGE} bins, got {max_len}")
    check_jobs(jobs)
