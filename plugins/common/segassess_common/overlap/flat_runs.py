"""Binary masks as sorted runs (start, stop) of flat indices into the padded image.

Each row and plane is padded, so a step along any axis adds a constant to the index. One array holds many masks, which
never touch: the indices of mask m are offset by m times the size of the padded image.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from segassess_common.images.image import Shape
from segassess_common.jit import kernel
from segassess_common.overlap.runs import LINE, PLANE, START, STOP

FAR = 1 << 62


class Grid(NamedTuple):
    """The strides of the padded image."""

    plane: int  # of one step in z
    row: int  # in y
    mask_size: int  # from one mask to the next
    volume: bool

    @classmethod
    def around(cls, shape: Shape, padding: Iterable[int]) -> "Grid":
        padded = [size + extra for size, extra in zip(shape, padding, strict=True)]
        return cls(padded[1] * padded[2], padded[2], math.prod(padded), shape[0] > 1)

    def flatten(self, scanned: np.ndarray) -> np.ndarray:
        """The scan's runs as flat indices, in their own order."""
        origin = scanned[:, LINE] // PLANE * self.plane + scanned[:, LINE] % PLANE * self.row
        return scanned[:, START : STOP + 1] + origin[:, None]

    def interior(self, runs: np.ndarray) -> np.ndarray:
        """The pixels whose every side lies against another of the set."""
        interior = _shortened(runs, 1)
        for step in (self.row, self.plane)[: 1 + self.volume]:
            interior = intersect(intersect(interior, runs, step), runs, -step)
        return interior

    def eroded(self, runs: np.ndarray, radii: Shape) -> np.ndarray:
        """The pixels around which a box of these radii fits in the set."""
        runs = _shortened(runs, radii[2])
        for step, radius in ((self.row, radii[1]), (self.plane, radii[0])):
            fitted = 1  # so many pixels in a line, from each pixel on, lie in the set
            while fitted <= 2 * radius:
                stride = min(fitted, 2 * radius + 1 - fitted)
                runs = intersect(runs, runs, -stride * step)
                fitted += stride
        return runs + (radii[1] * self.row + radii[0] * self.plane)  # from the box's corner to its centre

    def within(self, runs: np.ndarray, region: np.ndarray) -> np.ndarray:
        """The part of every mask in `runs` that lies in the one mask `region`."""
        offset = runs[:, :1] // self.mask_size * self.mask_size
        first = region[:, 1].searchsorted(runs[:, 0] - offset[:, 0], side="right")
        count = region[:, 0].searchsorted(runs[:, 1] - offset[:, 0]) - first
        run = np.repeat(np.arange(len(runs)), count)
        other = region[np.arange(len(run)) + (first - (count.cumsum() - count))[run]] + offset[run]
        return np.column_stack((np.maximum(runs[run, 0], other[:, 0]), np.minimum(runs[run, 1], other[:, 1])))

    def areas(self, runs: np.ndarray, masks: int) -> np.ndarray:
        return _areas(runs, self.mask_size, masks)


def complement(runs: np.ndarray) -> np.ndarray:
    return np.concatenate(([-FAR], runs.ravel(), [FAR])).reshape(-1, 2)


def without(runs: np.ndarray, others: np.ndarray) -> np.ndarray:
    return intersect(runs, complement(others), 0)


@kernel
def joined(runs: np.ndarray) -> np.ndarray:
    """Sorted `runs` with those that meet or overlap made one."""
    result = np.empty((len(runs), 2), np.int64)
    n = 0
    for run in range(len(runs)):
        if n == 0 or result[n - 1, 1] < runs[run, 0]:
            result[n, 0], result[n, 1] = runs[run, 0], runs[run, 1]
            n += 1
        result[n - 1, 1] = max(result[n - 1, 1], runs[run, 1])
    return result[:n]


@kernel
def intersect(runs: np.ndarray, others: np.ndarray, shift: int) -> np.ndarray:
    """What `runs` share with `others` moved by `shift`."""
    result = np.empty((len(runs) + len(others), 2), np.int64)
    n = a = b = 0
    while a < len(runs) and b < len(others):
        own_stop, other_stop = runs[a, 1], others[b, 1] + shift
        result[n, 0], result[n, 1] = max(runs[a, 0], others[b, 0] + shift), min(own_stop, other_stop)
        n += result[n, 0] < result[n, 1]
        a += own_stop <= other_stop
        b += other_stop <= own_stop
    return result[:n]


@kernel
def _areas(runs: np.ndarray, mask_size: int, masks: int) -> np.ndarray:
    areas = np.zeros(masks, np.int64)
    mask = 0
    for run in range(len(runs)):
        while runs[run, 0] >= (mask + 1) * mask_size:
            mask += 1
        areas[mask] += runs[run, 1] - runs[run, 0]
    return areas


@kernel
def _shortened(runs: np.ndarray, by: int) -> np.ndarray:
    result = np.empty((len(runs), 2), np.int64)
    n = 0
    for run in range(len(runs)):
        result[n, 0], result[n, 1] = runs[run, 0] + by, runs[run, 1] - by
        n += result[n, 0] < result[n, 1]
    return result[:n]
