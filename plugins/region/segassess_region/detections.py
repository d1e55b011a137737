"""Matches scored predictions as COCO does: the most confident first, each to the best true object that is left.

One detection has 40 outcomes, for four sizes of object at ten IoUs. Each is a bit of a whole number.
"""

from typing import NamedTuple

import numpy as np

from segassess_common.jit import kernel
from segassess_common.overlap.objects import Objects, united_types
from segassess_common.overlap.scan import Pair, Scan
from segassess_region.excused import excused_predictions
from segassess_region.options import Options

IOUS = np.linspace(0.5, 0.95, 10)  # as pycocotools rounds them
SIZES = {"": (0, np.inf), "_small": (0, 32**2), "_medium": (32**2, 96**2), "_large": (96**2, np.inf)}  # ends included
FIRST_BITS = 1 << len(IOUS) * np.arange(len(SIZES))  # of each size
AT_ALL_IOUS, IN_ALL_SIZES = (1 << len(IOUS)) - 1, int(FIRST_BITS.sum())
SMALLEST, LARGEST = np.array(list(SIZES.values())).T.copy()


class Detections(NamedTuple):
    """Those of one method in one image, by class and then by falling score."""

    cls: np.ndarray
    label: np.ndarray
    score: np.ndarray
    rank: np.ndarray  # within its class, from 1
    hits: np.ndarray  # bits: where it is a true positive
    ignored: np.ndarray  # bits: where it is neither that nor a false one
    truths: np.ndarray  # for each class: its number, and by size how many objects there are to find
    image_order: int


class _Side(NamedTuple):
    """A mask's objects, followed by those of its annotations that cover no pixel. COCO counts these too."""

    label: np.ndarray
    cls: np.ndarray
    score: np.ndarray
    crowd: np.ndarray
    outside: np.ndarray  # bits: where it is of another size, or is left out by an option


def match_detections(scan: Scan, method: str, types: tuple[int, ...], options: Options) -> Detections:
    """With `types`, those are the classes, even if another method has none."""
    if not scan.union_scans():
        return _detections(scan.pairs[method], types, options)
    *columns, order = zip(
        *(_detections(part.pairs[method], part.classes, options) for part in scan.parts()), strict=True
    )
    return Detections._make([*map(np.concatenate, columns), order[0]])


def _detections(pair: Pair, types: tuple[int, ...], options: Options) -> Detections:
    true = _side(pair.truth, pair.truth.cuts.left_out, bool(types), options)
    predicted = _side(pair.prediction, excused_predictions(pair, 0), bool(types), options)
    classes = np.array(types or pair.classes)
    order = np.lexsort((predicted.label, -predicted.score, predicted.cls))
    cls = predicted.cls[order]
    rank = np.arange(1, len(order) + 1) - cls.searchsorted(cls)
    kept = (classes[classes.searchsorted(cls, "right") - 1] == cls) & (rank <= (options.max_detections or len(rank)))
    order, rank = order[kept], rank[kept]
    starts, truths, reached = _candidates(pair, true, predicted, order)
    hits, ignored = _match(starts, truths, reached, true, predicted.outside[order])
    to_find = (true.outside[:, None] & FIRST_BITS == 0).astype(np.int64)
    attributes = pair.truth.mask.image.attributes()
    return Detections(
        predicted.cls[order],
        predicted.label[order],
        predicted.score[order],
        rank,
        hits,
        ignored,
        np.column_stack([classes, (true.cls == classes[:, None]) @ to_find]),
        attributes.image_order if attributes else 0,
    )


def _side(objects: Objects, left_out: np.ndarray, typed: bool, options: Options) -> _Side:
    label, area = objects.label, objects.area.astype(float)
    cls = objects.types if typed and objects.types is not None else objects.cls
    if options.drop_border:
        left_out = left_out | objects.on_border()
    score = np.full(len(label), np.nan) if objects.score is None else objects.score
    crowd = np.zeros(len(label), bool) if objects.crowd is None else objects.crowd
    found, typing = objects.mask.image.attributes(), objects.mask.meaning.typing
    if found is not None and found.area is not None and not objects.connected:
        place = found.label.searchsorted(label)
        if len(label) < len(found.label):
            empty = np.setdiff1d(np.arange(len(found.label)), place)
            place, none = np.append(place, empty), np.zeros(len(empty), bool)
            types = typing.numbered(found.types[empty]) if typing and typed and found.types is not None else 1
            if union := objects.mask.meaning.union:
                types = united_types(np.asarray(types), union)
            cls, area, left_out = np.append(cls, types + none), np.append(area, none), np.append(left_out, none)
            label = found.label[place]
            score = np.append(score, np.full(len(empty), np.nan) if found.score is None else found.score[empty])
            crowd = np.append(crowd, none if objects.crowd is None or found.crowd is None else found.crowd[empty])
        area = np.where(np.isnan(found.area[place]), area, found.area[place])
    return _Side(label, cls, score, crowd, _outside(area, left_out | crowd))


@kernel
def _outside(area: np.ndarray, left_out: np.ndarray) -> np.ndarray:
    bits = np.zeros(len(area), np.int64)
    for n in range(len(area)):
        for size in range(len(FIRST_BITS)):
            if left_out[n] or not SMALLEST[size] <= area[n] <= LARGEST[size]:
                bits[n] |= AT_ALL_IOUS * FIRST_BITS[size]
    return bits


def _candidates(pair: Pair, true: _Side, predicted: _Side, order: np.ndarray) -> tuple[np.ndarray, ...]:
    """Where each detection's candidates start; and for those, best first, the true object and the IoUs reached."""
    t, p, shared = pair.overlap.T
    turn = np.full(len(predicted.label), -1)
    turn[order] = np.arange(len(order))
    iou = shared / (pair.prediction.area[p] + np.where(true.crowd[t], 0, pair.truth.area[t] - shared))
    rows = np.flatnonzero((iou >= IOUS[0]) & (true.cls[t] == predicted.cls[p]) & (turn[p] >= 0))
    rows = rows[np.lexsort((-true.label[t[rows]], -iou[rows], turn[p[rows]]))]  # of equals, COCO takes the last
    reached = ((1 << IOUS.searchsorted(iou[rows], "right")) - 1) * IN_ALL_SIZES
    return turn[p[rows]].searchsorted(np.arange(len(order) + 1)), t[rows], reached


@kernel
def _match(
    starts: np.ndarray, truths: np.ndarray, reached: np.ndarray, true: _Side, outside: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A true object that does not count is a last resort, and excuses its partner. A crowd takes any number."""
    hits, ignored = np.zeros(len(outside), np.int64), np.zeros(len(outside), np.int64)
    taken = np.zeros(len(true.outside), np.int64)
    for n in range(len(outside)):
        for row in range(starts[n], starts[n + 1]):
            won = reached[row] & ~(hits[n] | taken[truths[row]] | true.outside[truths[row]])
            hits[n] |= won
            taken[truths[row]] |= won
        for row in range(starts[n], starts[n + 1]):
            won = reached[row] & true.outside[truths[row]] & ~(hits[n] | ignored[n] | taken[truths[row]])
            ignored[n] |= won
            taken[truths[row]] |= 0 if true.crowd[truths[row]] else won
        ignored[n] |= outside[n] & ~hits[n]
    return hits, ignored
