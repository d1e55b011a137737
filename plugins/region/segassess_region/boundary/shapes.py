"""Lays a whole mask and each of its matched objects on the winding, each on a lap of its own."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from segassess_common.jit import kernel
from segassess_region.boundary.spans import fused

BATCH_SPANS = 1 << 15


class Shapes(NamedTuple):
    """The spans of both sides, for shapes that are numbered from 0."""

    true: np.ndarray
    predicted: np.ndarray
    number: int

    def batches(self, period: int) -> Iterator["Shapes"]:
        """A few shapes at a time, which keeps the work on them in the processor's cache."""
        firsts = sorted({0, *(self.true[::BATCH_SPANS, 0] // period).tolist(), self.number})
        for first, stop in itertools.pairwise(firsts):
            ends = first * period, stop * period
            true, predicted = (spans[slice(*spans[:, 0].searchsorted(ends))] - ends[0] for spans in self[:2])
            yield Shapes(true, predicted, stop - first)


@kernel
def lay_out(spans: np.ndarray, owner: np.ndarray, in_class: np.ndarray, matched: np.ndarray, period: int) -> np.ndarray:
    """The spans of the class as shape 0, and those of each matched object as a shape of its own."""
    counts = np.zeros(len(in_class), np.int64)
    for span in range(len(spans)):
        counts[owner[span]] += 1
    n = 0
    for index in range(len(in_class)):
        n += counts[index] * in_class[index]
    lap, place = np.zeros(len(in_class), np.int64), np.zeros(len(in_class), np.int64)
    for match in range(len(matched)):
        lap[matched[match]], place[matched[match]] = (match + 1) * period, n
        n += counts[matched[match]]
    result = np.empty((n, 2), np.int64)
    n = 0
    for span in range(len(spans)):
        index, start, stop = owner[span], spans[span, 0], spans[span, 1]
        if in_class[index]:
            result[n, 0], result[n, 1] = start, stop
            n += 1
        if lap[index]:
            result[place[index], 0], result[place[index], 1] = start + lap[index], stop + lap[index]
            place[index] += 1
    return fused(result)
