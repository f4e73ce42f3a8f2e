"""The progress bar of every command."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from software_ref.compute.progress import Progress, no_progress


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """Yields a function that takes the share done. The bar shows on a terminal alone."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    import rich.console
    import rich.progress

    with rich.progress.Progress(console=rich.console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done: bar.update(task, total=1, completed=done)
