"""Sums of each object's intensities, which can be added up window by window.

Each sum is a double-double: two floats, about 32 digits. Its rounded value then does not depend on the order of the
pixels, so not on where windows meet, and the variance of a bright, nearly uniform object does not cancel away.
"""

import numpy as np

from segassess_common.jit import kernel

SUM, SQUARES, LOWEST, HIGHEST = 0, 2, 4, 5  # SUM and SQUARES are each followed by their remainder
EMPTY_TOTALS = np.array([0, 0, 0, 0, np.inf, -np.inf])
SPLITTER = 2.0**27 + 1


@kernel
def sum_up(values: np.ndarray, first: np.ndarray) -> np.ndarray:
    """[object, channel, column] from [channel, pixel], where each object's pixels start at `first`."""
    totals = np.empty((len(first) - 1, len(values), len(EMPTY_TOTALS)))
    for i in range(len(totals)):
        for channel in range(len(values)):
            total = rest = squares = squares_rest = 0.0
            lowest, highest = np.inf, -np.inf
            for value in values[channel, first[i] : first[i + 1]]:
                total, lost = _exact_sum(total, value)
                rest += lost
                # The square of a pixel of up to 24 bits is exact as it is.
                square, tail = (value * value, 0.0) if np.float32(value) == value else _exact_product(value, value)
                squares, lost = _exact_sum(squares, square)
                squares_rest += lost + tail
                lowest, highest = min(lowest, value), max(highest, value)
            for column, found in enumerate((total, rest, squares, squares_rest, lowest, highest)):
                totals[i, channel, column] = found
    return totals


@kernel
def add_totals(totals: np.ndarray, objects: np.ndarray, more: np.ndarray) -> None:
    for i in range(len(objects)):
        for channel in range(totals.shape[1]):
            old, new = totals[objects[i], channel], more[i, channel]
            for column in (SUM, SQUARES):
                total, lost = _exact_sum(old[column], new[column])
                old[column], old[column + 1] = _exact_sum(total, lost + old[column + 1] + new[column + 1])
            old[LOWEST], old[HIGHEST] = min(old[LOWEST], new[LOWEST]), max(old[HIGHEST], new[HIGHEST])


@kernel
def variance_of(totals: np.ndarray, n: float) -> float:
    """(n Σx² − (Σx)²) / n², from one object's totals in one channel."""
    if totals[LOWEST] >= totals[HIGHEST]:
        return 0.0
    first, first_rest = _exact_product(n, totals[SQUARES])
    second, second_rest = _exact_product(totals[SUM], totals[SUM])
    rest = first_rest - second_rest + n * totals[SQUARES + 1] - 2 * totals[SUM] * totals[SUM + 1]
    return max(first - second + rest, 0.0) / (n * n)


@kernel
def _exact_sum(a: float, b: float) -> tuple[float, float]:
    """The rounded sum and its error (Knuth)."""
    total = a + b
    share = total - a
    return total, (a - (total - share)) + (b - share)


@kernel
def _exact_product(a: float, b: float) -> tuple[float, float]:
    """The rounded product and its error (Dekker)."""
    a_high, b_high = SPLITTER * a - (SPLITTER * a - a), SPLITTER * b - (SPLITTER * b - b)
    a_low, b_low = a - a_high, b - b_high
    return a * b, a_high * b_high - a * b + a_high * b_low + a_low * b_high + a_low * b_low
