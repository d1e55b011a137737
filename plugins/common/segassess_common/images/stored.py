"""An array on disk that its format's library can slice: what .npy, NIfTI, Zarr and Bio-Formats have in common."""

import functools
import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from segassess_common.errors import InputError
from segassess_common.images.axes import Axes
from segassess_common.images.chunks import split_at_chunks, with_block_cache
from segassess_common.images.damage import unreadable
from segassess_common.images.image import Image, Read, Window
from segassess_common.images.limits import check_decoded_size, check_extent
from segassess_common.images.windows import extent

Slicer = Callable[[tuple[slice, ...]], np.ndarray]


@dataclass(frozen=True, kw_only=True, eq=False)
class StoredImage(Image):
    load: Callable[[], Slicer]
    axes: Axes
    time: int
    whole: bool  # it cannot be decoded in parts

    def reader(self, channels: tuple[int, ...], cache_bytes: int = 0) -> Read:
        with unreadable(self.source):
            read = functools.partial(self._read, self.load(), channels)
        if self.whole:
            depth, height, width = self.shape
            pixels = read((slice(0, depth), slice(0, height), slice(0, width)))
            return read_from(pixels, tuple(range(len(channels))))
        kept = cache_bytes // (math.prod(self.chunk) * len(channels) * self.dtype.itemsize)
        cached = self._cached(read, len(channels), kept) if kept and self.chunk != (1, 1, 1) else read
        return with_block_cache(cached, self, cache_bytes)

    def _read(self, slicer: Slicer, channels: tuple[int, ...], window: Window) -> np.ndarray:
        parts = dict(zip("ZYX", window, strict=True))
        parts |= {"T": slice(self.time, self.time + 1), "C": slice(channels[0], channels[-1] + 1), "-": slice(0, 1)}
        with unreadable(self.source):
            block = slicer(tuple(parts[letter] for letter in self.axes.letters))
            return np.ascontiguousarray(self.axes.arrange(block)[0], self.dtype)

    def _cached(self, read: Read, channels: int, kept: int) -> Read:
        @functools.lru_cache(kept)
        def chunk(*numbers: int) -> np.ndarray:
            sizes = zip(numbers, self.chunk, self.shape, strict=True)
            z, y, x = (slice(number * step, min((number + 1) * step, size)) for number, step, size in sizes)
            return read((z, y, x))

        def read_cached(window: Window) -> np.ndarray:
            block = np.empty((*extent(window), channels), self.dtype)
            for cut in itertools.product(*map(split_at_chunks, window, self.chunk)):
                numbers, taken, placed = zip(*cut, strict=True)
                block[placed] = chunk(*numbers)[taken]
            return block

        return read_cached


def read_from(pixels: np.ndarray, channels: tuple[int, ...]) -> Read:
    """A reader for (z, y, x, channel) pixels that are already decoded. `channels` are consecutive."""
    return pixels[..., channels[0] : channels[-1] + 1].__getitem__


def check_numbers(dtype: np.dtype, source: str) -> None:
    if dtype.kind not in "buif":
        raise InputError(f"{source} holds {dtype} values. An image needs booleans, integers or floats.")


def stored_images(
    source: str,
    load: Callable[[], Slicer],
    axes: Axes,
    shape: tuple[int, ...],
    dtype: np.dtype,
    *,
    chunks: tuple[int, ...] | None = None,
    whole: bool = False,
    **details: Any,
) -> list[Image]:
    """One image for each time point. `shape` and `chunks` are in the stored order; `load` must be picklable."""
    check_numbers(dtype, source)
    times, depth, height, width, channels = axes.sizes(shape)
    check_extent(source, (depth, height, width), times, channels)
    if whole:
        check_decoded_size(source, "the image", math.prod(shape) // times * dtype.itemsize)
    if chunks:
        check_decoded_size(source, "one chunk", math.prod(chunks) * dtype.itemsize)
    _, planes, rows, columns, _ = axes.sizes(chunks or (1,) * len(shape))
    return [
        StoredImage(
            source=source,
            shape=(depth, height, width),
            dtype=dtype.newbyteorder("="),
            channels=channels,
            colour=axes.colour,
            chunk=(planes, rows, columns),
            guessed_volume=axes.guessed_volume,
            load=load,
            axes=axes,
            time=time,
            whole=whole,
            **details,
        )
        for time in range(times)
    ]
