"""Figures and their image files, with the same bytes each time. Matplotlib loads on first use."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from software_ref.errors import InputError
from software_ref.outputs import write_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_UNDATED = {"png": {"Software": None}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_STYLE = {"text.parse_math": False, "svg.hashsalt": "hwsim", "savefig.dpi": 110}


@contextmanager
def plot_style(settings: Mapping[str, Any] | None = None) -> Iterator[None]:
    """Draw in here, or under `@plot_style()`: names stay text, and no matplotlibrc has a say.

    `settings` are further rcParams.
    """
    import matplotlib.style

    with matplotlib.style.context(["default", {**_STYLE, **(settings or {})}]):
        yield


def new_figure(width: float, height: float) -> "Figure":
    """An empty figure that lays itself out and needs no display. Sizes are in inches."""
    from matplotlib.figure import Figure

    return Figure((width, height), layout="constrained")


def image_format(path: Path) -> str:
    """`png`, `svg` or `pdf`, by the file's name."""
    if (suffix := path.suffix.lower().lstrip(".")) not in _UNDATED:
        raise InputError(f"cannot draw {path}; end its name in .{', .'.join(_UNDATED)}")
    return suffix


def image_bytes(
    figure: "Figure", form: str = "png", settings: Mapping[str, Any] | None = None
) -> bytes:
    """The figure as a file of this format. `settings` are those of `plot_style`."""
    image = io.BytesIO()
    with plot_style(settings):
        figure.savefig(image, format=form, metadata=_UNDATED[form])
    return image.getvalue()


def write_image(path: Path, figure: "Figure") -> None:
    """Write the figure in the format that the file's name gives."""
    write_file(path, image_bytes(figure, image_format(path)))
