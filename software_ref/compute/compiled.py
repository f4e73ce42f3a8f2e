"""Numba, as hwsim uses it: cached on disk, free of the GIL, and visible to the type checker."""

from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

_RELEASE = "_" + version("hwsim").replace(".", "_")


def kernel(**options: Any) -> Callable[[Function], Function]:
    """A decorator that compiles a function on its first call. `options` are those of `njit`."""

    def compiled(function: Function) -> Function:
        # A cache is found by this name and outlives an upgrade, after which its types may be gone.
        function.__qualname__ += _RELEASE
        dispatcher = njit(nogil=True, **options)(function)
        # Where neither the install nor the home can be written, each run compiles afresh.
        with suppress(RuntimeError):
            if dispatcher is not function:  # as it is under NUMBA_DISABLE_JIT
                dispatcher.enable_caching()
        return cast(Function, dispatcher)

    return compiled
