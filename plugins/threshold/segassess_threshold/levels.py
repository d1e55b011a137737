"""Turns any image into the 256 grey levels that the thresholds work on."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from segassess_common.errors import InputError
from segassess_common.images.image import Read, Shape, Window
from segassess_common.images.intensity import Intensity, difference
from segassess_common.images.writing import cache_for_writing, mask_windows
from segassess_common.parallel import map_threads

LEVELS = 256


class Scale(NamedTuple):
    """Level 0 stands for the grey value `low`, and each further level for one `step` more."""

    low: float
    step: float

    def upper_edge(self, level: int) -> float:
        """The grey value that divides `level` from the next."""
        return self.low + (level + 0.5) * self.step


class Levels(NamedTuple):
    """One window."""

    levels: np.ndarray  # uint8
    missing: np.ndarray | None  # where the image holds NaN or infinity, if anywhere


class LevelImage(NamedTuple):
    shape: Shape
    scale: Scale
    read: Callable[[Window], Levels]


class Histograms(NamedTuple):
    image: np.ndarray
    border: np.ndarray  # the outermost rows and columns, of every plane


def as_levels(intensity: Intensity, background: Intensity | None, margin: int, threads: int) -> LevelImage:
    """`margin` is how far reads will reach beyond the writer's windows."""
    image, read = intensity.image, _grey_reader(intensity, background, margin)
    in_bytes = image.dtype in (np.uint8, np.bool_)
    scale = Scale(0, 1) if in_bytes else _find_scale(read, image.shape, image.dtype, threads)
    return LevelImage(image.shape, scale, lambda window: _quantise(read(window), scale, check=image.dtype.kind == "f"))


def count_levels(image: LevelImage, threads: int) -> Histograms:
    def count(window: Window) -> np.ndarray:
        pixels, border = image.read(window), _border(window, image.shape)
        on_border = Levels(pixels.levels[:, border], None if pixels.missing is None else pixels.missing[:, border])
        return np.array([_histogram(pixels), _histogram(on_border)])

    return Histograms(*np.sum(list(map_threads(count, mask_windows(image.shape), threads)), axis=0))


def _histogram(pixels: Levels) -> np.ndarray:
    known = pixels.levels.ravel() if pixels.missing is None else pixels.levels[~pixels.missing]
    return np.bincount(known, minlength=LEVELS)


def _border(window: Window, shape: Shape) -> np.ndarray:
    rows, columns = (np.arange(span.start, span.stop) for span in window[1:])
    return ((rows == 0) | (rows == shape[1] - 1))[:, None] | (columns == 0) | (columns == shape[2] - 1)


def _grey_reader(intensity: Intensity, background: Intensity | None, margin: int) -> Read:
    if background is None:
        return intensity.grey_reader(cache_for_writing(intensity.image, margin))
    kinds = [f"{len(source.channels)} channel(s) of {source.image.dtype.name}" for source in (intensity, background)]
    if kinds[0] != kinds[1]:
        raise InputError(
            f"{background.image.source} has {kinds[1]}, but {intensity.image.source} has {kinds[0]}, "
            "so they cannot be subtracted. Save both in the same way."
        )
    first, second = (source.reader(cache_for_writing(source.image, margin)) for source in (intensity, background))
    return lambda window: difference(first(window), second(window))


def _find_scale(read: Read, shape: Shape, dtype: np.dtype, threads: int) -> Scale:
    def extremes(window: Window) -> tuple[float, float, bool]:
        values = read(window)
        if dtype.kind == "f":
            values = values[np.isfinite(values)]
        if not values.size:
            return math.inf, -math.inf, True
        return float(values.min()), float(values.max()), dtype.kind != "f" or bool((values == np.rint(values)).all())

    lows, highs, integers = zip(*map_threads(extremes, mask_windows(shape), threads), strict=True)
    low, high = min(lows), max(highs)
    if low >= high:
        return Scale(low if low == high else 0, 1)
    if not all(integers):
        return Scale(low, (high - low) / (LEVELS - 1))
    # Eight-bit values get the same masks in whatever type they were saved.
    return Scale(0, 1) if low >= 0 and high < LEVELS else Scale(low, (high - low + 1) / LEVELS)


def _quantise(values: np.ndarray, scale: Scale, *, check: bool) -> Levels:
    if values.dtype == np.uint8:
        return Levels(values, None)
    levels = np.subtract(values, scale.low, dtype=np.float64)
    levels /= scale.step
    levels += 0.5
    missing = None
    if check and not np.isfinite(values).all():
        missing = ~np.isfinite(values)
        levels[missing] = 0
    return Levels(np.minimum(levels, LEVELS - 1, out=levels).astype(np.uint8), missing)
