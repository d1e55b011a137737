"""Matches the objects of one class, under the chosen rule and at an IoU of 0.5."""

from typing import NamedTuple

import numpy as np

from segassess_common.jit import kernel
from segassess_common.overlap.components import AREA
from segassess_common.overlap.scan import Pair
from segassess_region.assignment import assign
from segassess_region.excused import excused_predictions
from segassess_region.options import Options


class Matching(NamedTuple):
    """Flags for each object of the two masks, and for each row of their overlap table."""

    truths: np.ndarray  # the objects that count
    predictions: np.ndarray
    iou: np.ndarray  # 0 where either object does not count
    candidate: np.ndarray
    matched: np.ndarray
    matched_iou50: np.ndarray
    paired: np.ndarray  # one to one above an IoU of 0.5, as in PQ. Only objects that overlap each other have rivals.
    distinct_iou: np.ndarray  # also 0 where either repeats another object of its mask, which is no split or merge


def match(pair: Pair, cls: int, options: Options) -> Matching:
    truths = pair.truth.counted(options.min_area, pair.truth.cuts.left_out)
    predictions = pair.prediction.counted(options.min_area, excused_predictions(pair, options.min_area))
    truths, predictions = truths & (pair.truth.cls == cls), predictions & (pair.prediction.cls == cls)
    matching = _match(pair, truths, predictions, options)
    if pair.truth.crowd is not None and (excused := _in_crowds(pair, matching, cls)).any():
        matching = _match(pair, truths, predictions & ~excused, options)
    return _match(pair, *_away_from_border(pair, matching), options) if options.drop_border else matching


def _match(pair: Pair, truths: np.ndarray, predictions: np.ndarray, options: Options) -> Matching:
    iou = _iou(pair.overlap, pair.truth.sums, pair.prediction.sums, truths, predictions)
    least = options.rule.least_iou if options.iou_score is None else options.iou_score
    candidate = iou >= least if least else iou > 0.0
    if options.rule.allows:
        candidate &= options.rule.allows(pair, iou, options)
    matched = assign(pair.overlap, iou, candidate, len(predictions))
    matched_iou50 = assign(pair.overlap, iou, iou >= 0.5, len(predictions))
    paired, distinct_iou = iou > 0.5, iou
    for side, (objects, counted) in enumerate(((pair.truth, truths), (pair.prediction, predictions))):
        if objects.shared is not None:
            distinct_iou = distinct_iou * ~_duplicates(objects.shared, objects.sums, counted)[pair.overlap[:, side]]
    if distinct_iou is not iou:
        rematch = is_outbid(pair.overlap, iou, matched_iou50, len(truths))
        paired = assign(pair.overlap, iou, paired, len(predictions)) if rematch else paired & matched_iou50
    return Matching(truths, predictions, iou, candidate, matched, matched_iou50, paired, distinct_iou)


def _in_crowds(pair: Pair, matching: Matching, cls: int) -> np.ndarray:
    """As in COCO, a prediction without a partner is not spurious if half of it lies in a crowd of its class."""
    t, p, shared = pair.overlap.T
    crowds = (pair.truth.cls == cls) & np.asarray(pair.truth.crowd)
    excused = np.zeros_like(matching.predictions)
    excused[p[crowds[t] & (2 * shared >= pair.prediction.area[p])]] = True
    excused[p[matching.matched_iou50]] = False
    return excused & matching.predictions


@kernel
def _duplicates(shared: np.ndarray, sums: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """Which objects lie mostly in a larger one of their own mask."""
    duplicate = np.zeros(len(sums), np.bool_)
    for row in range(len(shared)):
        a, b = shared[row, 0], shared[row, 1]
        smaller = a if sums[a, AREA] < sums[b, AREA] else b
        duplicate[smaller] |= counted[a] and counted[b] and 2 * shared[row, 2] > sums[smaller, AREA]
    return duplicate


@kernel
def is_outbid(overlap: np.ndarray, iou: np.ndarray, matched_iou50: np.ndarray, truths: int) -> bool:
    """Whether a true object lacks its best partner. If none does, matches at higher IoUs are among those at 0.5."""
    own = np.full(truths, 0.5)
    for row in range(len(overlap)):
        if matched_iou50[row]:
            own[overlap[row, 0]] = iou[row]
    outbid = False
    for row in range(len(overlap)):
        outbid |= iou[row] > own[overlap[row, 0]]
    return outbid


def _away_from_border(pair: Pair, matching: Matching) -> tuple[np.ndarray, np.ndarray]:
    """The objects that still count under ``--dropBorder``.

    The ground truth decides, so that every method is scored on the same objects. A prediction goes the way
    of its partner; one without a partner goes if the edge cuts it, or if it lies mostly in a dropped object.
    """
    truths = matching.truths & ~pair.truth.on_border()
    t, p, shared = pair.overlap.T
    dropped = matching.truths[t] & ~truths[t]
    in_dropped = np.bincount(p[dropped], shared[dropped], len(matching.predictions))
    predictions = matching.predictions & ~pair.prediction.on_border() & (2 * in_dropped <= pair.prediction.area)
    partners = matching.matched | matching.matched_iou50
    predictions[p[partners & dropped]] = False
    predictions[p[partners & ~dropped]] = True
    return truths, predictions


@kernel
def _iou(
    overlap: np.ndarray, truth: np.ndarray, prediction: np.ndarray, truths: np.ndarray, predictions: np.ndarray
) -> np.ndarray:
    iou = np.zeros(len(overlap))
    for row in range(len(overlap)):
        t, p, shared = overlap[row, 0], overlap[row, 1], overlap[row, 2]
        if truths[t] and predictions[p]:
            iou[row] = shared / (truth[t, AREA] + prediction[p, AREA] - shared)
    return iou
