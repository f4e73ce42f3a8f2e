"""What hwsim needs to know of the machine that it runs on."""

import os
import sys

from software_ref.errors import InputError


def usable_cores() -> int:
    """The processor cores that this process may run on, which a cluster or container may limit."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def check_system() -> None:
    """Refuse Windows, which lacks the process groups and locks that programs and outputs need."""
    if sys.platform == "win32":
        raise InputError(
            "hwsim runs on Linux and macOS; on Windows, run it in WSL (`wsl --install`)"
        )
