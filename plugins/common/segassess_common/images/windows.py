"""Cuts images into the windows that are read at a time."""

import itertools
import math
import operator
from collections.abc import Iterable

from segassess_common.allocator import keep_freed_memory
from segassess_common.images.image import Image, Shape, Window

WINDOW_PIXELS = 1 << 20
MOST_OVERSIZE = 16  # how many times larger a window may be, to hold whole chunks
SLAB_PLANES = 8  # thinner slabs would leave most objects to be joined across seams


def window_shape(shape: Shape, chunks: Iterable[Shape]) -> Shape:
    """About a megapixel, made of whole chunks of the most coarsely chunked image.

    Chunks that would make it far larger (very wide strips beside tiles, or one huge strip) are left to their
    image's reader, which keeps them for the neighbouring windows.
    """
    if math.prod(shape) <= WINDOW_PIXELS:
        return shape
    listed = list(chunks)
    # Leave out either the widest chunks or the highest, whichever lets the window fit more of the images.
    choices = (_fitting(shape, sorted(listed, key=operator.itemgetter(axis))) for axis in (2, 1))
    return _step(shape, max(choices, key=len))


def _fitting(shape: Shape, chunks: list[Shape]) -> list[Shape]:
    """Those of `chunks`, taken in order, that one window of a permitted size can hold together."""
    kept: list[Shape] = []
    for chunk in chunks:
        if math.prod(_step(shape, [*kept, chunk])) <= MOST_OVERSIZE * WINDOW_PIXELS:
            kept.append(chunk)
    return kept


def _step(shape: Shape, chunks: list[Shape]) -> Shape:
    depth, height, width = shape
    planes, rows, columns = (max(sizes) for sizes in zip((1, 1, 1), *chunks, strict=True))
    area = WINDOW_PIXELS * SLAB_PLANES // max(min(planes, depth), SLAB_PLANES)
    columns = _whole_chunks(math.isqrt(area), columns, width)
    rows = _whole_chunks(area // columns, rows, height)
    planes = _whole_chunks(max(WINDOW_PIXELS // (rows * columns), SLAB_PLANES), planes, depth)
    return planes, rows, columns


def _whole_chunks(wanted: int, chunk: int, size: int) -> int:
    return min(max(wanted // chunk, 1) * chunk, size)


def windows(shape: Shape, step: Shape) -> list[Window]:
    """Windows of size `step` that cover `shape`, in raster order."""
    keep_freed_memory()  # every loop over windows starts here
    return [whole(shape)] if step == shape else windows_touching(whole(shape), shape, step)


def windows_of(image: Image) -> list[Window]:
    """For reading one image on its own."""
    return windows(image.shape, window_shape(image.shape, [image.chunk]))


def grown(window: Window, margin: Shape, shape: Shape) -> tuple[Window, Window]:
    """`window` with a margin, as far as the image allows, and the place of `window` inside the result."""
    z, y, x = (
        slice(max(part.start - extra, 0), min(part.stop + extra, size))
        for part, extra, size in zip(window, margin, shape, strict=True)
    )
    return (z, y, x), within(window, (z, y, x))


def within(window: Window, outer: Window) -> Window:
    """`window`, counted from the corner of `outer`."""
    z, y, x = (slice(part.start - at, part.stop - at) for part, at in zip(window, corner(outer), strict=True))
    return z, y, x


def moved(window: Window, by: Shape) -> Window:
    z, y, x = (slice(part.start + step, part.stop + step) for part, step in zip(window, by, strict=True))
    return z, y, x


def corner(window: Window) -> Shape:
    """A window's first pixel, which can serve as its key."""
    return window[0].start, window[1].start, window[2].start


def extent(window: Window) -> Shape:
    return window[0].stop - window[0].start, window[1].stop - window[1].start, window[2].stop - window[2].start


def windows_touching(window: Window, shape: Shape, step: Shape) -> list[Window]:
    """Those of ``windows(shape, step)`` that share pixels with `window`."""
    planes, rows, columns = (
        [slice(start, min(start + length, size)) for start in range(part.start // length * length, part.stop, length)]
        for part, size, length in zip(window, shape, step, strict=True)
    )
    return list(itertools.product(planes, rows, columns))


def whole(shape: Shape) -> Window:
    return slice(0, shape[0]), slice(0, shape[1]), slice(0, shape[2])


def shared_window(first: Window, second: Window) -> Window | None:
    z, y, x = (slice(max(a.start, b.start), min(a.stop, b.stop)) for a, b in zip(first, second, strict=True))
    return (z, y, x) if min(extent((z, y, x))) > 0 else None
