"""The `objects` table: a row for each match, missed object and spurious object."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from segassess_common.jit import kernel
from segassess_common.overlap.components import AREA, HIGH, LOW, SUM
from segassess_common.overlap.scan import Pair
from segassess_region.matching import Matching
from segassess_region.tally import splits_and_merges

# Rows travel between processes as one array for each image, with a line for each of these fields.
OUTCOME, GT_LABEL, PRED_LABEL, SHARED, GT_AREA, PRED_AREA, SPLIT, MERGED = range(8)
GT_PARTNER, PRED_PARTNER, PARTNER_SHARED, PARTNER_AREA = range(8, 12)  # at an IoU of 0.5
GT_COVERED, PRED_COVERED = 12, 13  # pixels that lie on any counted object of the other mask
MERGED_INTO, FRAGMENT_OF = 14, 15  # labels in the other mask
SUMS, BOX, FIELDS = 16, 19, 25  # three sums of coordinates, and the box's three starts and three stops
OUTCOMES = ("fn", "fp", "tp")


def outcome_rows(pair: Pair, matching: Matching) -> np.ndarray:
    """The fields of each row, in the table's order: by outcome, then by label."""
    truth, prediction = pair.truth, pair.prediction
    by_label = truth.label.argsort(), prediction.label.argsort()
    members = _members(pair.overlap, matching.truths, matching.predictions, matching.matched, *by_label)
    iou = matching.distinct_iou
    rows = _fill(members, pair.overlap, iou, truth.sums, prediction.sums, truth.label, prediction.label)
    _fill_partners(rows, members, pair.overlap, matching.matched_iou50, prediction.sums, truth.label, prediction.label)
    _fill_covered(rows, members, pair.overlap, matching.truths, matching.predictions)
    return rows


@kernel
def _members(
    overlap: np.ndarray,
    truths: np.ndarray,
    predictions: np.ndarray,
    matched: np.ndarray,
    truth_order: np.ndarray,
    prediction_order: np.ndarray,
) -> np.ndarray:
    """Rows of (true object, predicted object, shared pixels), with -1 for an object that is lacking."""
    match_of, spurious = np.full(len(truths), -1), predictions.copy()
    for row in range(len(overlap)):
        if matched[row]:
            match_of[overlap[row, 0]], spurious[overlap[row, 1]] = row, False
    members = np.empty((len(truths) + len(predictions), 3), np.int64)
    n = 0
    for t in truth_order:
        if truths[t] and match_of[t] < 0:
            members[n, 0], members[n, 1], members[n, 2] = t, -1, 0
            n += 1
    for p in prediction_order:
        if spurious[p]:
            members[n, 0], members[n, 1], members[n, 2] = -1, p, 0
            n += 1
    for t in truth_order:
        if match_of[t] >= 0:
            members[n, 0], members[n, 1], members[n, 2] = t, overlap[match_of[t], 1], overlap[match_of[t], 2]
            n += 1
    return members[:n]


