"""The region metrics beyond the paper's eight, which are in `segassess_common.counts`."""

import math
from dataclasses import dataclass, fields
from typing import ClassVar

import numpy as np

import segassess_region.boundary.metrics  # noqa: F401  declares them too
from segassess_common.counts import Counts
from segassess_common.metrics import SITUATIONS, Column, Metric, Need, Scores, Situation, metric, ratio

SWEEP_PERCENTS = tuple(range(50, 100, 5))
APART: tuple[Need, ...] = ("objects", "separate")


@dataclass(frozen=True)
class RegionCounts(Counts):
    """Sums over objects, as floats, with one element for each row of a table. All of them add up over images."""

    levels: ClassVar[tuple[str, ...]] = ("region",)

    n_gt: Scores
    n_pred: Scores
    over_segmented: Scores
    under_segmented: Scores
    splits: Scores
    merges: Scores
    panoptic_tp: Scores  # pairs with an IoU above 0.5
    aji_intersection: Scores
    aji_union: Scores
    foreground: Scores  # pixels of the ground truth's objects, which the partition scores cover
    matched_iou_sum: Scores
    panoptic_iou_sum: Scores
    seg_sum: Scores
    split_bits: Scores
    merge_bits: Scores
    pairs_in_both: Scores  # ordered pairs of pixels that share an object in both masks
    pairs_in_gt: Scores
    pairs_in_pred: Scores
    sweep_tp: Scores  # a row for each of SWEEP_PERCENTS: the matches with at least that IoU

    @classmethod
    def from_rows(cls, rows: np.ndarray) -> "RegionCounts":
        """From an array with a row (or, for one image, a number) for each of `COUNT_COLUMNS`."""
        return cls(*rows[: -len(SWEEP_PERCENTS)], rows[-len(SWEEP_PERCENTS) :])  # type: ignore[call-arg]


SWEEP_COLUMNS = tuple(f"tp_iou{percent}" for percent in SWEEP_PERCENTS)
COUNT_COLUMNS = (*(field.name for field in fields(RegionCounts)[:-1]), *SWEEP_COLUMNS)
WHOLE_COLUMNS = (*COUNT_COLUMNS[: COUNT_COLUMNS.index("matched_iou_sum")], *SWEEP_COLUMNS)


def shown_counts(c: RegionCounts) -> dict[str, Scores]:
    """The counts that stand beside the metrics. Those that end in `_iou50` are behind `f1_iou50`."""
    names = ("n_gt", "n_pred", "tp", "fp", "fn", "over_segmented", "under_segmented", "splits", "merges")
    tp = c.sweep_tp[0]
    at_half = {"tp_iou50": tp, "fp_iou50": c.n_pred - tp, "fn_iou50": c.n_gt - tp}
    return {name: getattr(c, name) for name in names} | at_half


def follows_match_option(declared: Metric) -> bool:
    """Whether a metric counts the matches of `--match`. The others have a rule of their own, or need none."""
    return declared.takes in (Counts, object) or "matched" in declared.name


def _situation(column: Column) -> Situation:
    no_objects = column("tp") + column("fn") == 0
    return Situation(
        no_objects=no_objects,
        no_background=np.zeros_like(no_objects),
        no_prediction=column("tp") + column("fp") == 0,
        no_overlap=column("aji") == 0,
        flawless=np.zeros_like(no_objects),  # a right prediction of true objects leaves no gap
        gaps_expected=(column("tp") == 0) | (column("rq") == 0),
    )


SITUATIONS["region"] = _situation


def _most_bits(column: Column) -> float:
    """The entropy of four billion segments."""
    return 32


@metric(title="F1 at IoU 0.5", better="higher", bounds=(0, 1), reference="Caicedo et al. 2019a")
def f1_iou50(c: RegionCounts) -> Scores:
    """F1 of the objects when a match needs an IoU of at least 0.5, whichever matching rule was chosen."""
    return ratio(2 * c.sweep_tp[0], c.n_gt + c.n_pred)


@metric(
    title="Mean IoU of matches", better="higher", bounds=(0, 1), needs=("objects",), reference="Kirillov et al. 2019"
)
def mean_matched_iou(c: RegionCounts) -> Scores:
    """Mean IoU of the matched objects: how well those that were found are outlined."""
    return ratio(c.matched_iou_sum, c.tp)


