"""What each method missed, invented, split and merged."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import polars as pl

from segassess_report.methods import Method
from segassess_report.reading.fates import LOOSE, MATCHED, MISSED, SPURIOUS, object_fates
from segassess_report.reading.matches import object_outcomes, with_headline_counts
from segassess_report.reading.standings import in_order
from segassess_report.reading.study import Study

OBJECTS_PER_BIN = 20
MOST_BINS = 8


class Faults(NamedTuple):
    """Counts under the headline's rule. Those by fate add up to `n_gt` and `n_pred`; a loose match is a match."""

    method: Method
    n_gt: int
    n_pred: int
    tp: int
    true: Counter[int]
    predicted: Counter[int]
    from_objects: bool  # or else splits and merges are among the matched, missed and spurious


class Recall(NamedTuple):
    """The share of the true objects that a method found, in bins of size."""

    method: Method
    size: np.ndarray  # the median of each bin
    share: np.ndarray


def faults(study: Study, cls: int) -> list[Faults]:
    counts = study.rows("region_total" if study.has("region_total") else "region", cls)
    if not len(counts):
        return []
    by_method = with_headline_counts(study, counts).group_by("method")
    sums = by_method.agg(pl.col("n_gt", "n_pred", "tp").sum()).rows_by_key("method", unique=True)
    true, predicted = _fates(study, cls)
    found = []
    for method in in_order(study, cls, list(sums)):
        n_gt, n_pred, tp = sums[method.name]
        fates = true[method.name], predicted[method.name]
        from_objects = (fates[0].total(), fates[1].total()) == (n_gt, n_pred)
        if not from_objects:
            fates = Counter({MATCHED: tp, MISSED: n_gt - tp}), Counter({MATCHED: tp, SPURIOUS: n_pred - tp})
        found.append(Faults(method, n_gt, n_pred, tp, *fates, from_objects))
    return found


def _fates(study: Study, cls: int) -> tuple[dict[str, Counter[int]], dict[str, Counter[int]]]:
    """Of each method's true objects, and of its predictions."""
    true: dict[str, Counter[int]] = {name: Counter() for name in study.methods}
    predicted: dict[str, Counter[int]] = {name: Counter() for name in study.methods}
    if study.has("objects"):
        rows = object_fates(study, pl.col("class") == cls).group_by("method", pl.col("fate").replace(LOOSE, MATCHED))
        counts = rows.agg(true=(pl.col("outcome") != "fp").sum(), predicted=(pl.col("outcome") != "fn").sum())
        for method, fate, of_truth, of_prediction in counts.collect().iter_rows():
            true[method][fate], predicted[method][fate] = of_truth, of_prediction
    return true, predicted


def images_with_false_alarms(study: Study, cls: int) -> tuple[dict[str, int], int]:
    """In how many of the images without true objects each method predicts some; and how many such images there are."""
    rows = study.rows("region", cls, n_gt=0)
    if not len(rows):
        return {}, 0
    return dict(rows.group_by("method").agg((pl.col("n_pred") > 0).sum()).iter_rows()), rows["image"].n_unique()


def recall_by_size(study: Study, cls: int) -> list[Recall]:
    """Bins hold about equally many objects. Empty if there are too few, or too alike, for two bins."""
    if not study.has("objects"):
        return []
    true = object_outcomes(study, pl.col("class") == cls).filter(pl.col("outcome") != "fp")
    found = true.select("method", "gt_area", hit=pl.col("outcome") == "tp").collect()
    if not len(found):
        return []
    bins = min(len(found) // found["method"].n_unique() // OBJECTS_PER_BIN, MOST_BINS)
    areas = found["gt_area"].to_numpy()
    edges = np.unique(np.quantile(areas, np.linspace(0, 1, bins + 1)[1:-1], method="lower"))
    binned = found.with_columns(bin=np.searchsorted(edges, areas)).group_by("method", "bin")
    shares = binned.agg(pl.col("gt_area").median(), pl.col("hit").mean()).sort("bin")
    if shares["bin"].n_unique() < 2:
        return []
    return [
        Recall(method, *shares.filter(method=method.name).select("gt_area", "hit").to_numpy().T)
        for method in in_order(study, cls, shares["method"])
    ]
