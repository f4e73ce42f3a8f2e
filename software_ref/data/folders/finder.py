"""Find the recording that a list or a table means, however it spells the path."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property

from software_ref.data.folders.listing import name_key
from software_ref.errors import InputError


class Finder:
    """Matches paths to recordings by their ends, in any format and letter case.

    `recordings` gives their paths within the data, and is called only when they are first needed.
    """

    def __init__(self, recordings: Callable[[], Sequence[str]]) -> None:
        self._list = recordings

    @cached_property
    def recordings(self) -> Sequence[str]:
        """Their paths within the data."""
        return self._list()

    def matches(self, path: str, folder: str = "") -> tuple[list[str], int]:
        """The recordings that share the longest end with `path`, and how many parts that has.

        `folder` is where the path was written, from which it is tried first.
        """
        parts = path_parts(path)
        near = path_parts(posixpath.join(folder, path))
        names = [name for name in self.ending_in(near) if name.count("/") + 1 == len(near)]
        shared = len(parts)
        while shared and not (names := names or self.ending_in(parts[-shared:])):
            shared -= 1
        if len(names) > 1:  # the path may hold all of one, or the very name of one
            names = [name for name in names if name.count("/") + 1 == shared] or names
            last = path.replace("\\", "/").rpartition("/")[2]
            if len(set(map(name_key, names))) == 1:
                names = [name for name in names if posixpath.basename(name) == last] or names
        return names, shared

    def find(self, path: str, folder: str, where: str) -> str:
        """The one recording that `path` means. `where` is its place in its file, for messages."""
        names, _ = self.matches(path, folder)
        if not names:
            raise InputError(
                f"{where} names {path[:200]!r}, and there is no such recording; remove the row, "
                "or put the table in the folder that holds the audio"
            )
        if len(names) > 1:
            raise InputError(f"{where} could mean {names[0]} or {names[1]}; give more of its path")
        return names[0]

    def ending_in(self, parts: Sequence[str]) -> list[str]:
        """The recordings whose paths end with these `path_parts`."""
        return self._endings.get("/".join(parts), [])

    @cached_property
    def _endings(self) -> dict[str, list[str]]:
        endings = defaultdict(list)
        for name in self.recordings:
            parts = path_parts(name)
            for start in range(len(parts)):
                endings["/".join(parts[start:])].append(name)
        return endings


def path_parts(path: str) -> list[str]:
    """The folders and the name of a path from any system, as they are compared."""
    return name_key(posixpath.normpath(path.replace("\\", "/"))).lstrip("/").split("/")
