"""Figures as image files, with the same bytes each time."""

import io
from pathlib import Path
from typing import TYPE_CHECKING

from software_ref.errors import InputError
from software_ref.outputs import write_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

IMAGE_FORMATS = ("png", "svg", "pdf")


def image_format(path: Path) -> str:
    if (suffix := path.suffix.lower().lstrip(".")) not in IMAGE_FORMATS:
        raise InputError(f"cannot draw {path}; end its name in .{', .'.join(IMAGE_FORMATS)}")
    return suffix


def image_bytes(figure: "Figure", form: str = "png") -> bytes:
    import matplotlib as mpl

    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(form)
    image = io.BytesIO()
    with mpl.rc_context({"svg.hashsalt": "hwsim"}):
        figure.savefig(image, format=form, dpi=110, metadata=undated)
    return image.getvalue()


def write_image(path: Path, figure: "Figure") -> None:
    write_file(path, image_bytes(figure, image_format(path)))
