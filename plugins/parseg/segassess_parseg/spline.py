"""The spline through ψ, whose slope picks s*. The report draws it from the table `parseg_curve`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from scipy.interpolate import CubicSpline

FIRST_SIZES = 8  # the paper's l
EQUAL_PICKS = 4  # the paper's gamma
SLOPE = -1


class Fit(NamedTuple):
    x: np.ndarray  # the sizes as z-scores
    y: np.ndarray  # ψ as z-scores, before smoothing
    spline: "CubicSpline"
    pick: int  # the place of the size just after the slope last crosses −1; without a crossing, 0


def fit(sizes: Sequence[int], psi: Sequence[float]) -> Fit:
    from scipy.interpolate import CubicSpline

    x, y = _z_scores(sizes), _z_scores(psi)
    smooth = y.copy()
    smooth[1:-1] = (y[:-2] + y[1:-1] + y[2:]) / 3
    spline = CubicSpline(x, smooth)
    steep = spline(x, 1) < SLOPE
    crossings = np.flatnonzero(steep[:-1] != steep[1:])
    return Fit(x, y, spline, int(crossings[-1]) + 1 if len(crossings) else 0)


def pick_size(sizes: Sequence[int], psi: Sequence[float]) -> int:
    return sizes[fit(sizes, psi).pick]


def is_settled(picks: list[int]) -> bool:
    return picks[-EQUAL_PICKS:] == picks[-1:] * EQUAL_PICKS


def last_fit(sizes: Sequence[int], psi: Sequence[float]) -> Fit | None:
    """The one that ended a search with this curve; None if the picks never settled."""
    picks = []
    for end in range(FIRST_SIZES, len(sizes) + 1):
        found = fit(sizes[:end], psi[:end])
        picks.append(found.pick)
        if is_settled(picks):
            return found
    return None


def _z_scores(values: Sequence[float]) -> np.ndarray:
    if min(values) == max(values):
        return np.zeros(len(values))
    return (np.array(values) - np.mean(values)) / np.std(values, ddof=1)
