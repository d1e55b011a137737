"""The metrics that need no true negatives, and so serve pixels and objects alike."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from segassess_common.metrics import Scores, metric, ratio


@dataclass(frozen=True)
class Counts:
    """Hits, false alarms and misses, as floats, with one element for each row of a table."""

    levels: ClassVar[tuple[str, ...]] = ("pixel", "region")

    tp: Scores
    fp: Scores
    fn: Scores


@metric(title="IoU", better="higher", bounds=(0, 1), reference="Jaccard 1912")
def iou(c: Counts) -> Scores:
    """Hits as a share of hits, false alarms and misses; for pixels the Jaccard index, for objects the
    threat score."""
    return ratio(c.tp, c.tp + c.fp + c.fn)


@metric(better="higher", bounds=(0, 1), needs=("objects",), reference="Yerushalmy 1947")
def sensitivity(c: Counts) -> Scores:
    """Share of the ground truth that was found; also called recall."""
    return ratio(c.tp, c.tp + c.fn)


@metric(better="higher", bounds=(0, 1), reference="van Rijsbergen 1979")
def precision(c: Counts) -> Scores:
    """Share of the prediction that is right."""
    return ratio(c.tp, c.tp + c.fp)


@metric(
    title="False negative rate", better="lower", bounds=(0, 1), needs=("objects",), reference="Taha and Hanbury 2015"
)
def fnr(c: Counts) -> Scores:
    """False negative rate: share of the ground truth that was missed."""
    return ratio(c.fn, c.tp + c.fn)


@metric(title="False discovery rate", better="lower", bounds=(0, 1), reference="Goyal et al. 2023")
def fdr(c: Counts) -> Scores:
    """False discovery rate: share of the prediction that is wrong."""
    return ratio(c.fp, c.tp + c.fp)


@metric(title="F0.5", better="higher", bounds=(0, 1), reference="van Rijsbergen 1979")
def f_half(c: Counts) -> Scores:
    """F-beta with beta 0.5, which weighs precision above sensitivity."""
    return ratio(5 * c.tp, 5 * c.tp + 4 * c.fp + c.fn)


@metric(better="higher", bounds=(0, 1), reference="Dice 1945")
def f1(c: Counts) -> Scores:
    """Harmonic mean of precision and sensitivity; for pixels, the Dice coefficient."""
    return ratio(2 * c.tp, 2 * c.tp + c.fp + c.fn)


@metric(title="Fowlkes–Mallows index", better="higher", bounds=(0, 1), reference="Fowlkes and Mallows 1983")
def fowlkes_mallows(c: Counts) -> Scores:
    """Geometric mean of precision and sensitivity."""
    return np.sqrt(precision(c) * sensitivity(c))
