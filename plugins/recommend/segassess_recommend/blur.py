"""A Gaussian blur. scipy's gives the same, but is several times slower."""

import numpy as np
from numpy.typing import DTypeLike

from segassess_common.jit import kernel

SIGMA = 2.0  # in pixels: enough to tell outlines from noise, little enough for small cells
REACH = 6  # where it is cut off


def blurred(padded: np.ndarray, dtype: DTypeLike) -> np.ndarray:
    """The blur of a plane as floats of `dtype`, less its margin of `REACH`."""
    taps = np.exp(-((np.arange(-REACH, REACH + 1) / SIGMA) ** 2) / 2)
    return _filter_both_ways(np.ascontiguousarray(padded, dtype), (taps / taps.sum()).astype(dtype))


@kernel
def _filter_both_ways(padded: np.ndarray, taps: np.ndarray) -> np.ndarray:
    result = np.empty((padded.shape[0] - 2 * REACH, padded.shape[1] - 2 * REACH), padded.dtype)
    row = np.empty(padded.shape[1], padded.dtype)
    for y in range(len(result)):
        for x in range(len(row)):
            total = taps[0] * padded[y, x]
            for step in range(1, 2 * REACH + 1):  # a constant length, so that the loop over x is vectorised
                total += taps[step] * padded[y + step, x]
            row[x] = total
        for x in range(result.shape[1]):
            total = taps[0] * row[x]
            for step in range(1, 2 * REACH + 1):
                total += taps[step] * row[x + step]
            result[y, x] = total
    return result
