"""Reduces a matching to the sums from which every region metric follows."""

from dataclasses import fields
from typing import Any

import numpy as np

from segassess_common.jit import kernel
from segassess_common.overlap.components import AREA
from segassess_common.overlap.objects import Objects
from segassess_common.overlap.scan import Pair
from segassess_region.assignment import assign
from segassess_region.matching import Matching, is_outbid
from segassess_region.metrics import COUNT_COLUMNS, SWEEP_PERCENTS, RegionCounts

THRESHOLDS = np.array(SWEEP_PERCENTS) / 100
# The fields of `RegionCounts` as a record, so that kernels fill them by name.
SUMS = np.dtype(
    [(field.name, float, len(THRESHOLDS) if field.name == "sweep_tp" else ()) for field in fields(RegionCounts)]
)
PARTITION = ("split_bits", "merge_bits", "pairs_in_both", "pairs_in_gt", "pairs_in_pred")


def tally(pair: Pair, matching: Matching, cls: int) -> np.ndarray:
    """The values of `COUNT_COLUMNS`."""
    truth, prediction, values = pair.truth, pair.prediction, np.zeros(len(COUNT_COLUMNS))
    record = np.ndarray(1, SUMS, values)
    true, predicted = (truth.cls == cls) & ~truth.cuts.cut, prediction.cls == cls
    if truth.crowd is not None:
        true &= ~truth.crowd
    _tally(record, pair.overlap, truth.sums, prediction.sums, true, predicted, *matching)
    if _any_overlap(truth, true) or _any_overlap(prediction, predicted):
        for name in PARTITION if true.any() else ():
            record[name] = np.nan
        if is_outbid(pair.overlap, matching.iou, matching.matched_iou50, len(true)):
            candidates = (matching.iou >= least for least in THRESHOLDS)
            record["sweep_tp"] = [assign(pair.overlap, matching.iou, own, len(predicted)).sum() for own in candidates]
    return values


def _any_overlap(objects: Objects, chosen: np.ndarray) -> bool:
    return objects.shared is not None and bool((chosen[objects.shared[:, 0]] & chosen[objects.shared[:, 1]]).any())


@kernel
def _tally(
    record: np.ndarray,
    overlap: np.ndarray,
    truth: np.ndarray,
    prediction: np.ndarray,
    true_in_class: np.ndarray,
    predicted_in_class: np.ndarray,
    truths: np.ndarray,
    predictions: np.ndarray,
    iou: np.ndarray,
    candidate: np.ndarray,
    matched: np.ndarray,
    matched_iou50: np.ndarray,
    paired: np.ndarray,
    distinct_iou: np.ndarray,
) -> None:
    sums = record[0]
    sums.n_gt, sums.n_pred, sums.tp = _count(truths), _count(predictions), _count(matched)
    sums.fp, sums.fn = sums.n_pred - sums.tp, sums.n_gt - sums.tp
    sums.over_segmented, sums.under_segmented = _shared_candidates(overlap, candidate, len(truth), len(prediction))
    split, merged = splits_and_merges(overlap, truth, prediction, distinct_iou)
    sums.splits, sums.merges = _count(split), _count(merged)
    sums.aji_intersection, sums.aji_union = _aggregated_jaccard(overlap, truth, prediction, truths, predictions, iou)
    _add_partition(sums, overlap, truth, true_in_class, predicted_in_class)
    covered = np.zeros(len(truth), np.bool_)
    for row in range(len(overlap)):
        sums.matched_iou_sum += iou[row] * matched[row]
        sums.panoptic_tp += paired[row]
        sums.panoptic_iou_sum += iou[row] * paired[row]
        if iou[row] and 2 * overlap[row, 2] > truth[overlap[row, 0], AREA]:
            sums.seg_sum += np.nan if covered[overlap[row, 0]] else iou[row]  # SEG does not say which of two counts
            covered[overlap[row, 0]] = True
        if matched_iou50[row]:  # see `is_outbid`
            for step in range(len(THRESHOLDS)):
                sums.sweep_tp[step] += iou[row] >= THRESHOLDS[step]


@kernel
def _count(flags: np.ndarray) -> int:
    count = 0
    for flag in flags:
        count += flag
    return count


