"""The search for s*, the sample size past which more pixels stop paying."""

import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

from segassess_parseg.samples import Strata, held_out, stratify
from segassess_parseg.scoring import Score
from segassess_parseg.spline import FIRST_SIZES, is_settled, pick_size

STEPS = (100, 150, 200, 300, 400, 500, 700)  # in each power of ten
LEAST_HELD_OUT = 5  # of each class


class Point(NamedTuple):
    size: int
    mean: float
    std: float
    psi: float


def is_enough(strata: Strata) -> bool:
    return min(held_out(strata)) >= LEAST_HELD_OUT


def sample_sizes(subset: Strata) -> list[int]:
    """The sizes that can be tried in a subset, ending with its own."""
    full = sum(subset)
    series = (step * 10**power for power in itertools.count() for step in STEPS)
    smaller = itertools.takewhile(lambda size: size < full, series)
    return [*(size for size in smaller if is_enough(stratify(size, subset))), full]


def search(sizes: Sequence[int], full: Score, score: Callable[[int], Score]) -> tuple[int, list[Point]]:
    """s*, and the curve as far as it was needed. The last of `sizes` is the subset's, which scored `full`."""
    curve, picks = [], []
    end = Point(sizes[-1], full.mean, full.std, 0.0)
    for size in sizes:
        mean, std, _ = full if size == end.size else score(size)
        curve.append(Point(size, mean, std, abs(mean - full.mean) * abs(std - full.std)))
        if len(curve) >= FIRST_SIZES:
            picks.append(pick_size([point.size for point in curve], [point.psi for point in curve]))
            if is_settled(picks):
                return picks[-1], curve if size == end.size else [*curve, end]
    return end.size, curve
