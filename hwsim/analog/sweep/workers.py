"""Where a sweep's tasks run: on local cores, or on a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from software_ref.compute.workers import Workers, start_workers
from software_ref.errors import InputError, option

_CONNECT_SECONDS = 10


@contextmanager
def open_workers(jobs: int | None, scheduler: str | None) -> Iterator[Workers]:
    """`jobs` local threads, or the workers of the Dask scheduler at this address."""
    if scheduler is None:
        with start_workers(jobs) as workers:
            yield workers
        return
    if jobs is not None:
        raise InputError(f"{option('jobs')} counts local cores; leave it out with a scheduler")
    with _client(scheduler) as client:
        if not (threads := sum(client.nthreads().values())):
            raise InputError(f"the scheduler has no workers; start some: dask worker {scheduler}")
        yield Workers(client.get_executor(pure=False), threads)


def _client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("a scheduler needs Dask: pip install 'hwsim[dask]'") from error
    try:
        return Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {address} ({error}); start one with `dask scheduler`, "
            f"or leave out {option('scheduler')}"
        ) from error
