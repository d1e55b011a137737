"""The pairs of binary masks to compare: first the whole class on both sides, then the two objects of each match."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from segassess_common.jit import kernel
from segassess_common.overlap.flat_runs import joined

BATCH_RUNS = 1 << 15


class ClassRuns(NamedTuple):
    """One class of a mask."""

    runs: np.ndarray  # of all the mask's objects
    owner: np.ndarray  # of each run
    in_class: np.ndarray  # by object

    def between(self, low: int, high: int) -> np.ndarray:
        span = _span(self.runs, low, high)
        return joined(self.runs[span].compress(self.in_class[self.owner[span]], axis=0))


def between(runs: np.ndarray, low: int, high: int) -> np.ndarray:
    """The runs from one flat index to another. Each is the start of a row."""
    return runs[_span(runs, low, high)]


def _span(runs: np.ndarray, low: int, high: int) -> slice:
    return slice(*runs[:, 0].searchsorted((low, high)))


class MaskPairs(NamedTuple):
    """The runs of both sides of `number` pairs."""

    true: np.ndarray
    predicted: np.ndarray
    number: int

    def batches(self, mask_size: int) -> Iterator["MaskPairs"]:
        """A few pairs at a time, which keeps the work on them in the processor's cache."""
        firsts = sorted({0, *(self.true[::BATCH_RUNS, 0] // mask_size).tolist(), self.number})
        for first, stop in itertools.pairwise(firsts):
            ends = first * mask_size, stop * mask_size
            true, predicted = (between(runs, *ends) - ends[0] for runs in self[:2])
            yield MaskPairs(true, predicted, stop - first)


@kernel
def offset_masks(
    runs: np.ndarray, owner: np.ndarray, in_class: np.ndarray, matched: np.ndarray, mask_size: int
) -> np.ndarray:
    """The runs of the class as mask 0, and those of each matched object as a mask of its own."""
    counts = np.zeros(len(in_class), np.int64)
    for run in range(len(runs)):
        counts[owner[run]] += 1
    n = 0
    for index in range(len(in_class)):
        n += counts[index] * in_class[index]
    offset, place = np.zeros(len(in_class), np.int64), np.zeros(len(in_class), np.int64)
    for match in range(len(matched)):
        offset[matched[match]], place[matched[match]] = (match + 1) * mask_size, n
        n += counts[matched[match]]
    result = np.empty((n, 2), np.int64)
    n = 0
    for run in range(len(runs)):
        index, start, stop = owner[run], runs[run, 0], runs[run, 1]
        if in_class[index]:
            result[n, 0], result[n, 1] = start, stop
            n += 1
        if offset[index]:
            result[place[index], 0], result[place[index], 1] = start + offset[index], stop + offset[index]
            place[index] += 1
    return joined(result)