@kernel
def _holders(
    overlap: np.ndarray, iou: np.ndarray, side: int, sums: np.ndarray, holds_several: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """For each object of one side, the label of the other side's that holds most of it and of others too; or 0.

    Where objects overlap there may be several: then the one that holds more, or else the lower label.
    """
    holder, most = np.zeros(len(sums), np.int64), np.zeros(len(sums), np.int64)
    for row in range(len(overlap)):
        own, other, shared = overlap[row, side], overlap[row, 1 - side], overlap[row, 2]
        better = shared > most[own] or (shared == most[own] and labels[other] < holder[own])
        if better and iou[row] > 0 and holds_several[other] and 2 * shared > sums[own, AREA]:
            holder[own], most[own] = labels[other], shared
    return holder


@kernel
def _fill(
    members: np.ndarray,
    overlap: np.ndarray,
    iou: np.ndarray,
    truth: np.ndarray,
    prediction: np.ndarray,
    truth_label: np.ndarray,
    prediction_label: np.ndarray,
) -> np.ndarray:
    split, merged = splits_and_merges(overlap, truth, prediction, iou)
    merged_into = _holders(overlap, iou, 0, truth, merged, prediction_label)
    fragment_of = _holders(overlap, iou, 1, prediction, split, truth_label)
    rows = np.zeros((FIELDS, len(members)), np.int64)
    for n in range(len(members)):
        t, p = members[n, 0], members[n, 1]
        rows[OUTCOME, n], rows[SHARED, n] = 0 if p < 0 else 1 if t < 0 else 2, members[n, 2]
        if t >= 0:
            rows[GT_LABEL, n], rows[GT_AREA, n], rows[MERGED_INTO, n] = truth_label[t], truth[t, AREA], merged_into[t]
        if p >= 0:
            rows[PRED_LABEL, n], rows[PRED_AREA, n] = prediction_label[p], prediction[p, AREA]
            rows[FRAGMENT_OF, n] = fragment_of[p]
        rows[SPLIT, n] = (t >= 0 and split[t]) or rows[FRAGMENT_OF, n] > 0
        rows[MERGED, n] = rows[MERGED_INTO, n] > 0 or (p >= 0 and merged[p])
        located = truth[t] if t >= 0 else prediction[p]
        for axis in range(3):
            rows[SUMS + axis, n] = located[SUM + axis]
            rows[BOX + axis, n], rows[BOX + 3 + axis, n] = located[LOW + axis], located[HIGH + axis]
    return rows


@kernel
def _fill_partners(
    rows: np.ndarray,
    members: np.ndarray,
    overlap: np.ndarray,
    matched_iou50: np.ndarray,
    prediction: np.ndarray,
    truth_label: np.ndarray,
    prediction_label: np.ndarray,
) -> None:
    """The two objects of a row may each have another partner at an IoU of 0.5, or none."""
    of_truth, of_prediction = np.full(len(truth_label), -1), np.full(len(prediction_label), -1)
    for row in range(len(overlap)):
        if matched_iou50[row]:
            of_truth[overlap[row, 0]] = of_prediction[overlap[row, 1]] = row
    for n in range(len(members)):
        t, p = members[n, 0], members[n, 1]
        if t >= 0 and of_truth[t] >= 0:
            partner, rows[PARTNER_SHARED, n] = overlap[of_truth[t], 1], overlap[of_truth[t], 2]
            rows[GT_PARTNER, n], rows[PARTNER_AREA, n] = prediction_label[partner], prediction[partner, AREA]
        if p >= 0 and of_prediction[p] >= 0:
            rows[PRED_PARTNER, n] = truth_label[overlap[of_prediction[p], 0]]


@kernel
def _fill_covered(
    rows: np.ndarray, members: np.ndarray, overlap: np.ndarray, truths: np.ndarray, predictions: np.ndarray
) -> None:
    of_truth, of_prediction = np.zeros(len(truths), np.int64), np.zeros(len(predictions), np.int64)
    for row in range(len(overlap)):
        if truths[overlap[row, 0]] and predictions[overlap[row, 1]]:
            of_truth[overlap[row, 0]] += overlap[row, 2]
            of_prediction[overlap[row, 1]] += overlap[row, 2]
    for n in range(len(members)):
        if members[n, 0] >= 0:
            rows[GT_COVERED, n] = of_truth[members[n, 0]]
        if members[n, 1] >= 0:
            rows[PRED_COVERED, n] = of_prediction[members[n, 1]]


def outcome_table(parts: Sequence[np.ndarray], *, volumes: bool) -> pl.DataFrame:
    """Position and box are the true object's, or a spurious object's own. A box's end is one past it."""
    rows = parts[0] if len(parts) == 1 else np.concatenate([np.empty((FIELDS, 0), np.int64), *parts], axis=1)
    fields = pl.DataFrame({str(index): line for index, line in enumerate(rows)})
    field = [pl.col(name) for name in fields.columns]
    area = pl.when(field[GT_AREA] > 0).then(field[GT_AREA]).otherwise(field[PRED_AREA])
    axes = list(enumerate("zyx"))[0 if volumes else 1 :]

    def unless_zero(index: int) -> pl.Expr:
        return pl.when(field[index] > 0).then(field[index])

    def outcome_iou50(own: int, partner: int, otherwise: str) -> pl.Expr:
        return pl.when(field[partner] > 0).then(pl.lit("tp")).when(field[own] > 0).then(pl.lit(otherwise))

    return fields.select(
        outcome=pl.lit(pl.Series(OUTCOMES)).gather(field[OUTCOME]),
        gt_label=unless_zero(GT_LABEL),
        pred_label=unless_zero(PRED_LABEL),
        iou=unless_zero(SHARED) / (field[GT_AREA] + field[PRED_AREA] - field[SHARED]),
        gt_area=unless_zero(GT_AREA),
        pred_area=unless_zero(PRED_AREA),
        split=field[SPLIT] > 0,
        merged=field[MERGED] > 0,
        **{f"centroid_{name}": field[SUMS + axis] / area for axis, name in axes},
        **{f"{name}_start": field[BOX + axis] for axis, name in axes},
        **{f"{name}_stop": field[BOX + 3 + axis] for axis, name in axes},
        gt_outcome_iou50=outcome_iou50(GT_LABEL, GT_PARTNER, "fn"),
        pred_outcome_iou50=outcome_iou50(PRED_LABEL, PRED_PARTNER, "fp"),
        gt_partner_iou50=unless_zero(GT_PARTNER),
        pred_partner_iou50=unless_zero(PRED_PARTNER),
        gt_partner_iou=unless_zero(PARTNER_SHARED) / (field[GT_AREA] + field[PARTNER_AREA] - field[PARTNER_SHARED]),
        gt_covered=pl.when(field[GT_AREA] > 0).then(field[GT_COVERED]),
        pred_covered=pl.when(field[PRED_AREA] > 0).then(field[PRED_COVERED]),
        merged_into=unless_zero(MERGED_INTO),
        fragment_of=unless_zero(FRAGMENT_OF),
    )
