"""Sets of pixels as sorted rows of (start, stop) along one line that winds through the image.

The line has a blank margin after each row and plane, so a step along any axis is a plain shift. It then winds through
the image again for each further shape, which lets one array hold many shapes that never touch.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from segassess_common.images.image import Shape
from segassess_common.jit import kernel
from segassess_common.overlap.runs import LINE, PLANE, START, STOP

FAR = 1 << 62


class Winding(NamedTuple):
    plane: int  # the shift of one step in z
    row: int  # in y
    period: int  # from one shape to the next
    volume: bool

    @classmethod
    def through(cls, shape: Shape, margin: Iterable[int]) -> "Winding":
        padded = [size + extra for size, extra in zip(shape, margin, strict=True)]
        return cls(padded[1] * padded[2], padded[2], math.prod(padded), shape[0] > 1)

    def spans(self, runs: np.ndarray) -> np.ndarray:
        """`runs` on the line, in their own order."""
        origin = runs[:, LINE] // PLANE * self.plane + runs[:, LINE] % PLANE * self.row
        return runs[:, START : STOP + 1] + origin[:, None]

    def core(self, spans: np.ndarray) -> np.ndarray:
        """The pixels whose every side lies against another of the set."""
        core = _shortened(spans, 1)
        for step in (self.row, self.plane)[: 1 + self.volume]:
            core = intersect(intersect(core, spans, step), spans, -step)
        return core

    def eroded(self, spans: np.ndarray, radii: Shape) -> np.ndarray:
        """The pixels around which a box of these radii fits in the set."""
        spans = _shortened(spans, radii[2])
        for step, radius in ((self.row, radii[1]), (self.plane, radii[0])):
            fitted = 1  # so many pixels in a line, from each pixel on, lie in the set
            while fitted <= 2 * radius:
                stride = min(fitted, 2 * radius + 1 - fitted)
                spans = intersect(spans, spans, -stride * step)
                fitted += stride
        return spans + (radii[1] * self.row + radii[0] * self.plane)  # from the box's corner to its centre

    def within(self, spans: np.ndarray, region: np.ndarray) -> np.ndarray:
        """The part of every shape in `spans` that lies in the one shape `region`."""
        lap = spans[:, :1] // self.period * self.period
        first = region[:, 1].searchsorted(spans[:, 0] - lap[:, 0], side="right")
        count = region[:, 0].searchsorted(spans[:, 1] - lap[:, 0]) - first
        span = np.repeat(np.arange(len(spans)), count)
        other = region[np.arange(len(span)) + (first - (count.cumsum() - count))[span]] + lap[span]
        return np.column_stack((np.maximum(spans[span, 0], other[:, 0]), np.minimum(spans[span, 1], other[:, 1])))

    def areas(self, spans: np.ndarray, shapes: int) -> np.ndarray:
        return _areas(spans, self.period, shapes)


def complement(spans: np.ndarray) -> np.ndarray:
    return np.concatenate(([-FAR], spans.ravel(), [FAR])).reshape(-1, 2)


def without(spans: np.ndarray, others: np.ndarray) -> np.ndarray:
    return intersect(spans, complement(others), 0)


@kernel
def fused(spans: np.ndarray) -> np.ndarray:
    """Sorted `spans` with those that meet end to end made one."""
    result = np.empty((len(spans), 2), np.int64)
    n = 0
    for span in range(len(spans)):
        if n == 0 or result[n - 1, 1] < spans[span, 0]:
            result[n, 0] = spans[span, 0]
            n += 1
        result[n - 1, 1] = spans[span, 1]
    return result[:n]


@kernel
def intersect(spans: np.ndarray, others: np.ndarray, shift: int) -> np.ndarray:
    """What `spans` share with `others` moved by `shift`."""
    result = np.empty((len(spans) + len(others), 2), np.int64)
    n = a = b = 0
    while a < len(spans) and b < len(others):
        own_stop, other_stop = spans[a, 1], others[b, 1] + shift
        result[n, 0], result[n, 1] = max(spans[a, 0], others[b, 0] + shift), min(own_stop, other_stop)
        n += result[n, 0] < result[n, 1]
        a += own_stop <= other_stop
        b += other_stop <= own_stop
    return result[:n]


@kernel
def _areas(spans: np.ndarray, period: int, shapes: int) -> np.ndarray:
    areas = np.zeros(shapes, np.int64)
    shape = 0
    for span in range(len(spans)):
        while spans[span, 0] >= (shape + 1) * period:
            shape += 1
        areas[shape] += spans[span, 1] - spans[span, 0]
    return areas


@kernel
def _shortened(spans: np.ndarray, by: int) -> np.ndarray:
    result = np.empty((len(spans), 2), np.int64)
    n = 0
    for span in range(len(spans)):
        result[n, 0], result[n, 1] = spans[span, 0] + by, spans[span, 1] - by
        n += result[n, 0] < result[n, 1]
    return result[:n]
