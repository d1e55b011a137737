"""Covers a collection with windows, and puts them in an order of which any first part is a random sample."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from segassess_common.images.image import Shape, Window
from segassess_common.overlap.pooling import Pool

FEWEST_DIAMETERS = 10  # along a side. Objects that an edge cuts do not count, and large ones are cut more often.
FEWEST_OBJECTS = 15  # in the average window that has any
SMALLEST_SIDE = 64
MOST_PIXELS = 1 << 22
GROWTH = 1.2
UNSEEN = np.array([5, 25, 25])  # the extent of an object, if all masks are empty


class Tiling(NamedTuple):
    """The windows of each image are of nearly one size, and numbered image by image in raster order."""

    shapes: np.ndarray  # a row for each image
    counts: np.ndarray  # of its windows along z, y and x

    @classmethod
    def of(cls, shapes: Sequence[Shape], size: np.ndarray) -> "Tiling":
        return cls(np.array(shapes), np.maximum(np.rint(np.divide(shapes, size)), 1).astype(np.int64))

    @property
    def starts(self) -> np.ndarray:
        """The number of each image's first window, and at the end the total."""
        return np.concatenate([[0], self.counts.prod(axis=1).cumsum()])

    def place(self, number: int) -> tuple[int, Window]:
        """A window's image, and its box."""
        starts = self.starts
        image = int(starts.searchsorted(number, "right")) - 1
        index = np.array(np.unravel_index(number - starts[image], self.counts[image]))
        low, high = (-(-at * self.shapes[image] // self.counts[image]) for at in (index, index + 1))
        z, y, x = map(slice, low.tolist(), high.tolist())
        return image, (z, y, x)

    def totals(self, image: np.ndarray, pixel: np.ndarray, weight: np.ndarray) -> np.ndarray:
        """For each window, the weight of the points in it."""
        counts = self.counts[image]
        z, y, x = (pixel * counts // self.shapes[image]).T
        starts = self.starts
        return np.bincount(starts[image] + (z * counts[:, 1] + y) * counts[:, 2] + x, weight, starts[-1])

    def random_order(self, rng: np.random.Generator) -> np.ndarray:
        """Each window is equally likely at each place, and any first part is spread over the images and within them.

        The windows are laid along a curve that keeps neighbours together, and the draws alternate between its halves,
        the quarters of those, and so on. A random shift along the curve makes the chances exactly equal.
        """
        curves = {counts: _z_curve(counts) for counts in set(map(tuple, self.counts.tolist()))}
        curve = np.concatenate(
            [start + curves[tuple(counts)] for start, counts in zip(self.starts, self.counts.tolist(), strict=False)]
        )
        places, keys = np.arange(len(curve)), np.zeros(len(curve), np.int64)
        for level in range(len(curve).bit_length()):
            part = (places << (level + 1)) // len(curve)
            later = (part & 1) ^ rng.integers(2, size=1 << level)[part >> 1]
            keys += later * (np.bincount(part >> 1)[part >> 1] > 1) << level  # a lone window waits for no other
        return curve[(keys.argsort() + rng.integers(len(curve))) % len(curve)]


def _z_curve(counts: tuple[int, ...]) -> np.ndarray:
    """The cells of a grid, in the order of their indices' interleaved bits."""
    indices = np.indices(counts).reshape(3, -1)
    return np.lexsort([axis >> bit & 1 for bit in range(max(counts).bit_length()) for axis in indices[::-1]])


def fit_tiling(shapes: Sequence[Shape], pools: Sequence[Pool], weights: np.ndarray) -> tuple[Tiling, np.ndarray]:
    """Windows that suit the size and density of the objects, and about how many objects each one holds.

    `weights` are those of the methods, in the order of the pools' columns.
    """
    image = np.repeat(np.arange(len(pools)), [len(pool.area) for pool in pools])
    pool = Pool(*map(np.concatenate, zip(*pools, strict=True)))
    centres, shares = pool.centre.astype(np.int64), pool.owners @ weights
    largest = np.max(shapes, axis=0)
    size = np.maximum(FEWEST_DIAMETERS * _typical_extent(pool), (1, SMALLEST_SIDE, SMALLEST_SIDE))
    while math.prod(np.minimum(size, largest)) > MOST_PIXELS:
        size = size / GROWTH
    while True:
        tiling = Tiling.of(shapes, size)
        objects = tiling.totals(image, centres, shares)
        size = size * GROWTH
        at_limit = tiling.counts.max() == 1 or math.prod(np.minimum(size, largest)) > MOST_PIXELS
        if at_limit or objects.sum() >= FEWEST_OBJECTS * np.count_nonzero(objects):
            return tiling, objects


def _typical_extent(pool: Pool) -> np.ndarray:
    """Along z, y and x: the median by width, which neither specks nor a few clumps sway, in the median method."""
    extents = pool.box[:, 3:] - pool.box[:, :3]
    typical = [
        np.quantile(extents[own], 0.5, axis=0, weights=np.sqrt(pool.area[own]), method="inverted_cdf")
        for own in pool.owners.T
        if own.any()
    ]
    depth, *sides = np.median(typical or [UNSEEN], axis=0)
    return np.array([depth, max(sides), max(sides)])
