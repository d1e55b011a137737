"""Arrays, as images."""

import functools
import os
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from segassess_common.errors import InputError
from segassess_common.images.axes import array_axes, name_axes
from segassess_common.images.foreign_arrays import chunk_shape, is_lazy, is_stream, read_slices, without_tensor
from segassess_common.images.image import Image, Read
from segassess_common.images.stored import check_numbers, read_from, stored_images
from segassess_common.images.typed_channels import has_pannuke_background

BATCH_ADVICE = (
    "If these are separate images, pass one at a time, or give the batch to a segassess.Accumulator, or list(batch) "
    "to evaluate."
)


@dataclass(frozen=True, kw_only=True, eq=False)
class ArrayImage(Image):
    pixels: np.ndarray  # z, y, x, channel

    def reader(self, channels: tuple[int, ...], cache_bytes: int = 0) -> Read:
        return read_from(self.pixels, channels)


def is_list_of_images(source: object) -> bool:
    """A list of rows, or of numbers, is one image."""
    return isinstance(source, list | tuple) and all(
        _depth(item) > 1 or isinstance(item, str | os.PathLike) for item in source[:1]
    )


def _depth(item: Any) -> int:
    return 1 + _depth(item[0] if item else 0) if isinstance(item, list | tuple) else len(getattr(item, "shape", ()))


def as_array(array: ArrayLike, source: str, axes: str | None = None) -> np.ndarray:
    """A lazy array stays unread. A list of planes is one image only if `axes` says so."""
    if type(array) is np.ndarray or is_lazy(array):
        return array  # type: ignore[return-value]
    if is_stream(array):
        raise InputError(f"{source} is a {type(array).__name__}, where one image is needed. {BATCH_ADVICE}")
    if isinstance(array, list | tuple):
        if len(array) > 1 and _depth(array) > 2 and len(axes or "") != _depth(array):
            raise InputError(
                f"{source} is a list of {len(array)} images, where one is needed. {BATCH_ADVICE} "
                'If they make one image, name its axes, as in axes="ZYX".'
            )
        array = list(map(without_tensor, array))
    try:
        return np.asarray(without_tensor(array))
    except ValueError as error:
        raise InputError(f"{source} is not an array: its rows differ in length.") from error


def open_array(array: ArrayLike, source: str, axes: str | None = None) -> list[Image]:
    """One image for each time point of `array`."""
    array = as_array(array, source, axes)
    check_numbers(array.dtype, source)
    chunks = chunk_shape(array, source) if is_lazy(array) else None
    axes = axes or ("YXC" if has_pannuke_background(array) else None)
    letters = array_axes(array.shape, source)
    try:
        named = name_axes(letters, array.shape, axes, source)
    except InputError as error:
        raise InputError(f"{error} {BATCH_ADVICE}") from None
    if named.guessed_volume and named.letters.startswith("Z-Y"):
        raise InputError(
            f'{source} has the shape {array.shape}, as a batch has. {BATCH_ADVICE} If it is a volume, give axes="ZYX".'
        )
    if not isinstance(array, np.ndarray):
        load = functools.partial(_slicer, array)
        return stored_images(source, load, named, array.shape, array.dtype, chunks=chunks)
    times = named.arrange(array)
    return [
        ArrayImage(
            source=source,
            shape=times.shape[1:4],
            dtype=array.dtype,
            channels=times.shape[4],
            colour=named.colour,
            guessed_volume=named.guessed_volume,
            pixels=times[time],
        )
        for time in range(len(times))
    ]


def _slicer(array: Any) -> Any:
    return functools.partial(read_slices, array)
