"""Progress through a job of several named steps."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from hwsim.cli.terminal import progress_bar


@contextmanager
def steps_shown() -> Iterator[Callable[[str, float], None]]:
    """Yields a function that takes the step under way, and the share of the whole job done."""
    with ExitStack() as bar:
        current: dict[str, Callable[[float], None]] = {}

        def show(step: str, done: float) -> None:
            if step not in current:
                bar.close()
                current.clear()
                current[step] = bar.enter_context(progress_bar(step))
            current[step](done)

        yield show
