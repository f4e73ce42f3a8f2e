"""Numba, as hwsim uses it: cached on disk, free of the GIL, and visible to the type checker."""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    decorator: Callable[[Function], Function] = njit(cache=True, nogil=True, **options)
    return decorator