@kernel
def _shared_candidates(overlap: np.ndarray, candidate: np.ndarray, truths: int, predictions: int) -> tuple[int, int]:
    """How many true objects have several candidates, and how many share one with another."""
    of_truth, of_prediction = np.zeros(truths, np.int64), np.zeros(predictions, np.int64)
    for row in range(len(overlap)):
        of_truth[overlap[row, 0]] += candidate[row]
        of_prediction[overlap[row, 1]] += candidate[row]
    several, shares = np.zeros(truths, np.bool_), np.zeros(truths, np.bool_)
    for row in range(len(overlap)):
        several[overlap[row, 0]] = of_truth[overlap[row, 0]] > 1
        shares[overlap[row, 0]] |= candidate[row] and of_prediction[overlap[row, 1]] > 1
    return _count(several), _count(shares)


@kernel
def splits_and_merges(
    overlap: np.ndarray, truth: np.ndarray, prediction: np.ndarray, iou: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Which true objects hold most of several predictions, and which predictions most of several true objects."""
    holds_one, split = np.zeros(len(truth), np.bool_), np.zeros(len(truth), np.bool_)
    covers_one, merged = np.zeros(len(prediction), np.bool_), np.zeros(len(prediction), np.bool_)
    for row in range(len(overlap)):
        t, p, shared = overlap[row, 0], overlap[row, 1], overlap[row, 2]
        if iou[row] and 2 * shared > prediction[p, AREA]:
            split[t], holds_one[t] = holds_one[t], True
        if iou[row] and 2 * shared > truth[t, AREA]:
            merged[p], covers_one[p] = covers_one[p], True
    return split, merged


@kernel
def _aggregated_jaccard(
    overlap: np.ndarray,
    truth: np.ndarray,
    prediction: np.ndarray,
    truths: np.ndarray,
    predictions: np.ndarray,
    iou: np.ndarray,
) -> tuple[int, int]:
    best = np.full(len(truth), -1)  # each true object's row of greatest IoU; among equals, of most pixels
    for row in range(len(overlap)):
        rival = best[overlap[row, 0]]
        if iou[row] and (rival < 0 or (iou[row], overlap[row, 2]) > (iou[rival], overlap[rival, 2])):
            best[overlap[row, 0]] = row
    unused = predictions.copy()
    intersection = union = 0
    for t in range(len(truth)):
        union += truth[t, AREA] * truths[t]
        if best[t] >= 0:
            p, shared = overlap[best[t], 1], overlap[best[t], 2]
            intersection += shared
            union += prediction[p, AREA] - shared
            unused[p] = False
    for p in range(len(prediction)):
        union += prediction[p, AREA] * unused[p]
    return intersection, union


@kernel
def _add_partition(
    sums: Any, overlap: np.ndarray, truth: np.ndarray, truths: np.ndarray, predictions: np.ndarray
) -> None:
    """Sums for the partition scores, over the true objects' pixels, with the prediction's 0 as one segment."""
    covered, segments = np.zeros(len(truth)), np.zeros(len(predictions) + 1)
    for row in range(len(overlap)):
        if truths[overlap[row, 0]] and predictions[overlap[row, 1]]:
            covered[overlap[row, 0]] += overlap[row, 2]
            segments[overlap[row, 1]] += overlap[row, 2]
    for t in range(len(truth)):
        area = float(truth[t, AREA] * truths[t])
        segments[-1] += area - covered[t]
        sums.foreground += area
        sums.pairs_in_gt += area * (area - 1)
    for size in segments:
        sums.pairs_in_pred += size * (size - 1)
    for row in range(len(overlap)):
        t, p = overlap[row, 0], overlap[row, 1]
        if truths[t] and predictions[p]:
            _add_cell(sums, float(overlap[row, 2]), truth[t, AREA], segments[p])
    for t in range(len(truth)):
        if truths[t] and covered[t] < truth[t, AREA]:
            _add_cell(sums, truth[t, AREA] - covered[t], truth[t, AREA], segments[-1])


@kernel
def _add_cell(sums: Any, pixels: float, true_size: int, predicted_size: float) -> None:
    """One cell of the contingency table."""
    sums.split_bits += pixels * np.log2(true_size / pixels)
    sums.merge_bits += pixels * np.log2(predicted_size / pixels)
    sums.pairs_in_both += pixels * (pixels - 1)
