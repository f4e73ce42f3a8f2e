"""Threads that share each stage of a search. The compiled stages run free of the GIL."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import pairwise
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Task = TypeVar("Task")
Result = TypeVar("Result")

_controller = cache(ThreadpoolController)  # finding the loaded libraries takes milliseconds


class Workers:
    def __init__(self, pool: ThreadPoolExecutor, count: int) -> None:
        self.pool, self.count = pool, count

    def map(self, work: Callable[[Task], Result], tasks: Iterable[Task]) -> list[Result]:
        return list(self.pool.map(work, tasks))

    def share(self, work: Callable[[slice], Result], size: int) -> list[Result]:
        """Call `work` on consecutive slices that cover `size` items."""
        parts = min(size, 2 * self.count)
        edges = [size * part // parts for part in range(parts + 1)]
        return self.map(work, (slice(*ends) for ends in pairwise(edges)))


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Between small products its other threads only spin, and slow any other work."""
    with _controller().limit(limits=1, user_api="blas"):
        yield


@contextmanager
def start_workers(jobs: int | None) -> Iterator[Workers]:
    """None uses every core."""
    count = jobs or os.cpu_count() or 1
    pool = ThreadPoolExecutor(count)
    with one_blas_thread():
        try:
            yield Workers(pool, count)
        finally:
            pool.shutdown(cancel_futures=True)  # Ctrl-C waits for the running tasks alone


def on_one_thread(batches: Iterator[Result]) -> Iterator[Result]:
    while True:
        with one_blas_thread():
            batch = next(batches, None)
        if batch is None:
            return
        yield batch
