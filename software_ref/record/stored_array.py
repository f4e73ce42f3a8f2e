"""An array in a model file: little-endian bytes, which JSON holds as base64."""

import math
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from software_ref.errors import InputError
from software_ref.record import Record

ElementType: TypeAlias = Literal["int8", "int16", "float32"]


class StoredArray(Record, frozen=True):
    """An array of a stated type and shape, as bytes."""

    dtype: ElementType
    shape: tuple[int, ...]
    data: bytes

    def __post_init__(self) -> None:
        size = math.prod(self.shape) * np.dtype(self.dtype).itemsize
        if min(self.shape, default=0) < 0 or size != len(self.data):
            raise InputError(f"{len(self.data)} bytes are not {self.dtype} of shape {self.shape}")
        if not np.isfinite(self.values).all():
            raise InputError("an array holds NaN or an infinity")

    @classmethod
    def of(cls, values: ArrayLike, dtype: ElementType = "float32") -> Self:
        """Integer types round to the nearest, and saturate."""
        array = np.asarray(values)
        if dtype != "float32":
            array = np.clip(np.rint(array), np.iinfo(dtype).min, np.iinfo(dtype).max)
        return cls(dtype, array.shape, array.astype(np.dtype(dtype).newbyteorder("<")).tobytes())

    @property
    def values(self) -> NDArray[Any]:
        """A view that cannot be written."""
        return np.frombuffer(self.data, np.dtype(self.dtype).newbyteorder("<")).reshape(self.shape)

    def expect(self, what: str, dtype: ElementType, shape: tuple[int, ...]) -> None:
        if (self.dtype, self.shape) != (dtype, shape):
            raise InputError(
                f"{what} must be {dtype} of shape {shape}, got {self.dtype} of shape {self.shape}"
            )

    def __repr__(self) -> str:
        return f"<{self.dtype} array of shape {self.shape}>"