@metric(title="Panoptic quality", better="higher", bounds=(0, 1), reference="Kirillov et al. 2019")
def pq(c: RegionCounts) -> Scores:
    """Panoptic quality: segmentation quality × recognition quality."""
    return ratio(2 * c.panoptic_iou_sum, c.n_gt + c.n_pred)


@metric(
    title="Segmentation quality", better="higher", bounds=(0, 1), needs=("objects",), reference="Kirillov et al. 2019"
)
def sq(c: RegionCounts) -> Scores:
    """Segmentation quality: mean IoU of the pairs whose IoU is above 0.5."""
    return ratio(c.panoptic_iou_sum, c.panoptic_tp)


@metric(title="Recognition quality", better="higher", bounds=(0, 1), reference="Kirillov et al. 2019")
def rq(c: RegionCounts) -> Scores:
    """Recognition quality: F1 of the objects when a match needs an IoU above 0.5."""
    return ratio(2 * c.panoptic_tp, c.n_gt + c.n_pred)


@metric(better="higher", bounds=(0, 1), reference="Caicedo et al. 2019b")
def mean_threat_score(c: RegionCounts) -> Scores:
    """Mean of tp / (tp + fp + fn) over the IoU thresholds 0.5, 0.55, ... 0.95; the Data Science Bowl's score."""
    return ratio(c.sweep_tp, c.n_gt + c.n_pred - c.sweep_tp).cumsum(axis=0)[-1] / len(SWEEP_PERCENTS)


@metric(title="Aggregated Jaccard index", better="higher", bounds=(0, 1), reference="Kumar et al. 2017")
def aji(c: RegionCounts) -> Scores:
    """Aggregated Jaccard index: the summed intersections of each true object with its best prediction, over
    their summed unions plus the unused predictions."""
    return ratio(c.aji_intersection, c.aji_union)


@metric(title="SEG", better="higher", bounds=(0, 1), needs=APART, reference="Maška et al. 2014")
def seg(c: RegionCounts) -> Scores:
    """The Cell Tracking Challenge's SEG: mean IoU of each true object with the prediction that covers most of
    it, or 0 if none does. It misses false positives."""
    return ratio(c.seg_sum, c.n_gt)


@metric(title="Count error", unit="objects", better=None, reference="Scharr et al. 2016")
def count_error(c: RegionCounts) -> Scores:
    """Predicted objects less true objects."""
    return c.n_pred - c.n_gt


@metric(title="Absolute count error", unit="objects", better=None, bounds=(0, math.inf), reference="Scharr et al. 2016")
def abs_count_error(c: RegionCounts) -> Scores:
    """Size of the count error. False alarms cancel misses in it, so it ranks nothing."""
    return abs(count_error(c))


@metric(
    title="VI of splits",
    unit="bits",
    better="lower",
    bounds=(0, math.inf),
    needs=APART,
    penalty=_most_bits,
    reference="Meilă 2007",
)
def vi_split(c: RegionCounts) -> Scores:
    """Variation of information from splits, H(prediction | truth) in bits, over the true objects' pixels. It
    misses false positives."""
    return ratio(c.split_bits, c.foreground)


@metric(
    title="VI of merges",
    unit="bits",
    better="lower",
    bounds=(0, math.inf),
    needs=APART,
    penalty=_most_bits,
    reference="Meilă 2007",
)
def vi_merge(c: RegionCounts) -> Scores:
    """Variation of information from merges, H(truth | prediction) in bits, over the true objects' pixels. It
    misses false positives."""
    return ratio(c.merge_bits, c.foreground)


@metric(
    title="Adapted Rand error", better="lower", bounds=(0, 1), needs=APART, reference="Arganda-Carreras et al. 2015"
)
def adapted_rand_error(c: RegionCounts) -> Scores:
    """1 − F1 of the pairs of pixels that share an object, over the true objects' pixels. It misses false
    positives."""
    return 1 - ratio(2 * c.pairs_in_both, c.pairs_in_gt + c.pairs_in_pred)
