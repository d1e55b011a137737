"""The pixel metrics that need true negatives. The other eight are in `segassess_common.counts`."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from segassess_common.counts import Counts, precision, sensitivity
from segassess_common.metrics import SITUATIONS, Column, Scores, Situation, metric, ratio

INVERSION = "an inverted mask"

COUNTS = ("tp", "fp", "fn", "tn")


@dataclass(frozen=True)
class PixelCounts(Counts):
    """The confusion matrix of the pixels, as floats, with one element for each row of a table."""

    levels: ClassVar[tuple[str, ...]] = ("pixel",)

    tn: Scores

    @property
    def n(self) -> Scores:
        return self.tp + self.fp + self.fn + self.tn


def _situation(column: Column) -> Situation:
    tp, fp, fn, tn = map(column, ("tp", "fp", "fn", "tn"))
    return Situation(
        no_objects=tp + fn == 0,
        no_background=tn + fp == 0,
        no_prediction=tp + fp == 0,
        no_overlap=tp == 0,
        flawless=fp + fn == 0,
        gaps_expected=(tp == 0) | (tn == 0),
    )


SITUATIONS["pixel"] = _situation


def _half_of_all_pairs(column: Column) -> Scores:
    return (column("tp") + column("fp") + column("fn") + column("tn")) ** 2 / 2


@metric(better="higher", bounds=(0, 1), needs=("background",), reference="Yerushalmy 1947")
def specificity(c: PixelCounts) -> Scores:
    """Share of the true background that was left as background."""
    return ratio(c.tn, c.tn + c.fp)


@metric(title="Negative predictive value", better="higher", bounds=(0, 1), reference="Altman and Bland 1994")
def npv(c: PixelCounts) -> Scores:
    """Negative predictive value: share of the predicted background that is right."""
    return ratio(c.tn, c.tn + c.fn)


@metric(
    title="False positive rate", better="lower", bounds=(0, 1), needs=("background",), reference="Taha and Hanbury 2015"
)
def fpr(c: PixelCounts) -> Scores:
    """False positive rate: share of the true background that was called foreground."""
    return ratio(c.fp, c.tn + c.fp)


@metric(better="lower", bounds=(0, 1), reference="Goyal et al. 2023")
def false_omission_rate(c: PixelCounts) -> Scores:
    """Share of the predicted background that is really foreground."""
    return ratio(c.fn, c.tn + c.fn)


@metric(better=None, bounds=(0, 1), reference="Altman and Bland 1994")
def prevalence(c: PixelCounts) -> Scores:
    """Share of the image that is foreground in the ground truth."""
    return ratio(c.tp + c.fn, c.n)


@metric(better="higher", bounds=(0, 1), reference="Taha and Hanbury 2015")
def accuracy(c: PixelCounts) -> Scores:
    """Share of all pixels that are right; a large background flatters it."""
    return ratio(c.tp + c.tn, c.n)


@metric(better="higher", bounds=(0, 1), needs=("objects", "background"), reference="Brodersen et al. 2010")
def balanced_accuracy(c: PixelCounts) -> Scores:
    """Mean of sensitivity and specificity."""
    return (sensitivity(c) + specificity(c)) / 2


@metric(better="lower", bounds=(0, 1), needs=("objects", "background"), reference="Balayla 2020")
def prevalence_threshold(c: PixelCounts) -> Scores:
    """The prevalence below which precision falls steeply: √fpr / (√sensitivity + √fpr)."""
    return ratio(np.sqrt(fpr(c)), np.sqrt(sensitivity(c)) + np.sqrt(fpr(c)))


@metric(title="Matthews correlation", better="higher", bounds=(-1, 1), reference="Matthews 1975")
def mcc(c: PixelCounts) -> Scores:
    """Matthews correlation coefficient: the correlation between the two masks."""
    spread = (c.tp + c.fp) * (c.tp + c.fn) * ((c.tn + c.fp) * (c.tn + c.fn))
    return ratio(c.tp * c.tn - c.fp * c.fn, np.sqrt(spread)).clip(-1, 1)


@metric(better="higher", bounds=(-1, 1), needs=("objects", "background"), reference="Youden 1950")
def informedness(c: PixelCounts) -> Scores:
    """Sensitivity + specificity − 1; Youden's J."""
    return sensitivity(c) + specificity(c) - 1


@metric(better="higher", bounds=(-1, 1), reference="Powers 2011")
def markedness(c: PixelCounts) -> Scores:
    """Precision + negative predictive value − 1."""
    return precision(c) + npv(c) - 1


@metric(title="Cohen’s kappa", better="higher", bounds=(-1, 1), reference="Cohen 1960")
def cohen_kappa(c: PixelCounts) -> Scores:
    """Agreement beyond what chance would give."""
    return _kappa(c.tp, c.fp, c.fn, c.tn)


@metric(
    title="Mirkin distance",
    better="lower",
    bounds=(0, math.inf),
    penalty=_half_of_all_pairs,
    gamed_by=INVERSION,
    reference="Mirkin 1996",
)
def mirkin(c: PixelCounts) -> Scores:
    """Ordered pairs of pixels that one mask puts together and the other apart. An inverted mask scores
    perfectly."""
    return 2 * (c.tp + c.tn) * (c.fp + c.fn)


@metric(
    title="Adjusted Mirkin distance", better="lower", bounds=(0, 0.5), gamed_by=INVERSION, reference="Goyal et al. 2023"
)
def adjusted_mirkin(c: PixelCounts) -> Scores:
    """Mirkin's count over the squared number of pixels. An inverted mask scores perfectly."""
    return ratio(mirkin(c), c.n**2)


@metric(
    title="Adjusted Rand index",
    better="higher",
    bounds=(-0.5, 1),
    gamed_by=INVERSION,
    reference="Hubert and Arabie 1985",
)
def adjusted_rand(c: PixelCounts) -> Scores:
    """Agreement beyond chance on which pairs of pixels belong together. An inverted mask scores perfectly."""
    together_in_both = sum(count * (count - 1) / 2 for count in (c.tp, c.fp, c.fn, c.tn))
    only_in_prediction = c.tp * c.fp + c.fn * c.tn
    only_in_truth = c.tp * c.fn + c.fp * c.tn
    return _kappa(together_in_both, only_in_prediction, only_in_truth, c.tp * c.tn + c.fp * c.fn)


def _kappa(tp: Scores | int, fp: Scores, fn: Scores, tn: Scores) -> Scores:
    return ratio(2 * (tp * tn - fp * fn), (tp + fp) * (fp + tn) + (tp + fn) * (fn + tn))
